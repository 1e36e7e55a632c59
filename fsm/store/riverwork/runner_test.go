package riverwork_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// neverFetching returns the config of a client that fetches only as it starts.
func neverFetching(workers int) *river.Config {
	return &river.Config{
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}},
		Logger: quiet, PollOnly: true, FetchPollInterval: time.Hour, FetchCooldown: time.Hour,
	}
}

func TestAJobStartsAtItsCommit(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, receipts := newShop(t, d), new(list[notice])
		charges(s)
		s.OnEnter(order.OrderStatePaid, "receipt", collect(receipts), riverwork.Options{})
		s.start(neverFetching(1))
		s.create(inCart(), checkout)
		s.wantJobs("completed completed")
		joined(s, true, func(in sqlstore.Joined[order.Order, order.OrderState, event]) {
			for i := range 3 {
				must(in.Create(t.Context(), store.Key{ID: fmt.Sprint(i)}, inState(charging)))
			}
		})
		s.wantJobs(strings.TrimSpace(strings.Repeat("completed ", 8)))
		equal(t, "receipts", len(receipts.all()), 4)
		for _, job := range s.jobs() {
			equal(t, "its attempt", fmt.Sprint(job.Attempt, job.AttemptedBy), fmt.Sprint(1, []string{s.client.ID()}))
		}
		s.wantNoErrors()
	})
}

func TestAQueuesLimitHoldsForAllAttempts(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		const workers, orders = 3, 40
		s, config := newShop(t, d), quickConfig()
		var running, over, done atomic.Int32
		s.Work(charging, func(_ context.Context, v visit) (event, error) {
			defer running.Add(-1)
			if running.Add(1) > workers {
				over.Add(1)
			}
			time.Sleep(5 * time.Millisecond) // so that attempts overlap
			if v.Attempt == 1 {
				return nil, errDown
			}
			done.Add(1)
			return charged, nil
		}, decline, riverwork.Options{})
		config.Queues[river.QueueDefault] = river.QueueConfig{MaxWorkers: workers}
		s.start(config)
		var callers sync.WaitGroup
		for i := range orders {
			callers.Go(func() { must(s.store.Create(t.Context(), store.Key{ID: fmt.Sprint(i)}, inState(charging))) })
		}
		callers.Wait()
		s.wantJobs(strings.TrimSpace(strings.Repeat("completed ", orders)))
		equal(t, "charges", done.Load(), orders)
		equal(t, "attempts over the limit", over.Load(), 0)
	})
}

// After quick attempts, new jobs count on workers that are busy.
func TestAJobThatCountsOnABusyWorkerGoesBackUnused(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, g, slow := newShop(t, d), newGate(), new(list[int])
		s.OnCreate("welcome", func(ctx context.Context, n notice) error {
			if n.Key.Namespace == "slow" {
				slow.add(n.Attempt)
				g.pass(ctx)
			}
			return nil
		}, riverwork.Options{Attempts: 1})
		s.start(neverFetching(1))
		for i := range 20 {
			must(s.store.Create(t.Context(), store.Key{ID: fmt.Sprint(i)}, inCart()))
		}
		s.wantJobs(strings.TrimSpace(strings.Repeat("completed ", 20)))
		must(s.store.Create(t.Context(), store.Key{Namespace: "slow", ID: "1"}, inCart()))
		<-g.reached
		must(s.store.Create(t.Context(), store.Key{Namespace: "slow", ID: "2"}, inCart()))
		eventually(t, "the last job waits in the table", func() bool { return s.jobs()[21].State == rivertype.JobStateAvailable })
		equal(t, "attempts used", s.jobs()[21].Attempt, 0)
		slow.only(t)
		close(g.opened)
		s.wantJobs(strings.TrimSpace(strings.Repeat("completed ", 22)))
		equal(t, "the attempts", fmt.Sprint(slow.all()), "[1 1]")
	})
}

func TestATransactionThatFailsGivesBackItsWorkers(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s := newShop(t, d)
		visits := charges(s)
		s.start(neverFetching(1))
		s.create(inCart())
		// The record of the next version is in the way, so the move fails after its job has been added.
		must(s.db.Exec(`INSERT INTO fsm_order_history (seq, version, at, args) VALUES (1, 1, 0, '')`))
		if _, err := s.store.Fire(t.Context(), key, checkout); err == nil {
			t.Fatal("the move has not failed")
		}
		must(s.db.Exec(`DELETE FROM fsm_order_history WHERE version = 1`))
		s.fire(checkout)
		s.wantJobs("completed")
		visits.only(t)
	})
}

func TestStopWaitsForAnAttemptThatStartedAtItsCommit(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, g, receipts := newShop(t, d), newGate(), new(list[notice])
		s.Work(charging, func(ctx context.Context, _ visit) (event, error) {
			g.pass(ctx)
			return charged, ctx.Err()
		}, decline, riverwork.Options{})
		s.OnEnter(order.OrderStatePaid, "receipt", collect(receipts), riverwork.Options{})
		config := neverFetching(2)
		config.SoftStopTimeout = time.Hour
		s.start(config)
		s.create(inCart(), checkout)
		<-g.reached
		hurried, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		equal(t, "Stop while it runs", s.client.Stop(hurried), context.DeadlineExceeded)
		close(g.opened)
		<-s.client.Stopped()
		s.wantHistory("checkout charged")
		equal(t, "the next job", s.jobs()[1].State, rivertype.JobStateAvailable)
		equal(t, "receipts", len(receipts.all()), 0)
	})
}

