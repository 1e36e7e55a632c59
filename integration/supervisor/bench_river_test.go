package supervisor

import (
	"context"
	"database/sql"
	"encoding/json"
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/supervisor"
)

// BenchmarkTaskBesideRiver compares the whole life of a task that does nothing with River's
// insert and work of such a job. Each ends when its completion has been committed. "one" is
// the wait for a single one, and "many" the time for each of 5,000 that 32 callers start.
func BenchmarkTaskBesideRiver(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, d database) {
		contenders := map[string]func(n int){"task": emptyTasks(b, d), "job": emptyJobs(b, d)}
		for size, n := range map[string]int{"one": 1, "many": 5000} {
			b.Run(size, func(b *testing.B) {
				took := map[string]time.Duration{}
				for b.Loop() {
					for name, run := range contenders {
						began := time.Now()
						run(n)
						took[name] += time.Since(began)
					}
				}
				b.ReportMetric(0, "ns/op")
				for name, total := range took {
					b.ReportMetric(float64(total.Microseconds())/float64(b.N*n), "µs/"+name)
				}
			})
		}
	})
}

func emptyTasks(b *testing.B, d database) func(n int) {
	sup, _ := startSupervisor(b, d, supervisor.Options{})
	return func(n int) {
		ids := make(chan string, n)
		inParallel(b, n, func() error {
			task, err := sup.Go(b.Context(), supervisor.Request{Action: "empty"}, func(context.Context, *supervisor.Run) (json.RawMessage, error) {
				return json.RawMessage(`{}`), nil
			})
			ids <- task.ID
			return err
		})
		inParallel(b, n, func() error {
			_, err := sup.Wait(b.Context(), <-ids)
			return err
		})
	}
}

type emptyJob struct{}

func (emptyJob) Kind() string { return "empty" }

// emptyJobs runs River on its fastest driver for the database.
func emptyJobs(b *testing.B, d database) func(n int) {
	if d.Dialect == sqlstore.SQLite {
		db, err := sql.Open(d.Driver, d.DSN+".river?_txlock=immediate&_pragma=journal_mode(wal)")
		must(b, err)
		db.SetMaxOpenConns(1)
		b.Cleanup(func() { must(b, db.Close()) })
		return startRiver(b, riversqlite.New(db))
	}
	config, err := pgxpool.ParseConfig(d.DSN)
	must(b, err)
	config.MaxConns = benchCallers
	pool, err := pgxpool.NewWithConfig(b.Context(), config)
	must(b, err)
	b.Cleanup(pool.Close)
	return startRiver(b, riverpgxv5.New(pool))
}

// startRiver has River fetch as soon as it allows.
func startRiver[Tx any](b *testing.B, driver riverdriver.Driver[Tx]) func(n int) {
	ctx, quiet, workers := context.Background(), slog.New(slog.DiscardHandler), river.NewWorkers()
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})
	must(b, err)
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	must(b, err)
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[emptyJob]) error { return nil }))
	client, err := river.NewClient(driver, &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 2000}},
		FetchCooldown: river.FetchCooldownMin, FetchPollInterval: 20 * time.Millisecond, Logger: quiet,
	})
	must(b, err)
	completed, _ := client.SubscribeConfig(&river.SubscribeConfig{Kinds: []river.EventKind{river.EventKindJobCompleted}, ChanSize: 10_000})
	must(b, client.Start(ctx))
	b.Cleanup(func() { must(b, client.Stop(ctx)) })
	return func(n int) {
		inParallel(b, n, func() error {
			_, err := client.Insert(ctx, emptyJob{}, nil)
			return err
		})
		for range n {
			<-completed
		}
	}
}

func must(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}
