package riverwork_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

// eitherWay runs test where River makes every attempt, and where the first starts at the commit.
func eitherWay(t *testing.T, test func(t *testing.T, d database, run func(*shop))) {
	t.Parallel()
	for name, run := range map[string]func(*shop){
		"fetched": func(s *shop) {
			s.attach()
			s.work()
		},
		"at the commit": func(s *shop) { s.start(quickConfig()) },
	} {
		t.Run(name, func(t *testing.T) { onBoth(t, func(t *testing.T, d database) { test(t, d, run) }) })
	}
}

func TestWorkGoesOnAfterAnOverrideInItsState(t *testing.T) {
	eitherWay(t, func(t *testing.T, d database, run func(*shop)) {
		s := newShop(t, d)
		s.Work(charging, func(_ context.Context, v visit) (event, error) {
			if v.Machine.Data().Email != "" {
				override(s, charging)
				return nil, errDown
			}
			return charged, nil
		}, decline, riverwork.Options{})
		run(s)
		s.create(inCart(), checkout)
		s.wantJobs("completed")
		equal(t, "state", s.machine().State(), order.OrderStatePaid)
	})
}

func TestAnEndedVisitsFailureEventIsNotFired(t *testing.T) {
	eitherWay(t, func(t *testing.T, d database, run func(*shop)) {
		s, first, second := newShop(t, d), newGate(), newGate()
		s.Work(charging, func(ctx context.Context, v visit) (event, error) {
			if v.Version == 1 {
				first.pass(ctx)
				return nil, errDown
			}
			second.pass(ctx)
			return charged, nil
		}, decline, riverwork.Options{Attempts: 1})
		run(s)
		s.create(inCart(), checkout)
		<-first.reached
		s.fire(hold, release)
		close(first.opened)
		eventually(t, "the first job ends", func() bool { return s.jobs()[0].FinalizedAt != nil })
		close(second.opened)
		s.wantJobs("cancelled completed")
		s.wantHistory("checkout hold release charged")
		s.wantNoErrors()
	})
}

func TestNoHandlersTextDisturbsAnotherJob(t *testing.T) {
	eitherWay(t, func(t *testing.T, d database, run func(*shop)) {
		s, welcomed, odd := newShop(t, d), new(list[notice]), errors.New("a\x00b\xff"+strings.Repeat("é", 5000))
		s.OnCreate("welcome", collect(welcomed), riverwork.Options{})
		s.OnCreate("bounce", func(context.Context, notice) error { return odd }, riverwork.Options{Attempts: 2})
		s.Work(charging, func(context.Context, visit) (event, error) { panic(odd) }, decline, riverwork.Options{Attempts: 2})
		run(s)
		s.create(inState(charging))
		s.wantJobs("completed discarded completed")
		welcomed.only(t)
		equal(t, "the stored error", strings.HasPrefix(s.jobs()[1].Errors[0].Error, "a\uFFFDb\uFFFDé"), true)
		reason := must(s.store.History(t.Context(), key)).Records[0].Reason
		equal(t, "the record tells the error", strings.Contains(reason, "gave up: ") && strings.Contains(reason, "a\uFFFDb"), true)
	})
}

func TestAStopGivesBackAnAttemptWhateverItsError(t *testing.T) {
	eitherWay(t, func(t *testing.T, d database, run func(*shop)) {
		s, g := newShop(t, d), newGate()
		interrupted := func(ctx context.Context) error {
			g.pass(ctx)
			return errors.New("pq: canceling statement due to user request")
		}
		s.OnCreate("welcome", func(ctx context.Context, _ notice) error { return interrupted(ctx) }, riverwork.Options{Attempts: 1})
		s.Work(charging, func(ctx context.Context, _ visit) (event, error) { return nil, interrupted(ctx) }, decline, riverwork.Options{Attempts: 1})
		run(s)
		s.create(inState(charging))
		<-g.reached
		<-g.reached
		s.stop()
		for _, job := range s.jobs() {
			equal(t, job.Kind, fmt.Sprint(job.State, " after ", job.Attempt), "available after 0")
		}
		s.wantHistory("")
	})
}

