// Shop is an order service over HTTP. order.yaml says what an order may do, api.go
// turns requests into its events, and jobs.go does the work that follows them.
//
// It has no authentication, and listens on 127.0.0.1. The first line of standard
// output is its URL, and the rest are the charges and emails that it pretends to make.
package main

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"syscall"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
	"github.com/riverqueue/river"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	_ "modernc.org/sqlite" // the driver "sqlite"
)

//go:generate go tool fsmgen generate order.yaml

// Orders is the store that holds them.
type Orders = sqlstore.Store[Order, OrderState, OrderEvent]

func main() {
	port := flag.String("port", "8080", "the port to serve on, or 0 for any")
	file := flag.String("sqlite", "shop.db", "the SQLite `file` that holds the orders")
	postgres := flag.String("postgres", "", "the `DSN` of a PostgreSQL database to use in place of SQLite")
	flag.Parse()
	if err := run(*port, *file, *postgres); err != nil {
		log.Fatal(err)
	}
}

func run(port, file, postgres string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	driver, dsn, dialect := "sqlite", "file:"+url.PathEscape(file)+"?_txlock=immediate&_pragma=busy_timeout(5000)", sqlstore.SQLite
	if postgres != "" {
		driver, dsn, dialect = "pgx", postgres, sqlstore.PostgreSQL
	}
	db, err := sql.Open(driver, dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetMaxOpenConns(16)
	db.SetMaxIdleConns(16)

	// Paused, so that an order which lapsed while the shop was down gets its email too.
	orders, err := sqlstore.Open(ctx, db, dialect, OrderMachine, sqlstore.Options{Paused: true})
	if err != nil {
		return err
	}
	defer orders.Close()

	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	workers, err := riverwork.Start(ctx, &river.Config{JobTimeout: 10 * time.Second}, jobsOf(orders))
	if err != nil {
		return err
	}

	// Requests are safe to repeat, so only the jobs get time to finish.
	server := &http.Server{Handler: routes(orders), ReadTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	<-workers.Stopped()
	return nil
}
