package riverwork_test

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
)

// slowCharge starts a shop whose one order is being charged until the gate opens.
func slowCharge(t *testing.T, d database, result func(visit) event) (*shop, gate) {
	s, g := newShop(t, d), newGate()
	s.Work(charging, func(ctx context.Context, v visit) (event, error) {
		g.pass(ctx)
		return result(v), nil
	}, decline, riverwork.Options{})
	s.attach()
	s.create(inCart(), checkout)
	s.work()
	<-g.reached
	return s, g
}

func always(e event) func(visit) event { return func(visit) event { return e } }

func wantRefusal(t *testing.T, s *shop, e event, kind error) {
	t.Helper()
	refused, ok := errors.AsType[*riverwork.RefusedError](s.reported.only(t))
	if !ok || refused.Key != key || refused.Event != e || !errors.Is(refused, kind) {
		t.Errorf("got %v, want the refusal of %v with %v", s.reported.only(t), e, kind)
	}
}

func TestTheResultCommitsWithItsJob(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, seen := newShop(t, d), new(list[rivertype.JobState])
		charges(s)
		// The handler has not returned to River yet.
		s.store.OnEnter(order.OrderStatePaid, func(context.Context, store.Key, order.OrderMove) { seen.add(s.jobs()[0].State) })
		s.attach()
		s.create(inCart(), checkout)
		s.work()
		eventually(t, "the hook has run", func() bool { return len(seen.all()) > 0 })
		equal(t, "the job at the commit", seen.only(t), rivertype.JobStateCompleted)
		record := must(s.store.History(t.Context(), key)).Records[1]
		equal(t, "who and why", record.Actor+": "+record.Reason, "riverwork: the work of charging, job 1")
	})
}

func TestNoResultUnlessTheJobCompletes(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, g := slowCharge(t, d, always(charged))
		must(s.db.Exec(`DELETE FROM river_job`))
		close(g.opened)
		eventually(t, "it is reported", func() bool { return len(s.reported.all()) > 0 })
		s.wantHistory("checkout")
	})
}

// River starts a second attempt beside one that it has taken for dead.
func TestTwoAttemptsFireOneResult(t *testing.T) {
	t.Parallel()
	for name, second := range map[string]event{"the same": note, "another": order.OrderEventNote{Text: "other"}} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, d database) {
				s, g := slowCharge(t, d, func(v visit) event { return []event{note, second}[v.Attempt-1] })
				must(s.db.Exec(`UPDATE river_job SET state = 'available'`))
				<-g.reached
				close(g.opened)
				if second != note { // Stop waits for only one attempt at each job
					eventually(t, "the later result is refused", func() bool { return len(s.reported.all()) > 0 })
				}
				check(s.client.Stop(t.Context()))
				s.wantJobs("completed")
				s.wantHistory("checkout note")
				equal(t, "a result that differs is reported", len(s.reported.all()) == 1, second != note)
			})
		})
	}
}

func TestTheSpecJudgesALateResult(t *testing.T) {
	t.Parallel()
	t.Run("taken, so a hold does not charge twice", func(t *testing.T) {
		onBoth(t, func(t *testing.T, d database) {
			s, g := slowCharge(t, d, always(charged))
			s.fire(hold)
			close(g.opened)
			s.wantJobs("completed")
			s.fire(release)
			s.wantJobs("completed")
			equal(t, "state", s.machine().State(), order.OrderStatePaid)
		})
	})
	t.Run("ignored", func(t *testing.T) {
		onBoth(t, func(t *testing.T, d database) {
			s, g := slowCharge(t, d, always(order.OrderEventDecline{}))
			s.fire(hold)
			close(g.opened)
			s.wantJobs("completed")
			s.wantHistory("checkout hold")
			equal(t, "errors", len(s.reported.all()), 0)
		})
	})
	t.Run("refused", func(t *testing.T) {
		onBoth(t, func(t *testing.T, d database) {
			s, g := slowCharge(t, d, always(charged))
			s.fire(cancel)
			close(g.opened)
			s.wantJobs("cancelled")
			wantRefusal(t, s, charged, fsm.ErrIllegal)
		})
	})
}

// The first attempt is still with the provider when the release begins a second visit.
func TestAQuickReleaseChargesOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, g, payments := newShop(t, d), newGate(), new(list[string])
		s.Work(charging, func(ctx context.Context, v visit) (event, error) {
			payments.add(paymentOf(v))
			g.pass(ctx)
			return charged, nil
		}, decline, riverwork.Options{})
		s.attach()
		s.create(inCart(), checkout)
		s.work()
		<-g.reached
		s.fire(hold, release)
		<-g.reached
		close(g.opened)
		s.wantJobs("completed completed")
		s.wantHistory("checkout hold release charged")
		equal(t, "what the provider sees", sorted(payments.all()...), "A-1/0 A-1/0")
		equal(t, "errors", len(s.reported.all()), 0)
	})
}

func TestARefusalIsNotRetried(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, g := slowCharge(t, d, always(release))
		close(g.opened)
		s.wantJobs("cancelled")
		equal(t, "attempts", s.jobs()[0].Attempt, 1)
		wantRefusal(t, s, release, fsm.ErrIllegal)
		s.wantHistory("checkout")
	})
}

func TestAResultNeverTouchesALaterEntry(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, g := slowCharge(t, d, always(charged))
		check(s.store.Purge(t.Context(), key))
		s.create(inState(order.OrderStateOnHold)) // which would take it
		close(g.opened)
		s.wantJobs("")
		s.wantHistory("")
		wantRefusal(t, s, charged, store.ErrNotFound)
	})
}

func TestAResultThatCannotCommitIsKept(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, visits, errOutage := newShop(t, d), new(list[visit]), errors.New("outage")
		s.Work(charging, func(_ context.Context, v visit) (event, error) {
			visits.add(v)
			return order.OrderEventCharged{Receipt: "r\x00"}, nil
		}, decline, riverwork.Options{Attempts: 1})
		var failed atomic.Bool
		check(s.store.BeforeCommit(func(_ context.Context, _ *sql.Tx, _ store.Key, m order.OrderMove) error {
			if m.After.IsFinal() && !failed.Swap(true) {
				return errOutage
			}
			return nil
		}))
		s.attach()
		s.create(inCart(), checkout)
		s.work()
		s.wantJobs("completed")
		visits.only(t)
		equal(t, "receipt", s.machine().Data().Receipt, "r\x00")
		equal(t, "reported", errors.Is(s.reported.only(t), errOutage), true)
	})
}

func TestAResultOutlastsTheAttemptsTimeout(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s := newShop(t, d)
		s.Work(charging, func(ctx context.Context, _ visit) (event, error) {
			<-ctx.Done()
			return charged, nil
		}, decline, riverwork.Options{Timeout: 200 * time.Millisecond})
		s.config.JobTimeout = time.Hour
		s.attach()
		s.create(inCart(), checkout)
		s.work()
		s.wantJobs("completed")
		s.wantHistory("checkout charged")
	})
}

func TestASnoozeUsesNoAttempt(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s := newShop(t, d)
		var snoozed atomic.Bool
		s.Work(charging, func(context.Context, visit) (event, error) {
			if !snoozed.Swap(true) {
				return nil, river.JobSnooze(0)
			}
			return charged, nil
		}, decline, riverwork.Options{Attempts: 1})
		s.attach()
		s.create(inCart(), checkout)
		s.work()
		s.wantJobs("completed")
		s.wantHistory("checkout charged")
	})
}
