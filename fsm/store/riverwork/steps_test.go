package riverwork

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/addon"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// inSteps returns what events do as one move, as if all but the first had been held.
func inSteps(t *testing.T, events ...order.OrderEvent) order.OrderMove {
	m, _ := order.NewOrder(order.OrderData{})
	whole := order.OrderMove{Event: events[0], Before: m, After: m}
	for _, e := range events {
		step, err := order.OrderMachine.Apply(whole.After, e)
		if err != nil {
			t.Fatal(err)
		}
		whole.After, whole.Steps = step.After, append(whole.Steps, step)
		whole.Exited, whole.Entered = append(whole.Exited, step.Exited...), append(whole.Entered, step.Entered...)
	}
	return whole
}

func TestAMoveOfSeveralSteps(t *testing.T) {
	db, _ := sql.Open("sqlite", filepath.Join(t.TempDir(), "shop.db"))
	defer db.Close()
	orders, err := sqlstore.Open(t.Context(), db, sqlstore.SQLite, order.OrderMachine, sqlstore.Options{Paused: true})
	if err != nil {
		t.Fatal(err)
	}
	defer orders.Close()
	j := New(orders)
	j.Work(order.OrderStateCharging, nil, nil, Options{})
	j.Work(order.OrderStateDeclined, nil, nil, Options{})
	j.OnEnter(order.OrderStateDeclined, "declined", func(context.Context, Notice[order.Order, order.OrderEvent]) error { return nil }, Options{})

	retry := order.OrderEventRetry{}
	move := inSteps(t, order.OrderEventCheckout{}, order.OrderEventDecline{Reason: "first"}, retry, order.OrderEventDecline{Reason: "second"}, retry)
	ctx := addon.WithChange(t.Context(), &addon.Change{})
	var got []string
	for _, job := range j.workOf(ctx, store.Key{}, move) {
		got = append(got, "work of "+job.Args.(workArgs).Name)
	}
	notices, err := j.noticesOf(ctx, store.Key{}, move, false)
	for _, job := range notices {
		var after order.Order
		err := loadMachine(job.Args.(noticeArgs).After, &after)
		got = append(got, fmt.Sprintf("notice of %s %s, %v", job.Args.(noticeArgs).Event, after.Data().Reason, err))
	}
	if want := []string{"work of charging", "notice of decline first, <nil>", "notice of decline second, <nil>"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}
