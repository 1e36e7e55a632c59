package jobs

import (
	"context"
	"database/sql"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/riverqueue/river"
	_ "modernc.org/sqlite"

	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
)

type (
	orders = sqlstore.Store[Order, OrderState, OrderEvent]
	visit  = riverwork.Visit[Order]
	notice = riverwork.Notice[Order, OrderEvent]
)

var quiet = slog.New(slog.DiscardHandler)

// A database is an empty one.
type database struct {
	*sql.DB
	dialect sqlstore.Dialect
}

func newSQLite(t testing.TB) database {
	return connect(t, "sqlite", filepath.Join(t.TempDir(), "orders.db")+"?_txlock=immediate&_pragma=busy_timeout(30000)", sqlstore.SQLite)
}

func newPostgres(t testing.TB) database {
	return connect(t, postgres.Driver, postgres.DSN(t), sqlstore.PostgreSQL)
}

func connect(t testing.TB, driver, dsn string, dialect sqlstore.Dialect) database {
	db := must(sql.Open(driver, dsn))
	db.SetMaxOpenConns(20)
	db.SetMaxIdleConns(20)
	t.Cleanup(func() { _ = db.Close() })
	return database{db, dialect}
}

// open returns a paused store.
func (d database) open(t testing.TB, options sqlstore.Options) *orders {
	options.Paused = true
	if options.OnError == nil {
		options.OnError = func(_ context.Context, err error) { t.Error(err) }
	}
	s := must(sqlstore.Open(t.Context(), d.DB, d.dialect, OrderMachine, options))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// start returns the function that stops the client, as the end of the test does too.
func start(t testing.TB, config river.Config, jobs ...riverwork.AnyJobs) (stop func()) {
	config.Logger = quiet
	client := must(riverwork.Start(context.Background(), &config, jobs...))
	stop = func() { check(client.Stop(context.Background())) }
	t.Cleanup(stop)
	return stop
}

// awaitJobs waits until none is left to run.
func (d database) awaitJobs(t testing.TB) {
	t.Helper()
	eventually(t, "the jobs end", func() bool {
		var n int
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		return d.QueryRowContext(ctx, `SELECT count(*) FROM river_job WHERE finalized_at IS NULL`).Scan(&n) == nil && n == 0
	})
}

// eventually polls, since River and a database server keep real time.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func decline(_ visit, err error) OrderEvent { return OrderEventDecline{Reason: err.Error()} }

// A log collects lines from any goroutine.
type log struct {
	mu    sync.Mutex
	lines []string
}

func (l *log) add(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, line)
}

// take returns the lines so far, sorted, and forgets them.
func (l *log) take() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	lines := slices.Sorted(slices.Values(l.lines))
	l.lines = nil
	return lines
}

func want(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