func TestTheEndOfStartsContextStopsTheAttemptsInTime(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, g := newShop(t, d), newGate()
		s.Work(charging, func(ctx context.Context, _ visit) (event, error) {
			g.pass(ctx)
			return nil, ctx.Err()
		}, decline, riverwork.Options{Attempts: 1})
		ctx, stop := context.WithCancel(t.Context())
		config := neverFetching(1)
		config.SoftStopTimeout = 10 * time.Millisecond
		s.client = must(riverwork.Start(ctx, config, s.Jobs))
		s.create(inCart(), checkout)
		<-g.reached
		stop()
		<-s.client.Stopped()
		equal(t, "the job", fmt.Sprint(s.jobs()[0].State, " after ", s.jobs()[0].Attempt), "available after 0")
	})
}

func TestAPausedQueueStartsNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		operator := newShop(t, d)
		operator.start(neverFetching(1))
		check(operator.client.QueuePause(t.Context(), river.QueueDefault, nil))
		operator.stop()
		s := newShop(t, d)
		visits := charges(s)
		s.start(neverFetching(1))
		s.create(inCart(), checkout)
		check(s.client.Stop(t.Context())) // which waits for any attempt
		equal(t, "attempts", len(visits.all()), 0)
		equal(t, "the job", s.jobs()[0].State, rivertype.JobStateAvailable)
	})
}

func TestMiddlewareSeesEveryAttempt(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, config, kinds := newShop(t, d), quickConfig(), new(list[string])
		charges(s)
		config.Middleware = append(config.Middleware, river.WorkerMiddlewareFunc(func(ctx context.Context, job *rivertype.JobRow, next func(context.Context) error) error {
			kinds.add(job.Kind)
			return next(ctx)
		}))
		s.start(config)
		s.create(inCart(), checkout)
		s.wantJobs("completed")
		equal(t, "what it has seen", kinds.only(t), "fsmkit.work")
	})
}

type cancelOnError struct{ seen *list[error] }

func (h cancelOnError) HandleError(_ context.Context, _ *rivertype.JobRow, err error) *river.ErrorHandlerResult {
	h.seen.add(err)
	return &river.ErrorHandlerResult{SetCancelled: true}
}

func (cancelOnError) HandlePanic(context.Context, *rivertype.JobRow, any, string) *river.ErrorHandlerResult {
	return nil
}

func TestAnAttemptAtItsCommitHasWhatRiverGives(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, config, seen := newShop(t, d), neverFetching(5), new(list[error])
		config.ErrorHandler = cancelOnError{seen}
		s.OnCreate("fails", func(context.Context, notice) error { return errDown }, riverwork.Options{})
		s.OnCreate("hangs", func(ctx context.Context, _ notice) error {
			<-ctx.Done()
			return nil
		}, riverwork.Options{Timeout: time.Millisecond})
		s.OnCreate("exits", func(context.Context, notice) error {
			runtime.Goexit()
			return nil
		}, riverwork.Options{})
		s.Work(charging, func(ctx context.Context, _ visit) (event, error) {
			return charged, river.RecordOutput(ctx, river.ClientFromContext[*sql.Tx](ctx).ID())
		}, decline, riverwork.Options{})
		s.start(config)
		s.create(inState(charging))
		s.wantJobs("cancelled completed cancelled completed")
		s.stop()
		equal(t, "the output", string(s.jobs()[3].Output()), `"`+s.client.ID()+`"`)
		equal(t, "errors handled", len(seen.all()), 2)
		equal(t, "the handler's is among them", errors.Is(errors.Join(seen.all()...), errDown), true)
	})
}

func TestRiversTablesMayBeInAnotherSchema(t *testing.T) {
	t.Parallel()
	t.Run("Postgres", func(t *testing.T) {
		s, config := newShop(t, newPostgres(t)), quickConfig()
		check(newPostgres(t).open(t).QueryRow(`SELECT current_schema()`).Scan(&config.Schema))
		s.Work(charging, func(_ context.Context, v visit) (event, error) {
			return charged, map[int]error{1: errDown}[v.Attempt]
		}, decline, riverwork.Options{})
		s.start(config)
		s.create(inCart(), checkout)
		s.wantJobs("completed")
		check(s.store.Purge(t.Context(), key))
		s.wantJobs("")
		s.wantNoErrors()
	})
}

// The records of one transaction have one time.
func TestMovesWithJobsShareTransactions(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		const orders = 100
		s := newShop(t, d)
		charges(s)
		s.OnMove(func(order.OrderMove) bool { return false }, "never", collect(new(list[notice])), riverwork.Options{})
		s.start(neverFetching(orders))
		var callers sync.WaitGroup
		for i := range orders {
			callers.Go(func() {
				k := store.Key{ID: fmt.Sprint(i)}
				must(s.store.Create(t.Context(), k, inCart()))
				must(s.store.Fire(t.Context(), k, checkout))
				must(s.store.Wait(t.Context(), k, order.Order.IsFinal))
			})
		}
		callers.Wait()
		for version, what := range []string{"creations", "moves", "results"} {
			var transactions int
			check(s.db.QueryRow(`SELECT count(DISTINCT at) FROM fsm_order_history WHERE version = $1`, version).Scan(&transactions))
			if transactions > orders/2 {
				t.Errorf("%d %s took %d transactions", orders, what, transactions)
			}
		}
	})
}
