package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/hooks"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

// An action is what an operation does to its entry.
type action uint8

const (
	// firing fires the due timeouts and then an event, and reading fires only the timeouts.
	firing action = iota
	reading
	creating
	overriding
	deleting
	purging
	// sweeping is reading for the sweeper. It also files the entry again under its deadlines.
	sweeping
	upgrading
	// amending changes only what the follower keeps in the entry.
	amending
)

// An operation is one call that locks an entry.
type operation struct {
	batch.Call
	action action
	key    Key
	// seq, if set, is that of the only entry under the key that will do.
	seq int64
	// outer is the transaction that it is a part of, if any.
	outer *Outer
	// shares means that it may be a part of a batch, and skips that it does not wait for a lock.
	shares, skips bool

	request request
	// check is the function of a FireIf.
	check func(*fsmimpl.Move) error
	// prepare, if set, sees the entry before the event is fired. Its error is the verdict.
	prepare func(*backend.Edit) error
	// note goes to the follower, unless the operation is refused.
	note any
	// creation is set for one.
	creation *Creation

	// solo is set if the operation is a part of one.
	solo *solo
	// caller is who the hooks are run for.
	caller hooks.Caller
	// entry is as the operation leaves it, if it was found.
	entry *backend.Entry
	// verdict is why it was refused, in a transaction that may yet commit.
	verdict error
}

// foundNothing reports whether the operation's entry has gone. The verdict alone cannot tell, because a
// function of the user's may return [backend.ErrNotFound] too.
func (op *operation) foundNothing() bool {
	return op.entry == nil && errors.Is(op.verdict, backend.ErrNotFound)
}

// run is the path of an operation.
func (s *Store) run(op *operation) (*backend.Entry, error) {
	// 1. It waits for room among the hooks of its key.
	if err := s.waitForBacklog(op); err != nil {
		return nil, err
	}
	// 6. The hooks run at the end, with no lock held.
	defer s.runHooks(op)
	// 2 to 5 are in [transaction.perform] and [transaction.commit].
	if err := s.transactFor(op); err != nil {
		return nil, err
	}
	return op.entry, op.verdict
}

// waitForBacklog holds an event or a creation back while its key's hooks are far behind, so
// that a stuck hook cannot use up memory.
func (s *Store) waitForBacklog(op *operation) error {
	if err := cmp.Or(CheckKey(op.key), s.usable(op.Ctx)); err != nil {
		return err
	}
	if s.database != nil && s.reenters(op) {
		return Invalid("%v is being moved, and a function in that move's transaction cannot use it again", op.key)
	}
	if op.action != firing && op.action != creating {
		op.caller = s.hooks.Caller(op.Ctx, op.key)
		return nil
	}
	caller, hasRoom := s.hooks.WaitForBacklog(op.Ctx, op.key)
	if !hasRoom {
		return cmp.Or(s.usable(op.Ctx), sentinel.Explain(fsm.ErrBusy, fmt.Sprintf("store: %v: too many moves are waiting for their hooks", op.key)))
	}
	op.caller = caller
	return nil
}

// transactFor finds an operation its transaction: the caller's, a batch, or one of its own.
func (s *Store) transactFor(op *operation) error {
	if op.outer != nil {
		return s.whileLocked(op.Ctx, func() error { return s.transact(op.Ctx, backend.Mode{}, op.outer, op) })
	}
	for {
		if err := s.transactOnce(op); err != errShareAgain { //nolint:errorlint // it is never wrapped
			return err
		}
		op.Reset()
		op.verdict = nil
	}
}

// errShareAgain means that an operation has waited for its entry, and is to try another batch.
var errShareAgain = errors.New("store: the operation is to try another batch")

func (s *Store) transactOnce(op *operation) error {
	wasSkipped := false
	if batcher := s.batcherFor(op); batcher != nil {
		op.Work = op
		alone, err := batcher.Do(&op.Call)
		wasSkipped = alone && err == nil && errors.Is(op.verdict, errSkipped)
		if wasSkipped && op.skips {
			return nil
		}
		if !alone && !errors.Is(err, errOverCapacity) {
			return err
		}
		if err := s.usable(op.Ctx); err != nil {
			return err
		}
	}
	if s.database != nil && s.options.OneWriter == 0 && !op.skips {
		// Those who wait for one entry must not use up the connections of all the others.
		release, waited, err := s.turns.lock(op.Ctx, op.lockKey())
		if err != nil {
			return err
		}
		defer release()
		// If each caller of a busy entry went on alone, it would keep the entry locked for the next batch too.
		if wasSkipped && waited {
			return errShareAgain
		}
	}
	return s.whileLocked(op.Ctx, func() error { return s.transact(op.Ctx, backend.Mode{Skips: op.skips}, nil, op) })
}

func (s *Store) batcherFor(op *operation) *batch.Batcher {
	switch {
	case s.database == nil || !op.shares:
	case op.action != creating && s.mayShare(backend.Move):
		return &s.moves
	case op.action != creating || !s.mayShare(backend.Creation):
	case op.creation.capacity() == unlimited:
		return &s.creations
	default:
		return &s.cappedCreations
	}
	return nil
}

// lockKey stands for the lock that the operation may have to wait for. No entry has an empty id.
func (op *operation) lockKey() Key {
	if op.action == creating && op.creation.capacity() != unlimited {
		return Key{}
	}
	return op.key
}

// whileLocked repeats a transaction for as long as it gives up a wait for a lock.
func (s *Store) whileLocked(ctx context.Context, attempt func() error) error {
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		if err := attempt(); err == nil || !errors.Is(err, backend.ErrLocked) {
			return err
		}
		time.Sleep(pause/2 + rand.N(pause/2))
		if err := s.usable(ctx); err != nil {
			return err
		}
	}
}

// runBatch is the Run of each batcher.
func (s *Store) runBatch(ctx context.Context, endless bool, take func() []*batch.Call) error {
	return s.inTransaction(ctx, backend.Mode{Skips: true, Shared: true, Endless: endless}, nil, func(t *transaction) error {
		calls := take()
		ops := make([]*operation, len(calls))
		for i, call := range calls {
			ops[i] = call.Work.(*operation)
		}
		return t.perform(ops)
	})
}

// runHooks ends an operation. In another's transaction, its hooks wait for the commit.
func (s *Store) runHooks(op *operation) {
	if op.outer == nil {
		s.hooks.Run(op.Ctx, op.key, op.caller)
		return
	}
	op.outer.caller = cmp.Or(op.outer.caller, op.caller)
	op.caller = op.outer.caller
	op.outer.hooks = append(op.outer.hooks, func() { s.hooks.Run(op.Ctx, op.key, op.caller) })
}
