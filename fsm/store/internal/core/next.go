package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

// MaxRefusals is how many entries may refuse the event of a FireNext before it gives up.
const MaxRefusals = 1000

// FireNext is store.Store's.
func (s *Store) FireNext(ctx context.Context, q Query, e fsmimpl.AnyEvent, options FireOptions) (*backend.Entry, error) {
	var r request
	if options.ID != "" || options.Version != nil {
		return nil, Invalid("FireNext takes no ID or Version, because those belong to one entry")
	}
	if err := cmp.Or(s.setOptions(&r, options), s.setEvent(&r, e)); err != nil {
		return nil, err
	}
	q.Cursor, q.Limit = "", 0
	plan, err := s.newPlan(ctx, q)
	if err != nil {
		return nil, err
	}
	refusals := 0
	page, err := s.firstCandidates(ctx, q)
	for err == nil {
		for i := range page.entries {
			if page.passed[i].Load() {
				continue
			}
			entry, err := s.take(ctx, plan, &page.entries[i], r)
			switch {
			case errors.Is(err, errSkipped) || entry == nil && errors.Is(err, backend.ErrNotFound):
				page.passed[i].Store(true)
			case isRefusal(err):
				refusals++
			case err == nil:
				page.passed[i].Store(true)
				return entry, nil
			case errors.Is(err, backend.ErrNotFound):
				// It is not wrapped, because a worker would take that for having nothing to do.
				return entry, fmt.Errorf("store: a function in the move of %v has failed: %s", entry.Key, err.Error())
			default:
				return entry, err
			}
			if refusals == MaxRefusals {
				return nil, fmt.Errorf("%w: the first %d entries that the query selects refuse %s", backend.ErrNotFound, MaxRefusals, e.EventName())
			}
		}
		if page.next == "" {
			return nil, fmt.Errorf("%w: no entry that the query selects accepts the event", backend.ErrNotFound)
		}
		q.Cursor = page.next
		page, err = s.readCandidates(ctx, q, 2*len(page.entries))
	}
	return nil, err
}

// errIgnored is the verdict on an entry that ignores the event, or that does not decode. To take it
// would take it again and again.
var errIgnored = errors.New("store: the entry does not accept the event")

func isRefusal(err error) bool {
	_, rejected := errors.AsType[*fsm.Rejection](err)
	_, overdue := errors.AsType[*timeoutError](err)
	return rejected || overdue || errors.Is(err, errIgnored)
}

// take fires a request at a candidate, unless that is locked or no longer selected.
func (s *Store) take(ctx context.Context, plan *backend.Plan, candidate *backend.Entry, r request) (*backend.Entry, error) {
	accepts := func(entry *backend.Entry) error {
		var move fsmimpl.Move
		if entry.Machine == nil {
			return errIgnored
		}
		if err := s.Def.Apply(&move, entry.Machine, s.Def.FillTime(r.event, time.Now())); err != nil || !move.Ignored && !move.Deferred {
			return err
		}
		return errIgnored
	}
	// Most refusals are found without a lock.
	if candidate.Machine == nil || candidate.NextDeadline() > plan.Now {
		if err := accepts(candidate); err != nil {
			return nil, err
		}
	}
	release := s.taking.tryLock(candidate.Key)
	if release == nil {
		return nil, errSkipped
	}
	defer release()
	return s.run(&operation{
		Call: batch.Call{Ctx: ctx}, action: firing, key: candidate.Key, seq: candidate.Seq, shares: true, skips: true, request: r,
		prepare: func(edit *backend.Edit) error {
			if !s.selects(plan, &edit.Entry) {
				return errSkipped
			}
			return accepts(&edit.Entry)
		},
	})
}
