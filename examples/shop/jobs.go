package main

import (
	"context"
	"errors"
	"time"

	"github.com/fsmkit/fsmkit/examples/shop/fake"
	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
)

// jobsOf declares the work that follows a move. Each job is added in the transaction
// of its move, so a crash loses neither or both.
func jobsOf(orders *Orders) riverwork.AnyJobs {
	isReminder := func(m OrderMove) bool { return m.Event == OrderEventRemind{} }
	options := riverwork.Options{Backoff: retrySoon}

	jobs := riverwork.New(orders)
	jobs.Work(OrderStateCharging, charge, giveUp, options)
	jobs.OnMove(isReminder, "reminder", email("is waiting for your payment"), options)
	jobs.OnEnter(OrderStateLapsed, "lapse", email("has lapsed"), options)
	return jobs
}

func charge(ctx context.Context, v riverwork.Visit[Order]) (OrderEvent, error) {
	order := v.Machine.Data()
	// This key outlasts a crash and a hold, so the provider takes the money once.
	key := v.Key.ID + "/" + order.Card
	receipt, err := fake.Charge(ctx, key, order.Card, order.Cents)
	if errors.Is(err, fake.ErrDeclined) {
		return OrderEventDeclined{Card: order.Card}, nil
	}
	return OrderEventCharged{Receipt: receipt}, err
}

// giveUp leaves the order to a person, since the provider may have taken the money.
func giveUp(riverwork.Visit[Order], error) OrderEvent { return OrderEventHold{} }

func email(news string) func(context.Context, riverwork.Notice[Order, OrderEvent]) error {
	return func(ctx context.Context, n riverwork.Notice[Order, OrderEvent]) error {
		return fake.Email(ctx, n.IdempotencyKey, n.After.Data().Customer, "Order "+n.Key.ID+" "+news)
	}
}

// retrySoon takes the place of River's backoff, which is too slow for a customer who waits.
func retrySoon(attempt int) time.Duration {
	return fsm.Backoff(100*time.Millisecond, time.Minute, attempt)
}
