// Pipeline is the core of a CI service. run.yaml and step.yaml say what runs and their steps may do,
// pipeline.go joins the two, api.go serves them over HTTP, and worker.go is a worker that takes steps from there.
//
// It has no authentication, and listens on 127.0.0.1. The first line of standard output is its URL.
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
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	_ "modernc.org/sqlite" // the driver "sqlite"
)

//go:generate go tool fsmgen generate run.yaml step.yaml

var (
	port     = flag.String("port", "8080", "the port to serve on, or 0 for any")
	file     = flag.String("sqlite", "pipeline.db", "the SQLite `file` that holds the runs")
	postgres = flag.String("postgres", "", "the `DSN` of a PostgreSQL database to use in place of SQLite")
	slots    = flag.Int("slots", 2, "how many steps of one tenant may run at once")
	lease    = flag.Duration("lease", 10*time.Second, "how long a worker may stay silent")
	workFor  = flag.String("work", "", "in place of serving, work the steps at a tenant's `URL`")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if *workFor != "" {
		worker{tenant: func() string { return *workFor }, log: log.Printf}.work(ctx)
		return nil
	}

	driver, dsn, dialect := "sqlite", "file:"+url.PathEscape(*file)+"?_txlock=immediate&_pragma=busy_timeout(5000)", sqlstore.SQLite
	if *postgres != "" {
		driver, dsn, dialect = "pgx", *postgres, sqlstore.PostgreSQL
	}
	db, err := sql.Open(driver, dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetMaxOpenConns(16)
	db.SetMaxIdleConns(16)

	options := sqlstore.Options{Paused: true, KeepChanges: 24 * time.Hour}
	runs, err := sqlstore.Open(ctx, db, dialect, RunMachine, options)
	if err != nil {
		return err
	}
	defer runs.Close()
	steps, err := sqlstore.Open(ctx, db, dialect, StepMachine, options)
	if err != nil {
		return err
	}
	defer steps.Close()
	if err := limitTenants(ctx, db, steps, *slots); err != nil {
		return err
	}
	jobs, err := start(ctx, runs, steps)
	if err != nil {
		return err
	}

	listener, err := net.Listen("tcp", "127.0.0.1:"+*port)
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	server := &http.Server{Handler: routes(runs, steps, *lease), ReadTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	<-jobs.Stopped()
	return nil
}