func TestAJobThatIsCancelledAsItRunsFiresNothing(t *testing.T) {
	eitherWay(t, func(t *testing.T, d database, run func(*shop)) {
		s, g := newShop(t, d), newGate()
		s.Work(charging, func(ctx context.Context, _ visit) (event, error) {
			g.pass(ctx) // which ends only with its context
			return charged, nil
		}, decline, riverwork.Options{})
		run(s)
		s.create(inCart(), checkout)
		<-g.reached
		must(s.client.JobCancel(t.Context(), s.jobs()[0].ID))
		s.wantJobs("cancelled")
		s.wantHistory("checkout")
		refused, _ := errors.AsType[*riverwork.RefusedError](s.reported.only(t))
		equal[fsm.Event](t, "the event that may have to be undone", refused.Event, charged)
	})
}

func TestAPurgeDeletesTheEntrysJobs(t *testing.T) {
	eitherWay(t, func(t *testing.T, d database, run func(*shop)) {
		s := newShop(t, d)
		s.OnCreate("welcome", collect(new(list[notice])), riverwork.Options{})
		s.OnCreate("bounce", func(context.Context, notice) error { return errDown }, riverwork.Options{Attempts: 1})
		run(s)
		s.create(inCart())
		must(s.store.Create(t.Context(), store.Key{ID: key.ID}, inState(order.OrderStateOnHold)))
		s.wantJobs("completed discarded completed discarded")
		check(s.store.Purge(t.Context(), key))
		jobs := s.jobs()
		equal(t, "the jobs of the other entry", len(jobs), 2)
		for _, job := range jobs {
			equal(t, "data is left", strings.Contains(string(job.EncodedArgs), "ann@"), false)
		}
	})
}

func TestWorkLeavesTheHistoryAndTheRequestsBounded(t *testing.T) {
	eitherWay(t, func(t *testing.T, d database, run func(*shop)) {
		s := newShop(t, d)
		s.Work(order.OrderStateOpen, func(context.Context, visit) (event, error) { return nil, nil }, decline, riverwork.Options{})
		s.Work(charging, func(_ context.Context, v visit) (event, error) {
			if v.Version < 30 {
				return order.OrderEventRestart{}, nil
			}
			return order.OrderEventDecline{}, nil
		}, decline, riverwork.Options{})
		run(s)
		must(s.store.CreateWith(t.Context(), key, inState(charging), store.Policy{MaxHistory: 5}))
		s.awaitState(order.OrderStateDeclined)
		if n := s.count("fsm_order_history"); n > 10 {
			t.Errorf("the history has %d rows", n)
		}
		equal(t, "request IDs", s.count("fsm_order$requests"), 0)
	})
}

func TestBackoffSaysWhenToTryAgain(t *testing.T) {
	eitherWay(t, func(t *testing.T, d database, run func(*shop)) {
		s := newShop(t, d)
		s.Work(charging, func(context.Context, visit) (event, error) { return nil, errDown }, decline, riverwork.Options{
			Backoff: func(attempt int) time.Duration { return time.Duration(attempt-1) * time.Hour },
		})
		run(s)
		s.create(inCart(), checkout)
		eventually(t, "two attempts have failed", func() bool { return len(s.jobs()[0].Errors) == 2 })
		equal(t, "the wait", time.Until(s.jobs()[0].ScheduledAt).Round(time.Minute), time.Hour)
	})
}

func TestCancelOnExitEndsTheAttemptInWhicheverProcess(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*shop){
		"left":          func(s *shop) { s.fire(hold) },
		"entered again": func(s *shop) { s.fire(order.OrderEventRestart{}) },
		"purged":        func(s *shop) { check(s.store.Purge(s.t.Context(), key)) },
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, d database) {
				s, running := newShop(t, d), make(chan context.Context, 2)
				s.Work(charging, func(ctx context.Context, _ visit) (event, error) {
					running <- ctx
					<-ctx.Done()
					return nil, ctx.Err()
				}, decline, riverwork.Options{Attempts: 1, CancelOnExit: true})
				s.start(quickConfig())
				s.create(inCart(), checkout)
				ctx, other := <-running, newShop(t, d)
				other.fire(note)
				must(s.store.Wait(t.Context(), key, func(m order.Order) bool { return m.Version() == 2 }))
				equal(t, "its context while the visit lasts", ctx.Err(), nil)
				leave(other)
				<-ctx.Done()
				equal(t, "the cause", context.Cause(ctx), riverwork.ErrVisitEnded)
				s.stop()
				s.wantNoErrors()
			})
		})
	}
}

