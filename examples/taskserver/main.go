// Taskserver is an MCP server whose tools run as tasks that survive a restart.
// It listens on 127.0.0.1 with no authentication, and prints its endpoint's URL
// as the first line of standard output. The tasks are kept in a SQLite file, or
// in PostgreSQL, where several servers can share them. A read-only console at
// /ops/ shows them.
package main

import (
	"context"
	"database/sql"
	"errors"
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
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/console"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
	"github.com/fsmkit/fsmkit/supervisor/mcptasks"
	_ "modernc.org/sqlite" // the driver "sqlite"
)

var (
	port     = flag.Int("port", 8080, "the `port` on 127.0.0.1, or 0 for a free one")
	file     = flag.String("sqlite", "tasks.db", "the SQLite `file` that holds the tasks")
	postgres = flag.String("postgres", "", "the `DSN` of a PostgreSQL database to use in place of SQLite")
	lease    = flag.Duration("lease", 30*time.Second, "how long after a crash the running tasks end as lost; more than zero")
	drain    = flag.Duration("drain", 5*time.Second, "how long running tasks have to finish after an interrupt")
)

// maxConnections makes a burst of requests queue here. With no limit, each takes
// a connection, and PostgreSQL by default refuses any past its hundredth.
const maxConnections = 16

func main() {
	flag.Parse()
	if flag.NArg() > 0 || *lease <= 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second interrupt kills the process.

	db, dialect, err := openDatabase()
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	tasks, err := sqlstore.Open(ctx, db, dialect, generated.TaskMachine, sqlstore.Options{})
	if err != nil {
		return fmt.Errorf("opening the %s database: %w", dialect, err)
	}
	defer tasks.Close()
	sup := supervisor.New(supervisor.Options{Store: tasks, Lease: *lease, TTL: 2 * time.Hour, Retention: 24 * time.Hour})
	defer sup.Close()

	server := mcp.NewServer(&mcp.Implementation{Name: "taskserver", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "countdown", Description: "Counts down from a number of seconds."}, countdown)
	mcp.AddTool(server, &mcp.Tool{Name: "approve", Description: "Asks the user to approve a plan."}, approve)
	err = mcptasks.Enable(server, sup, mcptasks.Options{
		Tools: map[string]mcptasks.Tool{"countdown": {}, "approve": {}},
	})
	if err != nil {
		return err
	}

	mux := http.NewServeMux()
	mux.Handle("/mcp", mcptasks.NewHTTPHandler(server, &mcp.StreamableHTTPOptions{JSONResponse: true}))
	// With the host in the pattern, a site that points a name of its own here gets nothing.
	mux.Handle("127.0.0.1/ops/", http.StripPrefix("/ops", console.New(console.Options{}, console.Store(generated.TaskMachine, tasks))))
	return serve(ctx, mux, sup)
}

func openDatabase() (*sql.DB, sqlstore.Dialect, error) {
	if *postgres != "" {
		db, err := sql.Open("pgx", *postgres)
		return db, sqlstore.PostgreSQL, err
	}
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(*file))
	return db, sqlstore.SQLite, err
}

// serve answers requests until ctx ends, and for as long after that as tasks
// are draining, so that their clients can still answer and read them.
func serve(ctx context.Context, handler http.Handler, sup *supervisor.Supervisor) error {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
	if err != nil {
		return err
	}
	web := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	defer web.Close()
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	fmt.Printf("http://%s/mcp\n", listener.Addr())

	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.Background(), *drain)
	defer cancel()
	if errors.Is(sup.Shutdown(draining), context.DeadlineExceeded) {
		log.Print("cancelled the tasks that were still running")
	}
	return nil
}
