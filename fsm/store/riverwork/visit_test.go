package riverwork_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
)

func override(s *shop, state order.OrderState) {
	must(s.store.Override(s.t.Context(), key, inState(state), store.FireOptions{Actor: "ops", Reason: "stuck"}))
}

func TestNoAttemptOnceTheVisitHasEnded(t *testing.T) {
	t.Parallel()
	notes := slices.Repeat([]event{note}, 7)
	for name, c := range map[string]struct {
		meanwhile func(*shop)
		jobs      string
		// version is that of the one visit whose work runs, unless no job completes.
		version uint64
	}{
		"left":             {func(s *shop) { s.fire(hold) }, "cancelled", 0},
		"entered again":    {func(s *shop) { s.fire(hold, release) }, "cancelled completed", 3},
		"entered from it":  {func(s *shop) { s.fire(order.OrderEventRestart{}) }, "cancelled completed", 2},
		"overridden":       {func(s *shop) { override(s, order.OrderStateOnHold) }, "cancelled", 0},
		"overridden in it": {func(s *shop) { override(s, charging) }, "completed", 1},
		"purged":           {func(s *shop) { check(s.store.Purge(s.t.Context(), key)) }, "", 0},
		"replaced by a twin": {func(s *shop) {
			check(s.store.Purge(s.t.Context(), key))
			s.create(inCart(), checkout)
		}, "completed", 1},
		"entered again long ago": {func(s *shop) { s.fire(slices.Concat([]event{hold}, notes, []event{release}, notes)...) }, "cancelled completed", 10},
		"overridden back to it":  {func(s *shop) { s.fire(hold); override(s, charging) }, "cancelled completed", 3},
		"not ended":              {func(s *shop) { s.fire(notes...) }, "completed", 1},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, d database) {
				for _, maxHistory := range []int{store.Unlimited, 1} {
					s := newShop(t, d)
					visits := charges(s)
					s.attach()
					must(s.store.CreateWith(t.Context(), key, inCart(), store.Policy{MaxHistory: maxHistory}))
					s.fire(checkout)
					c.meanwhile(s)
					s.work()
					s.wantJobs(c.jobs)
					if strings.Contains(c.jobs, "completed") {
						equal(t, "the visit's version", visits.only(t).Version, c.version)
					} else {
						equal(t, "attempts", len(visits.all()), 0)
					}
					equal(t, "errors", len(s.reported.all()), 0)
					s.stop()
					must(s.db.Exec(`DELETE FROM river_job`))
					must(s.db.Exec(`DELETE FROM fsm_order`))
				}
			})
		})
	}
}

func TestHistoryIsTrimmedDuringAVisit(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s := newShop(t, d)
		charges(s)
		s.attach()
		must(s.store.CreateWith(t.Context(), key, inCart(), store.Policy{MaxHistory: 1}))
		s.fire(checkout, note, note)
		s.wantHistory("note")
		s.fire(hold)
		s.wantHistory("hold")
		check(s.store.Verify(t.Context(), key))
	})
}

func TestAParentsVisitOutlastsMovesInsideIt(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, visits := newShop(t, d), new(list[visit])
		s.Work(order.OrderStateOpen, func(_ context.Context, v visit) (event, error) {
			visits.add(v)
			return nil, nil
		}, decline, riverwork.Options{})
		s.attach()
		s.create(inCart(), checkout, order.OrderEventDecline{}, order.OrderEventRetry{})
		s.work()
		s.wantJobs("completed")
		equal(t, "the visit's version", visits.only(t).Version, 1)
		equal(t, "the machine's", visits.only(t).Machine.Version(), 3)
		s.wantHistory("checkout decline retry")
	})
}

func TestNoRetryOnceTheVisitHasEnded(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, visits := newShop(t, d), new(list[visit])
		s.Work(charging, func(_ context.Context, v visit) (event, error) {
			visits.add(v)
			s.fire(hold)
			return nil, errors.New("down")
		}, decline, riverwork.Options{})
		s.attach()
		s.create(inCart(), checkout)
		s.work()
		s.wantJobs("cancelled")
		visits.only(t)
		s.wantHistory("checkout hold")
	})
}

func TestADueTimeoutEndsTheVisitFirst(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s := newShop(t, d)
		s.Work(order.OrderStateCart, func(context.Context, visit) (event, error) { return cancel, nil }, decline, riverwork.Options{})
		s.attachPaused()
		s.create(must(order.NewOrder(order.OrderData{Delay: time.Microsecond})))
		s.work()
		s.wantJobs("cancelled")
		s.wantHistory("checkout")
	})
}