// foreignArgs are those of another program's job.
type foreignArgs struct{}

func (foreignArgs) Kind() string { return "report" }

func TestStartTouchesNoOtherProgramsJobs(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		other := newShop(t, d)
		migrate(d.riverDriver(other.db))
		other.client = must(river.NewClient(d.riverDriver(other.db), &river.Config{}))
		for range 3 {
			must(other.client.Insert(t.Context(), foreignArgs{}, nil))
		}
		must(other.db.Exec(`UPDATE river_job SET state = 'running', attempt = 1, attempted_at = '2001-01-01 00:00:00.000' WHERE id = 2`))
		must(other.db.Exec(`UPDATE river_job SET state = 'completed', finalized_at = '2001-01-01 00:00:00.000' WHERE id = 3`))

		s := newShop(t, d)
		s.Work(charging, func(_ context.Context, v visit) (event, error) {
			return charged, map[int]error{1: errDown}[v.Attempt]
		}, decline, riverwork.Options{})
		s.start(&river.Config{Logger: quiet, TestOnly: true, RetryPolicy: retrySoon{}, JobTimeout: time.Second, CompletedJobRetentionPeriod: time.Hour})
		s.create(inCart(), checkout)
		s.awaitState(order.OrderStatePaid) // so River has fetched from the queue
		var got []string
		for _, job := range s.jobs() {
			got = append(got, fmt.Sprint(job.Kind, " ", job.State, " ", job.Attempt))
		}
		equal(t, "jobs", strings.Join(got, ", "), "report available 0, report running 1, report completed 0, fsmkit.work completed 2")
		equal(t, "leaders", s.count("river_leader"), 0)
	})
}

// stranger starts another program's client, which lacks our workers.
func stranger(s *shop, config *river.Config) {
	config.Workers, config.Logger, config.TestOnly = river.NewWorkers(), quiet, true
	river.AddWorker(config.Workers, river.WorkFunc(func(context.Context, *river.Job[foreignArgs]) error { return nil }))
	client := must(river.NewClient(s.database.riverDriver(s.db), config))
	check(client.Start(s.t.Context()))
	eventually(s.t, "it discards the job", func() bool { return s.jobs()[0].State == rivertype.JobStateDiscarded })
	check(client.Stop(s.t.Context()))
}

// dieIn leaves every job as a process does that died long ago, in its first attempt.
func dieIn(s *shop) {
	must(s.db.Exec(`UPDATE river_job SET state = 'running', attempt = 1, attempted_at = '2001-01-01 00:00:00.000'`))
}

func TestNoMachineWaitsForAJobThatIsLost(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		lose     func(*shop)
		attempts int
		history  string
	}{
		"its process dies":         {dieIn, 2, "checkout charged"},
		"that is its last attempt": {dieIn, 1, "checkout decline"},
		"a stranger leads then": {func(s *shop) {
			dieIn(s)
			stranger(s, &river.Config{Queues: map[string]river.QueueConfig{"reports": {MaxWorkers: 1}}})
		}, 2, "checkout charged"},
		"a stranger uses up its attempts": {func(s *shop) {
			stranger(s, quickConfig())
			must(s.db.Exec(`UPDATE river_job SET attempted_at = '2001-01-01 00:00:00.000'`))
		}, 1, "checkout charged"},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, d database) {
				open := func() *shop {
					s := newShop(t, d)
					s.Work(charging, func(context.Context, visit) (event, error) { return charged, nil }, decline, riverwork.Options{Attempts: c.attempts})
					return s
				}
				dead := open()
				dead.attach()
				dead.create(inCart(), checkout)
				check(dead.store.Close())
				c.lose(dead)
				s := open()
				s.start(quickConfig())
				s.wantJobs("completed")
				s.wantHistory(c.history)
			})
		})
	}
}

