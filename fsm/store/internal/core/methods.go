package core

import (
	"cmp"
	"context"
	"errors"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

// A Firing is the arguments of the methods that fire an event.
type Firing struct {
	Target  Target
	Event   fsmimpl.AnyEvent
	Options FireOptions
	// Check is the function of a FireIf. QuickCheck means that it may run in a batch.
	Check      func(*fsmimpl.Move) error
	QuickCheck bool
	// Prepare and Note are for the follower, and are as in [Store.Amend]. Prepare comes after the due
	// timeouts, and what it does is undone if the event is refused.
	Prepare func(*backend.Edit) error
	Note    any

	result backend.Entry
}

// Fire is store.Store's Fire, FireWith and FireIf. Here and below, outer is nil unless the
// call is a part of that transaction. The entry comes with a refusal too, if it was found.
func (s *Store) Fire(ctx context.Context, outer *Outer, f *Firing) (*backend.Entry, error) {
	var op *operation
	if s.database == nil {
		spare := solos.Get().(*solo)
		defer func() {
			*spare = solo{}
			solos.Put(spare)
		}()
		op, spare.op.solo = &spare.op, spare
	} else {
		op = new(operation)
	}
	op.Ctx, op.action, op.key, op.seq, op.outer = ctx, firing, f.Target.Key, f.Target.Seq, outer
	op.shares, op.check, op.prepare, op.note = f.Check == nil || f.QuickCheck, f.Check, f.Prepare, f.Note
	if err := cmp.Or(s.setOptions(&op.request, f.Options), s.setEvent(&op.request, f.Event)); err != nil {
		return nil, err
	}
	entry, err := s.run(op)
	if entry == nil {
		return nil, err
	}
	f.result = *entry
	return &f.result, err
}

// Override is store.Store's.
func (s *Store) Override(ctx context.Context, outer *Outer, key Key, m fsmimpl.AnyMachine, options FireOptions) (*backend.Entry, error) {
	if options.Actor == "" || options.Reason == "" {
		return nil, Invalid("an override needs an Actor and a Reason")
	}
	op := &operation{Call: batch.Call{Ctx: ctx}, action: overriding, key: key, outer: outer}
	if err := cmp.Or(s.setOptions(&op.request, options), s.setMachine(&op.request, s.Def.WithVersion(m, 0))); err != nil {
		return nil, err
	}
	return s.run(op)
}

// Delete is store.Store's Delete or, with evenLive, its Purge.
func (s *Store) Delete(ctx context.Context, outer *Outer, key Key, evenLive bool) error {
	op := &operation{Call: batch.Call{Ctx: ctx}, action: deleting, key: key, outer: outer}
	if evenLive {
		op.action = purging
	}
	_, err := s.run(op)
	return err
}

// Get is store.Store's. Outside a transaction, it takes no lock unless a timeout is due.
func (s *Store) Get(ctx context.Context, outer *Outer, target Target) (*backend.Entry, error) {
	if outer == nil {
		entry, err := s.read(ctx, target)
		if err != nil || entry.NextDeadline() > backend.Now() || !s.hooks.RoomForTimeout(target.Key) {
			return entry, err
		}
	}
	op := &operation{Call: batch.Call{Ctx: ctx}, action: reading, key: target.Key, seq: target.Seq, outer: outer, shares: true}
	entry, err := s.run(op)
	if _, failed := errors.AsType[*timeoutError](err); failed {
		return entry, nil // the sweeper reports it
	}
	if err != nil {
		return nil, err
	}
	return entry, nil
}

// read returns an entry as it has been committed.
func (s *Store) read(ctx context.Context, target Target) (*backend.Entry, error) {
	if err := cmp.Or(CheckKey(target.Key), s.usable(ctx)); err != nil {
		return nil, err
	}
	entry, err := s.backend.Get(ctx, target.Key)
	switch {
	case err != nil:
		return nil, cmp.Or(s.usable(ctx), err)
	case entry == nil || target.Seq != 0 && entry.Seq != target.Seq || entry.Finished != backend.Never && entry.Expires() <= backend.Now():
		return nil, about(backend.ErrNotFound, target.Key)
	case entry.Machine == nil:
		tellCorrupt(ctx, entry)
		return nil, s.corrupt(entry.Key, entry.Stored.Corrupt)
	}
	return entry, nil
}
