package riverwork_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/renamed"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
)

var errDown = errors.New("the provider is down")

func TestAVisitKeepsItsKeyAndTheNextHasAnother(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, visits := newShop(t, d), new(list[visit])
		s.Work(charging, func(_ context.Context, v visit) (event, error) {
			visits.add(v)
			if v.Attempt == 1 {
				s.fire(note)
				return nil, errDown
			}
			return order.OrderEventDecline{}, nil
		}, decline, riverwork.Options{})
		s.attach()
		s.work()
		s.create(inCart(), checkout)
		s.wantJobs("completed")
		s.fire(order.OrderEventRetry{})
		s.wantJobs("completed completed")
		var got []string
		keys := map[string]int{}
		for _, v := range visits.all() {
			if keys[v.IdempotencyKey] == 0 {
				keys[v.IdempotencyKey] = len(keys) + 1
			}
			got = append(got, fmt.Sprintf("key %d visit %d attempt %d notes %d", keys[v.IdempotencyKey], v.Version, v.Attempt, v.Machine.Data().Notes))
		}
		equal(t, "visits", strings.Join(got, "; "),
			"key 1 visit 1 attempt 1 notes 0; key 1 visit 1 attempt 2 notes 1; key 2 visit 4 attempt 1 notes 1; key 2 visit 4 attempt 2 notes 2")
	})
}

func TestTheFailureEventFollowsTheLastAttempt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		do       func(context.Context) error
		attempts int
		cause    error
		panics   int
	}{
		"an error":     {func(context.Context) error { return errDown }, 3, errDown, 0},
		"a panic":      {func(context.Context) error { panic(errDown) }, 3, errDown, 3},
		"a timeout":    {func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, 3, context.DeadlineExceeded, 0},
		"a cancelling": {func(context.Context) error { return river.JobCancel(errDown) }, 1, errDown, 0},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, d database) {
				s, visits, causes := newShop(t, d), new(list[visit]), new(list[error])
				s.Work(charging, func(ctx context.Context, v visit) (event, error) {
					visits.add(v)
					return charged, c.do(ctx)
				}, func(v visit, err error) event {
					equal(t, "the visit that failed", v, visits.all()[c.attempts-1])
					causes.add(err)
					return decline(v, err)
				}, riverwork.Options{Attempts: 3, Timeout: 200 * time.Millisecond})
				s.attach()
				s.create(inCart(), checkout)
				s.work()
				s.wantJobs("completed")
				s.wantHistory("checkout decline")
				equal(t, "attempts", len(visits.all()), c.attempts)
				equal(t, "the cause", errors.Is(causes.only(t), c.cause), true)
				panics := 0
				for _, err := range s.reported.all() {
					if _, ok := errors.AsType[*fsm.PanicError](err); ok {
						panics++
					}
				}
				equal(t, "panics reported", panics, c.panics)
			})
		})
	}
}

func TestAFailureFunctionThatPanicsEarnsTheHandlerNoAttempt(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, visits, causes := newShop(t, d), new(list[visit]), new(list[error])
		s.Work(charging, func(_ context.Context, v visit) (event, error) {
			visits.add(v)
			return nil, errDown
		}, func(v visit, err error) event {
			causes.add(err)
			if len(causes.all()) == 1 {
				panic("a bug")
			}
			return decline(v, err)
		}, riverwork.Options{Attempts: 1})
		s.attach()
		s.create(inCart(), checkout)
		s.work()
		s.wantJobs("completed")
		s.wantHistory("checkout decline")
		equal(t, "attempts", len(visits.all()), 1)
		_, panicked := errors.AsType[*fsm.PanicError](s.reported.only(t))
		equal(t, "the panic was reported", panicked, true)
	})
}

func TestWithoutAFailureEventTheJobIsCancelled(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s := newShop(t, d)
		s.Work(charging, func(context.Context, visit) (event, error) { return nil, errDown },
			func(visit, error) event { return nil }, riverwork.Options{Attempts: 1})
		s.attach()
		s.create(inCart(), checkout)
		s.work()
		s.wantJobs("cancelled")
		s.wantHistory("checkout")
	})
}

