package engines

import (
	"context"
	"crypto/rand"
	"database/sql"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river"
	_ "modernc.org/sqlite"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/pgxstore"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

type (
	runs = sqlstore.Store[Run, RunState, RunEvent]
	// A database makes a new one, and returns the function that opens it as another process would.
	database func(*testing.B) func() *runs
)

var quiet = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))

// newSchema returns the name of an empty schema, and the config of a pool that uses it.
func newSchema(b *testing.B) (string, *pgxpool.Config) {
	dsn := os.Getenv("FSMKIT_POSTGRES_DSN")
	if dsn == "" {
		b.Skip("FSMKIT_POSTGRES_DSN is not set; run make bench-layers")
	}
	server, schema := must(sql.Open("pgx", dsn)), "fsmkit_test_"+strings.ToLower(rand.Text())
	must(server.Exec("CREATE SCHEMA " + schema))
	b.Cleanup(func() {
		must(server.Exec("DROP SCHEMA " + schema + " CASCADE"))
		check(server.Close())
	})
	config := must(pgxpool.ParseConfig(dsn))
	config.MaxConns, config.ConnConfig.RuntimeParams["search_path"] = connections, schema
	return schema, config
}

func onPostgres(b *testing.B) func() *runs {
	_, config := newSchema(b)
	return func() *runs { return open(b, stdlib.OpenDB(*config.ConnConfig), sqlstore.PostgreSQL) }
}

// onPgx listens, so it hears of other processes' commits without a poll.
func onPgx(b *testing.B) func() *runs {
	_, config := newSchema(b)
	return func() *runs {
		pool := must(pgxpool.NewWithConfig(b.Context(), config.Copy()))
		b.Cleanup(pool.Close)
		s := must(pgxstore.Open(b.Context(), pool, RunMachine, sqlstore.Options{Paused: true}))
		b.Cleanup(func() { check(s.Close()) })
		return s
	}
}

func onSQLite(b *testing.B) func() *runs {
	path := filepath.Join(b.TempDir(), "runs.db")
	return func() *runs {
		return open(b, must(sql.Open("sqlite", path+"?_txlock=immediate&_pragma=busy_timeout(5000)")), sqlstore.SQLite)
	}
}

func open(b *testing.B, db *sql.DB, dialect sqlstore.Dialect) *runs {
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	b.Cleanup(func() { check(db.Close()) })
	s := must(sqlstore.Open(b.Context(), db, dialect, RunMachine, sqlstore.Options{Paused: true}))
	b.Cleanup(func() { check(s.Close()) })
	return s
}

func jobsOf(s *runs) riverwork.AnyJobs {
	jobs := riverwork.New(s)
	for _, state := range []RunState{RunStateFirst, RunStateSecond, RunStateThird} {
		jobs.Work(state,
			func(context.Context, riverwork.Visit[Run]) (RunEvent, error) { return RunEventStepped{Result: 1}, nil },
			func(riverwork.Visit[Run], error) RunEvent { return RunEventStepped{} }, riverwork.Options{})
	}
	return jobs
}

func work(b *testing.B, s *runs) *runs {
	client := must(riverwork.Start(context.Background(), &river.Config{Logger: quiet}, jobsOf(s)))
	b.Cleanup(func() { check(client.Stop(context.Background())) })
	return s
}

func runOn(b *testing.B, s *runs) contender {
	ctx, m := b.Context(), must(NewRun(RunData{}))
	return func(id string) int {
		must(s.Create(ctx, store.Key{ID: id}, m))
		return must(s.Wait(ctx, store.Key{ID: id}, Run.IsFinal)).Machine.Data().Sum
	}
}

// fsmkitHere works the steps in the caller's process.
func fsmkitHere(newDatabase database) func(*testing.B) contender {
	return func(b *testing.B) contender { return runOn(b, work(b, newDatabase(b)())) }
}

// fsmkitElsewhere works them behind another pool and store, which share only the database with the caller's.
func fsmkitElsewhere(newDatabase database) func(*testing.B) contender {
	return func(b *testing.B) contender {
		open := newDatabase(b)
		work(b, open())
		caller := open()
		caller.Start()
		return runOn(b, caller)
	}
}
