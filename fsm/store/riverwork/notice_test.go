package riverwork_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
)

func TestANoticeRunsWhateverHappensNext(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, created, noted := newShop(t, d), new(list[notice]), new(list[notice])
		s.OnCreate("welcome", collect(created), riverwork.Options{})
		s.OnMove(func(m order.OrderMove) bool { return m.Event.EventName() == "note" }, "noted", collect(noted), riverwork.Options{})
		s.attach()
		// jsonb refuses a NUL, and a float64 would round the number.
		first := must(order.NewOrder(order.OrderData{Email: "\x00'\"<é>", Tries: 1<<62 + 1}))
		odd := order.OrderEventNote{Text: "\x00" + strings.Repeat("x", 1<<20)}
		s.create(first, odd, cancel)
		check(s.store.Purge(t.Context(), key))
		s.create(inCart())
		s.work()
		s.wantJobs("completed") // the purge deletes the others once they have run

		n := noted.only(t)
		equal(t, "the event is whole", n.Event == odd, true)
		equal(t, "before", n.Before, first)
		equal(t, "after", n.After, must(order.OrderMachine.Replay(first, odd)))
		both := created.all()
		equal(t, "the creations", sorted(both[0].After.Data().Email, both[1].After.Data().Email), sorted(first.Data().Email, "ann@example.com"))
		equal(t, "their keys differ", both[0].IdempotencyKey != both[1].IdempotencyKey, true)
	})
}

func TestAnIgnoredMoveOrAnOverrideAddsNoNotice(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s := newShop(t, d)
		s.OnEnter(charging, "entered", collect(new(list[notice])), riverwork.Options{})
		s.OnMove(func(order.OrderMove) bool { return true }, "moved", collect(new(list[notice])), riverwork.Options{})
		s.attach()
		s.create(inState(order.OrderStateOnHold), order.OrderEventDecline{})
		must(s.store.Override(t.Context(), key, inState(charging), store.FireOptions{Actor: "ops", Reason: "stuck"}))
		equal(t, "jobs", len(s.jobs()), 0)
	})
}

func TestANoticeIsRetriedAndThenReported(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, tries, errBounced := newShop(t, d), new(list[notice]), errors.New("bounced")
		s.OnCreate("welcome", func(_ context.Context, n notice) error {
			tries.add(n)
			return errBounced
		}, riverwork.Options{Attempts: 3})
		s.attach()
		s.create(inCart())
		s.work()
		s.wantJobs("discarded")
		all := tries.all()
		equal(t, "attempts", len(all), 3)
		for i, n := range all {
			equal(t, "the notice", n, notice{Key: key, After: inCart(), IdempotencyKey: all[0].IdempotencyKey, Attempt: i + 1})
		}
		equal(t, "reported", errors.Is(s.reported.only(t), errBounced), true)
	})
}
