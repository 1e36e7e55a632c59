package stores

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/loan/edited"
	"github.com/fsmkit/fsmkit/integration/stores/internal/loan/first"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

// A function that looks something up in another store may well return store.ErrNotFound.
func TestFireNextTellsAFunctionsErrorFromHavingNothingToDo(t *testing.T) {
	t.Parallel()
	s, _ := open(t, newSQLite(t).unsynced(), order.OrderMachine, sqlstore.Options{Paused: true})
	ok(t, s.BeforeCommit(func(context.Context, *sql.Tx, store.Key, order.OrderMove) error {
		return fmt.Errorf("the customer: %w", store.ErrNotFound)
	}))
	create(t, s, "1", order.OrderData{})
	_, err := s.FireNext(t.Context(), store.Query[order.OrderState]{AllNamespaces: true}, order.OrderEventAdd{}, store.FireOptions{})
	if err == nil || errors.Is(err, store.ErrNotFound) || !strings.Contains(err.Error(), "the customer") {
		t.Errorf("got %v, want the function's error, in a form that is not ErrNotFound", err)
	}
}

func TestUpgradeTellsAFunctionsErrorFromAnEntryThatHasGone(t *testing.T) {
	t.Parallel()
	d := newSQLite(t).unsynced()
	old, _ := open(t, d, first.LoanMachine, seldom)
	createLoan(t, old, "enough", time.Time{}, first.LoanEventLend{}, first.LoanEventPay{Cents: 100})
	s, _ := open(t, d, edited.LoanMachine, sqlstore.Options{Paused: true})
	type change = sqlstore.Change[edited.Loan, edited.LoanEvent]
	ok(t, s.BeforeChange(func(change) bool { return true }, func(context.Context, *sql.Tx, change) error {
		return fmt.Errorf("the customer: %w", store.ErrNotFound)
	}))
	report, _ := s.Upgrade(t.Context(), sqlstore.UpgradeOptions{})
	mentions(t, fmt.Errorf("%+v", report), "enough", "the customer")
}
