package main

import (
	"database/sql"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/fsmkit/fsmkit/fsm"
)

var (
	pay    = OrderEventPay{Cents: 100}
	ship   = OrderEventShip{Tracking: "T1"}
	cancel = OrderEventCancel{}
)

// twoHandles opens one new file twice, as two processes would.
func twoHandles(t *testing.T) (first, second *sql.DB) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "shop.db")
	handle := func() *sql.DB {
		db, err := open(t.Context(), file)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = db.Close() })
		return db
	}
	return handle(), handle()
}

func paidOrder(t *testing.T, db *sql.DB) (int64, Order) {
	t.Helper()
	id, err := Place(t.Context(), db, pay.Cents)
	if err != nil {
		t.Fatal(err)
	}
	order, err := Fire(t.Context(), db, id, pay)
	if err != nil {
		t.Fatal(err)
	}
	return id, order
}

// wantEvents checks that the outbox has just these events, and that the row is
// their result.
func wantEvents(t *testing.T, db *sql.DB, id int64, events ...OrderEvent) {
	t.Helper()
	if got, err := Outbox(t.Context(), db, id); err != nil || !slices.Equal(got, events) {
		t.Errorf("the outbox has %#v, error %v; want %#v", got, err, events)
	}
	want, err := NewOrder(OrderData{TotalCents: pay.Cents})
	if err == nil {
		want, err = OrderMachine.Replay(want, events...)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Load(t.Context(), db, id); err != nil || got != want {
		t.Errorf("the row has %#v, error %v; want %#v", got, err, want)
	}
}

func TestOfTwoRacingHandlesOneMovesTheOrder(t *testing.T) {
	warehouse, customer := twoHandles(t)
	for range 10 {
		id, _ := paidOrder(t, warehouse)
		var shipErr, cancelErr error
		var wg sync.WaitGroup
		wg.Go(func() { _, shipErr = Fire(t.Context(), warehouse, id, ship) })
		wg.Go(func() { _, cancelErr = Fire(t.Context(), customer, id, cancel) })
		wg.Wait()
		switch {
		case shipErr == nil && errors.Is(cancelErr, fsm.ErrIllegal):
			wantEvents(t, customer, id, pay, ship)
		case cancelErr == nil && errors.Is(shipErr, fsm.ErrIllegal):
			wantEvents(t, warehouse, id, pay, cancel)
		default:
			t.Fatalf("ship: %v; cancel: %v; want one accepted and one illegal", shipErr, cancelErr)
		}
	}
}

func TestAMoveFromAnOldCopyIsStale(t *testing.T) {
	warehouse, customer := twoHandles(t)
	id, onScreen := paidOrder(t, customer)
	if _, err := Fire(t.Context(), warehouse, id, ship); err != nil {
		t.Fatal(err)
	}

	move, err := OrderMachine.Apply(onScreen, cancel)
	if err != nil {
		t.Fatal(err)
	}
	tx, err := customer.BeginTx(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := Save(t.Context(), tx, id, move); !errors.Is(err, fsm.ErrStale) {
		t.Errorf("got %v, want ErrStale", err)
	}
	if err := tx.Commit(); err != nil {
		t.Fatal(err)
	}
	wantEvents(t, customer, id, pay, ship)
}

func TestAFailedOutboxWriteRollsTheMoveBack(t *testing.T) {
	db, other := twoHandles(t)
	id, _ := paidOrder(t, db)
	const trigger = `CREATE TRIGGER refuse BEFORE INSERT ON outbox BEGIN SELECT RAISE(ABORT, 'the outbox is full'); END`
	if _, err := db.ExecContext(t.Context(), trigger); err != nil {
		t.Fatal(err)
	}
	if _, err := Fire(t.Context(), db, id, ship); err == nil || !strings.Contains(err.Error(), "the outbox is full") {
		t.Errorf("got %v, want the trigger's error", err)
	}
	wantEvents(t, other, id, pay)
}

func TestASecondCancelWritesNothing(t *testing.T) {
	db, _ := twoHandles(t)
	id, _ := paidOrder(t, db)
	for range 2 {
		if order, err := Fire(t.Context(), db, id, cancel); err != nil || order.Data().RefundCents != pay.Cents {
			t.Fatalf("a refund of %d, error %v; want %d", order.Data().RefundCents, err, pay.Cents)
		}
	}
	wantEvents(t, db, id, pay, cancel)
}

func TestARowThatBreaksTheSpecDoesNotLoad(t *testing.T) {
	db, _ := twoHandles(t)
	for update, want := range map[string]string{
		`UPDATE orders SET status = 'on_hold' WHERE id = ?`: "on_hold",
		`UPDATE orders SET total_cents = 0 WHERE id = ?`:    "total_is_positive",
	} {
		id, _ := paidOrder(t, db)
		if _, err := db.ExecContext(t.Context(), update, id); err != nil {
			t.Fatal(err)
		}
		if _, err := Fire(t.Context(), db, id, ship); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("after %s: got %v, want an error that names %s", update, err, want)
		}
	}
}