func TestStoppingDoesNotFailTheLastAttempt(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, g := newShop(t, d), newGate()
		s.Work(charging, func(ctx context.Context, _ visit) (event, error) {
			g.pass(ctx)
			return nil, ctx.Err()
		}, decline, riverwork.Options{Attempts: 1})
		s.attach()
		s.create(inCart(), checkout)
		s.work()
		<-g.reached
		s.stop()

		next := newShop(t, d)
		charges(next)
		next.attach()
		next.work()
		next.wantJobs("completed")
		next.wantHistory("checkout charged")
	})
}

const doomedVariable = "RIVERWORK_TEST_DOOMED"

// TestDoomedProcess is the process that the next test kills.
func TestDoomedProcess(t *testing.T) {
	driver, dsn, ok := strings.Cut(os.Getenv(doomedVariable), " ")
	if !ok {
		t.Skip("this runs only as part of another test")
	}
	s := newShop(t, database{driver, dsn})
	s.Work(charging, func(_ context.Context, v visit) (event, error) {
		fmt.Println(v.IdempotencyKey)
		select {}
	}, decline, riverwork.Options{Attempts: 1})
	s.attach()
	s.create(inCart(), checkout)
	s.work()
	must(io.ReadAll(os.Stdin)) // which ends if the parent dies
	os.Exit(1)
}

func TestTheFailureEventFollowsTheDeathOfTheProcess(t *testing.T) {
	long.Only(t)
	onBoth(t, func(t *testing.T, d database) {
		doomed := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestDoomedProcess$")
		doomed.Env = append(os.Environ(), doomedVariable+"="+d.Driver+" "+d.DSN)
		doomed.Stderr = os.Stderr
		defer must(doomed.StdinPipe()).Close()
		output := bufio.NewReader(must(doomed.StdoutPipe()))
		check(doomed.Start())
		idempotencyKey := strings.TrimSpace(must(output.ReadString('\n')))
		check(doomed.Process.Kill())
		_ = doomed.Wait() // it says that the process was killed

		s, failed := newShop(t, d), new(list[visit])
		s.Work(charging, func(context.Context, visit) (event, error) { return charged, nil }, func(v visit, err error) event {
			failed.add(v)
			return decline(v, err)
		}, riverwork.Options{Attempts: 1})
		s.config.LeaderElectionDisabled, s.config.JobTimeout, s.config.RescueStuckJobsAfter = false, 500*time.Millisecond, 500*time.Millisecond
		s.attach()
		// River looks for stuck jobs when it starts, and then only twice a minute.
		eventually(t, "the job counts as stuck", func() bool { return time.Since(*s.jobs()[0].AttemptedAt) > 600*time.Millisecond })
		s.work()
		s.wantJobs("completed")
		s.wantHistory("checkout decline")
		equal(t, "key", failed.only(t).IdempotencyKey, idempotencyKey)
		equal(t, "reason", s.machine().Data().Reason, "riverwork: the last attempt did not finish, and what it did is not known")
	})
}

type renamedShop = process[renamed.Order, renamed.OrderState, renamed.OrderEvent]

func newRenamedShop(t *testing.T, d database) (*renamedShop, *list[string]) {
	s, calls := newProcess(t, d, renamed.OrderMachine), new(list[string])
	s.Work(renamed.OrderStateBilling, func(_ context.Context, v riverwork.Visit[renamed.Order]) (renamed.OrderEvent, error) {
		calls.add(fmt.Sprint("visit:", v.Version))
		return renamed.OrderEventCharged{}, nil
	}, func(riverwork.Visit[renamed.Order], error) renamed.OrderEvent { return nil }, riverwork.Options{Attempts: 1})
	s.OnMove(func(renamed.OrderMove) bool { return false }, "moved", func(_ context.Context, n riverwork.Notice[renamed.Order, renamed.OrderEvent]) error {
		calls.add(fmt.Sprintf("%s:%v:%s", n.Event.EventName(), n.After.State(), n.After.Data().Address))
		return nil
	}, riverwork.Options{})
	s.attach()
	return s, calls
}

