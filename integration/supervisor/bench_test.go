package supervisor

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

const benchCallers = 32

// durable returns d with its database's default durability.
func (d database) durable() database {
	if d.Dialect == sqlstore.SQLite {
		d.DSN, _, _ = strings.Cut(d.DSN, "?")
	} else {
		d.DSN = strings.Replace(d.DSN, "synchronous_commit=off", "synchronous_commit=on", 1)
	}
	return d
}

func onEachDatabase(b *testing.B, run func(*testing.B, database)) {
	b.Run("SQLite", func(b *testing.B) { run(b, newSQLite(b).durable()) })
	b.Run("Postgres", func(b *testing.B) { run(b, newPostgres(b).durable()) })
}

func startSupervisor(b *testing.B, d database, options supervisor.Options) (*supervisor.Supervisor, supervisor.Store) {
	tasks, err := d.open(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	options.Store, options.OnError = tasks, func(context.Context, error) {}
	sup := supervisor.New(options)
	b.Cleanup(func() { _, _ = sup.Close(), tasks.Close() })
	return sup, tasks
}

// inParallel has benchCallers goroutines share n calls of f.
func inParallel(b *testing.B, n int, f func() error) {
	var made atomic.Int64
	var callers sync.WaitGroup
	for range benchCallers {
		callers.Go(func() {
			for made.Add(1) <= int64(n) {
				if err := f(); err != nil {
					b.Error(err)
				}
			}
		})
	}
	callers.Wait()
}

// startIdle starts n tasks that run until they are cancelled.
func startIdle(b *testing.B, sup *supervisor.Supervisor, n int) {
	inParallel(b, n, func() error {
		_, err := sup.Go(b.Context(), supervisor.Request{Action: "idle"}, func(ctx context.Context, _ *supervisor.Run) (json.RawMessage, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		})
		return err
	})
}

// countTasks returns how many of the stored tasks are wanted.
func countTasks(b *testing.B, tasks supervisor.Store, wanted func(generated.Task) bool) (n int) {
	for query := (store.Query[generated.TaskState]{AllNamespaces: true, Limit: 1000}); ; {
		page, err := tasks.List(b.Context(), query)
		if err != nil {
			b.Fatal(err)
		}
		for _, e := range page.Entries {
			if wanted(e.Machine) {
				n++
			}
		}
		if query.Cursor = page.Next; query.Cursor == "" {
			return n
		}
	}
}

// BenchmarkLeases reports how many of 5,000 tasks on a lease of 3 s are lost in ten leases.
func BenchmarkLeases(b *testing.B) {
	const running, lease = 5000, 3 * time.Second
	onEachDatabase(b, func(b *testing.B, d database) {
		sup, tasks := startSupervisor(b, d, supervisor.Options{Lease: lease})
		startIdle(b, sup, running)
		for b.Loop() {
			time.Sleep(10 * lease)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(running-countTasks(b, tasks, func(t generated.Task) bool { return t.In(generated.TaskStateInReply) })), "lost")
	})
}

// BenchmarkShutdown reports how many of 10,000 running tasks a shutdown leaves uncancelled.
func BenchmarkShutdown(b *testing.B) {
	const running = 10_000
	onEachDatabase(b, func(b *testing.B, d database) {
		sup, tasks := startSupervisor(b, d, supervisor.Options{})
		startIdle(b, sup, running)
		ended, end := context.WithCancel(b.Context())
		end()
		began := time.Now()
		_ = sup.Shutdown(ended) // returns the context's error
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(time.Since(began).Seconds(), "s")
		b.ReportMetric(float64(running-countTasks(b, tasks, func(t generated.Task) bool { return t.Data().Fault.Kind == generated.FaultKindCancelled })), "left")
	})
}
