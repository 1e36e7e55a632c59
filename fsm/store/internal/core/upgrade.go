package core

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

// An Upgraded is what became of one batch of entries.
type Upgraded struct {
	Read, Changed int
	// Corrupt has a store.CorruptError for each that is left as it is.
	Corrupt []error
}

// An Upgrader is a [Follower] with something of its own to bring to today's spec.
type Upgrader interface {
	// Upgrade is called once every entry has been upgraded.
	Upgrade(ctx context.Context) error
}

// Upgrade is sqlstore.Store's. It tells progress of each batch.
func (s *Store) Upgrade(ctx context.Context, dryRun bool, progress func(Upgraded)) error {
	page := backend.Page{High: math.MaxInt64, Limit: batch.MaxSize - 1}
	for more := true; more; {
		if err := s.usable(ctx); err != nil {
			return err
		}
		var entries []*backend.Entry
		plan := &backend.Plan{Scope: backend.Scope{All: true}, Page: page, UpdatedBefore: backend.Never, EnteredBefore: backend.Never, Now: backend.Now()}
		err := s.backend.Scan(ctx, plan, func(e *backend.Entry) bool {
			entries = append(entries, e)
			page.Pass(e.Seq)
			return len(entries) < batch.MaxSize
		})
		more = len(entries) == batch.MaxSize
		var done Upgraded
		if err == nil {
			done, err = s.upgradeBatch(ctx, entries, dryRun)
		}
		if err == nil && !more && !dryRun {
			err = s.finishUpgrade(ctx)
		}
		if err != nil {
			return cmp.Or(s.usable(ctx), err)
		}
		progress(done)
	}
	return nil
}

func (s *Store) finishUpgrade(ctx context.Context) error {
	if upgrader, ok := s.follower.(Upgrader); ok {
		if err := upgrader.Upgrade(ctx); err != nil {
			return err
		}
	}
	return s.database.MarkUpgraded(ctx)
}

// upgradeBatch takes entries that were read without a lock, and locks those that need a change.
func (s *Store) upgradeBatch(ctx context.Context, entries []*backend.Entry, dryRun bool) (done Upgraded, err error) {
	var ops []*operation
	trial := &transaction{Store: s, ctx: ctx, now: backend.Now()}
	for _, entry := range entries {
		done.Read++
		switch changes, corrupt := trial.wouldUpgrade(entry, dryRun); {
		case corrupt != nil:
			done.Corrupt = append(done.Corrupt, corrupt)
		case changes && dryRun:
			done.Changed++
		case changes:
			ops = append(ops, &operation{Call: batch.Call{Ctx: ctx}, action: upgrading, seq: entry.Seq})
		}
	}
	if len(ops) == 0 {
		return done, nil
	}
	err = s.inTransaction(ctx, backend.Mode{Skips: true, Shared: true, Endless: true}, nil, func(t *transaction) error { return t.perform(ops) })
	for _, op := range ops {
		// The rest are waited for one at a time, with no other lock held.
		if err != nil || op.Alone {
			if err := s.whileLocked(ctx, func() error { return s.transact(ctx, backend.Mode{Endless: true}, nil, op) }); err != nil {
				return done, err
			}
		}
		switch {
		case op.verdict == nil:
			done.Changed++
		case op.foundNothing():
		case op.entry == nil:
			done.Corrupt = append(done.Corrupt, op.verdict)
		default:
			done.Corrupt = append(done.Corrupt, s.corrupt(op.entry.Key, "upgrading it: "+op.verdict.Error()))
		}
	}
	return done, nil
}

// wouldUpgrade reports whether an upgrade would change an entry. It writes nothing.
func (t *transaction) wouldUpgrade(entry *backend.Entry, dryRun bool) (changes bool, corrupt error) {
	if entry.Machine == nil {
		return false, t.corrupt(entry.Key, entry.Stored.Corrupt)
	}
	if entry.OtherSpec && !entry.Restated && !dryRun && t.database.Differs(&backend.Edit{Before: entry, Entry: *entry, Upgraded: true}) {
		return true, nil
	}
	edit := &backend.Edit{Before: entry, Entry: *entry}
	settling, err := t.restate(t.ctx, edit)
	if err != nil {
		return false, t.corrupt(entry.Key, err.Error())
	}
	return settling != nil || t.database.Differs(edit), nil
}

// restate rewrites an entry as today's spec has it, without a move. It returns the move of the
// automatic rows that now hold, if any does.
func (t *transaction) restate(ctx context.Context, edit *backend.Edit) (settling *proposal, err error) {
	defer fsmimpl.Rescue(&err)
	p := &proposal{change: new(backend.Change)}
	m, encoded, err := t.throughJSON(edit.Machine)
	if err != nil {
		return nil, err
	}
	t.adopt(p, edit, m)
	p.entry.Machine = m
	var move fsmimpl.Move
	if err := t.Def.Settle(&move, m); err != nil {
		return nil, fmt.Errorf("its automatic rows: %w", err)
	}
	if move.Ignored && t.follower != nil {
		if err := t.follower.Plan(ctx, &p.entry, nil); err != nil {
			return nil, err
		}
	}
	if !move.Ignored {
		settling = &proposal{change: &backend.Change{Kind: backend.Move, Move: move}}
		if settling.change.Move.After, settling.change.JSON, err = t.throughJSON(move.After); err != nil {
			return nil, err
		}
		t.advance(settling, &backend.Edit{Entry: p.entry})
	}
	edit.Entry, edit.JSON, edit.Touched, edit.Upgraded = p.entry, encoded, true, true
	return settling, nil
}

func (t *transaction) upgrade(op *operation, edit *backend.Edit) error {
	settling, err := t.restate(op.Ctx, edit)
	if err != nil {
		op.verdict = err
		return nil
	}
	t.announce(op, edit, nil, nil)
	if settling == nil {
		return nil
	}
	t.record(settling, edit, &request{Input: backend.Input{Args: settling.change.JSON}}, backend.Note{Automatic: true})
	return t.accept(op.Ctx, op, edit, settling)
}