func TestJobsSurviveARename(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		old := newShop(t, d)
		charges(old)
		old.OnMove(func(m order.OrderMove) bool { return m.Event == checkout }, "moved", collect(new(list[notice])), riverwork.Options{})
		old.attach()
		old.create(inCart(), checkout, hold, release)

		s, calls := newRenamedShop(t, d)
		s.fire(renamed.OrderEventNote{})
		s.work()
		s.wantJobs("completed cancelled completed")
		equal(t, "calls", sorted(calls.all()...), "submit:billing:ann@example.com visit:3")
		equal(t, "state", s.machine().State(), renamed.OrderStatePaid)
	})
}

func TestAVisitEndsUnderTheNewName(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		old := newShop(t, d)
		charges(old)
		old.attach()
		old.create(inCart(), checkout)

		s, calls := newRenamedShop(t, d)
		s.fire(renamed.OrderEventRestart{})
		s.work()
		s.wantJobs("cancelled completed")
		equal(t, "calls", calls.only(t), "visit:2")
	})
}

func TestAParentsWorkSurvivesItsRename(t *testing.T) {
	t.Parallel()
	note, hold, release := renamed.OrderEventNote{}, renamed.OrderEventHold{}, renamed.OrderEventRelease{}
	for name, c := range map[string]struct {
		meanwhile []renamed.OrderEvent
		jobs      string
		version   uint64
	}{
		"untouched":     {nil, "completed", 1},
		"moved inside":  {[]renamed.OrderEvent{note, renamed.OrderEventRestart{}}, "completed", 1},
		"entered again": {[]renamed.OrderEvent{hold, release}, "cancelled completed", 5},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, d database) {
				old := newShop(t, d)
				old.Work(order.OrderStateOpen, func(context.Context, visit) (event, error) { return nil, nil }, decline, riverwork.Options{})
				old.attach()
				old.create(inCart(), checkout, order.OrderEventDecline{}, order.OrderEventRetry{})

				s, versions := newProcess(t, d, renamed.OrderMachine), new(list[uint64])
				s.Work(renamed.OrderStateActive, func(_ context.Context, v riverwork.Visit[renamed.Order]) (renamed.OrderEvent, error) {
					versions.add(v.Version)
					return nil, nil
				}, func(riverwork.Visit[renamed.Order], error) renamed.OrderEvent { return nil }, riverwork.Options{})
				s.attach()
				s.fire(c.meanwhile...)
				must(s.store.Upgrade(t.Context(), sqlstore.UpgradeOptions{}))
				s.work()
				s.wantJobs(c.jobs)
				equal(t, "the visit's version", versions.only(t), c.version)
			})
		})
	}
}

func TestAProcessThatCannotRunAJobLeavesItWhole(t *testing.T) {
	t.Parallel()
	for want, newOld := range map[string]func(*testing.T, database) (work, stop func(), reported *list[error]){
		"corrupt entry": func(t *testing.T, d database) (func(), func(), *list[error]) {
			old := newShop(t, d)
			charges(old)
			old.attach()
			return old.work, old.stop, &old.reported
		},
		"declares no handler": func(t *testing.T, d database) (func(), func(), *list[error]) {
			old := newProcess(t, d, renamed.OrderMachine)
			old.attach()
			return old.work, old.stop, &old.reported
		},
	} {
		t.Run(want, func(t *testing.T) {
			onBoth(t, func(t *testing.T, d database) {
				s, calls := newRenamedShop(t, d)
				s.create(must(renamed.NewOrder(renamed.OrderData{})), renamed.OrderEventSubmit{})
				work, stop, reported := newOld(t, d)
				work()
				eventually(t, "it is reported", func() bool { return len(reported.all()) > 0 })
				stop()
				if err := reported.all()[0]; !strings.Contains(err.Error(), want) {
					t.Errorf("reported %v", err)
				}
				s.work()
				s.wantJobs("completed")
				equal(t, "calls", calls.only(t), "visit:1")
			})
		})
	}
}