func TestANoticeThatDiesInItsLastAttemptIsReportedAndCanBeRetried(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		welcomed := new(list[notice])
		open := func() *shop {
			s := newShop(t, d)
			s.OnCreate("welcome", collect(welcomed), riverwork.Options{Attempts: 1})
			return s
		}
		dead := open()
		dead.attach()
		dead.create(inCart())
		dieIn(dead)
		s := open()
		s.start(quickConfig())
		s.wantJobs("discarded")
		equal(t, "reported", strings.Contains(s.reported.only(t).Error(), "given up at attempt 1"), true)
		equal(t, "calls", len(welcomed.all()), 0)
		must(s.client.JobRetry(t.Context(), s.jobs()[0].ID))
		s.wantJobs("completed")
		welcomed.only(t)
	})
}

func TestStartSchedulesAndCleansItsOwnJobs(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		old := newShop(t, d)
		charges(old)
		old.attach()
		old.create(inCart(), checkout, order.OrderEventRestart{})
		must(old.db.Exec(`UPDATE river_job SET state = 'cancelled', finalized_at = '2001-01-01 00:00:00.000' WHERE id = 1`))
		must(old.db.Exec(`UPDATE river_job SET state = 'retryable' WHERE id = 2`))
		s := newShop(t, d)
		charges(s)
		s.start(&river.Config{Logger: quiet})
		eventually(t, "the old job is deleted", func() bool { return len(s.jobs()) == 1 })
		s.wantJobs("completed")
		s.wantNoErrors()
	})
}

func TestAnOperatorSeesAJobAndRetriesIt(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, ctx, keys := newShop(t, d), t.Context(), new(list[string])
		var mended atomic.Bool
		s.Work(charging, func(_ context.Context, v visit) (event, error) {
			keys.add(v.IdempotencyKey)
			if mended.Load() {
				return nil, nil
			}
			return nil, errDown
		}, func(visit, error) event { return nil }, riverwork.Options{Attempts: 2, Backoff: func(int) time.Duration { return time.Hour }})
		equal(t, "before they are attached", storeimpl.JobsOf(s.store), nil)
		s.start(quickConfig())
		jobs, state := storeimpl.JobsOf(s.store), uint16(charging)
		equal(t, "work", fmt.Sprint(jobs.HasWork(state), jobs.HasWork(uint16(order.OrderStateCart)), jobs.ChildrenIn(state)), "true false <nil>")
		await := func(want string) (job storeimpl.Job) {
			t.Helper()
			eventually(t, "the job is "+want, func() bool {
				job = must(jobs.Job(ctx, key, state))
				return fmt.Sprint(job.Status, " ", job.Attempts, "/", job.MaxAttempts) == want
			})
			return job
		}
		s.create(inCart())
		_, err := jobs.Job(ctx, key, state)
		equal(t, "outside the state", errors.Is(err, store.ErrNotFound), true)
		s.fire(checkout)
		job := await("waiting 1/2")
		equal(t, "its error", job.LastError, errDown.Error())
		equal(t, "its next try", time.Until(job.NextTry).Round(time.Minute), time.Hour)
		check(jobs.RetryNow(ctx, key, state))
		await("stopped 2/2")
		check(jobs.RetryNow(ctx, key, state))
		await("stopped 3/3")

		must(s.db.Exec(`DELETE FROM river_job`))
		await("missing 0/0")
		mended.Store(true)
		check(jobs.RetryNow(ctx, key, state))
		await("done 0/0")
		equal(t, "a retry of work that is done", errors.Is(jobs.RetryNow(ctx, key, state), fsm.ErrInvalid), true)
		first := keys.all()[0]
		equal(t, "the keys", sorted(keys.all()...), sorted(first, first, first, first))
	})
}
