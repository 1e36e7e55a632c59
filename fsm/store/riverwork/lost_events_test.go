package riverwork_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
)

// failOnce has the first move of an event fail, as when a function looks for something else that is not there yet.
func failOnce(s *shop, name string, answer error) (cause error) {
	var failed atomic.Bool
	cause = fmt.Errorf("the invoice: %w", answer)
	check(s.store.BeforeCommit(func(_ context.Context, _ *sql.Tx, _ store.Key, m order.OrderMove) error {
		if m.Event.EventName() == name && !failed.Swap(true) {
			return cause
		}
		return nil
	}))
	return cause
}

// wantReported checks that a store's OnError has heard of cause, and of nothing else.
func wantReported(s *shop, cause error) {
	s.t.Helper()
	equal(s.t, "the cause is reported", errors.Is(s.reported.only(s.t), cause), true)
}

func TestAFunctionsErrorIsNotTakenForTheStoresAnswer(t *testing.T) {
	t.Parallel()
	for want, failure := range map[string]error{"charged": nil, "decline": errDown} {
		t.Run(want, func(t *testing.T) {
			onBoth(t, func(t *testing.T, d database) {
				s := newShop(t, d)
				s.Work(charging, func(context.Context, visit) (event, error) { return charged, failure }, decline, riverwork.Options{Attempts: 1})
				cause := failOnce(s, want, store.ErrNotFound)
				s.start(quickConfig())
				s.create(inCart(), checkout)
				s.wantJobs("completed")
				s.wantHistory("checkout " + want)
				wantReported(s, cause)
			})
		})
	}
	t.Run("parent", func(t *testing.T) {
		onBoth(t, func(t *testing.T, d database) {
			f := newFamily(t, d, store.Policy{})
			cause := failOnce(f.shop, "note", store.ErrNotFound)
			f.declareAndStart()
			f.create(withChildren("finished"), checkout)
			f.wantNotes("finished:paid")
			wantReported(f.children, cause)
		})
	})
	for name, answer := range map[string]error{"child not found": store.ErrNotFound, "child stale": fsm.ErrStale} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, d database) {
				f := newFamily(t, d, store.Policy{})
				cause := failOnce(f.children, "cancel", answer)
				f.declareAndStart()
				f.create(withChildren("a"), checkout, hold)
				f.wantChildren("a:cancelled@1")
				wantReported(f.shop, cause)
			})
		})
	}
}

// A handler with no time limit is never taken for dead, but these jobs have no handler.
func TestAFamilysJobsAreRescuedWhateverTheClientsTimeout(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		f, config := newFamily(t, d, store.Policy{}), quickConfig()
		config.JobTimeout, config.RescueStuckJobsAfter = -1, 100*time.Millisecond
		riverwork.Children(f.Jobs, order.OrderStateOpen, f.children.Jobs, childrenOf, noteOf, cancelOf)
		f.start(config, f.children.Jobs)
		f.stop()
		f.create(withChildren("finished a"), checkout, hold)
		dieIn(f.shop)
		check(f.client.Start(context.Background()))
		f.wantNotes("a:cancelled finished:paid")
	})
}
