package store

import (
	"context"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// Fire implements [Store].
func (s *Memory[M, S, E]) Fire(ctx context.Context, key Key, e E) (entry Entry[M, S], err error) {
	err = s.fire(&operation{ctx: ctx, key: key}, e, FireOptions{}, nil, &entry)
	return entry, err
}

// FireWith implements [Store]. An ID needs [MemoryOptions.History].
func (s *Memory[M, S, E]) FireWith(ctx context.Context, key Key, e E, options FireOptions) (entry Entry[M, S], err error) {
	err = s.fire(&operation{ctx: ctx, key: key}, e, options, nil, &entry)
	return entry, err
}

// FireIf implements [Store]. Other entries can be used while check runs.
func (s *Memory[M, S, E]) FireIf(ctx context.Context, key Key, e E, check func(fsm.Move[M, S, E]) error) (entry Entry[M, S], err error) {
	err = s.fire(&operation{ctx: ctx, key: key}, e, FireOptions{}, check, &entry)
	return entry, err
}

func (s *Memory[M, S, E]) fire(op *operation, e E, options FireOptions, check func(fsm.Move[M, S, E]) error, result *Entry[M, S]) error {
	var r engine.Request[E]
	if err := s.engine.Request(&r, e, engine.FireOptions(options)); err != nil {
		return err
	}
	if err := s.admit(op); err != nil {
		return err
	}
	defer s.unlock(op)
	target, err := s.claim(op)
	if err != nil {
		return err
	}
	s.fireDue(op, target)
	repeated, err := s.repeated(target, &r)
	if err == nil && !repeated {
		var show func(fsm.Move[M, S, E]) error
		if check != nil {
			show = func(move fsm.Move[M, S, E]) error { return s.show(target, move, check) }
		}
		var change engine.Change[M, S, E]
		if err = s.engine.Fire(&change, &target.Entry, &r, op.now, show); err == nil {
			target.history.remember(r.ID, r.Input)
			s.write(op, target, &change)
		}
	}
	*result = target.entry()
	return err
}

// Override implements [Store].
func (s *Memory[M, S, E]) Override(ctx context.Context, key Key, m M, options FireOptions) (Entry[M, S], error) {
	var r engine.Request[E]
	m, err := s.engine.OverrideRequest(&r, m, engine.FireOptions(options))
	if err != nil {
		return Entry[M, S]{}, err
	}
	op := &operation{ctx: ctx, key: key}
	if err := s.lock(op); err != nil {
		return Entry[M, S]{}, err
	}
	defer s.unlock(op)
	target, err := s.claim(op)
	if err != nil {
		return Entry[M, S]{}, err
	}
	repeated, err := s.repeated(target, &r)
	if err == nil && !repeated {
		var change engine.Change[M, S, E]
		if err = s.engine.Override(&change, &target.Entry, target.Machine.Version(), m, &r, op.now); err == nil {
			target.history.remember(r.ID, r.Input)
			s.write(op, target, &change)
		}
	}
	return target.entry(), err
}

// current returns the slot of the operation's key. It fires the timeouts that are
// due, unless a move is being checked or their hooks have no room.
func (s *Memory[M, S, E]) current(op *operation) (*slot[M, S], error) {
	e := s.find(op.key, op.now)
	if e == nil {
		return nil, about(ErrNotFound, op.key)
	}
	if e.checking == nil && engine.Next(e.Deadlines) <= op.now && s.hooks.RoomForTimeout(op.key) {
		s.fireDue(op, e)
	}
	return e, nil
}

// claim returns the slot of the operation's key once no move is being checked.
func (s *Memory[M, S, E]) claim(op *operation) (*slot[M, S], error) {
	for {
		e := s.find(op.key, op.now)
		if e == nil {
			return nil, about(ErrNotFound, op.key)
		}
		checked := e.checking
		if checked == nil {
			return e, nil
		}
		s.mu.Unlock()
		select {
		case <-checked:
		case <-op.ctx.Done():
		case <-s.life.Done():
		}
		s.mu.Lock()
		if err := s.hooks.Usable(op.ctx); err != nil {
			return nil, err
		}
		op.now = engine.Now()
	}
}

// show runs check with only its own slot locked.
func (s *Memory[M, S, E]) show(e *slot[M, S], move fsm.Move[M, S, E], check func(fsm.Move[M, S, E]) error) error {
	e.checking = make(chan struct{})
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		close(e.checking)
		e.checking = nil
		if !e.Machine.IsFinal() {
			s.schedule(e) // the timer may have passed over it
		}
	}()
	return check(move)
}

func (s *Memory[M, S, E]) fireDue(op *operation, e *slot[M, S]) {
	if engine.Next(e.Deadlines) > op.now {
		return
	}
	changes := s.engine.FireDue(op.ctx, engine.Key(op.key), e.Entry, op.now, nil)
	for i := range changes {
		s.write(op, e, &changes[i])
	}
}

// write commits a change to its slot.
func (s *Memory[M, S, E]) write(op *operation, e *slot[M, S], c *engine.Change[M, S, E]) {
	if c.Move.Ignored && c.Cause == engine.Fired {
		return
	}
	reindex := !c.Move.Ignored && (s.engine.Regions || s.engine.Indexed || e.Machine.State() != c.Move.After.State())
	if reindex && c.Cause != engine.Created {
		s.index(e, false)
	}
	if c.Cause == engine.Overridden {
		s.unschedule(e)
	}
	if c.Apply(&e.Entry); reindex {
		s.index(e, true)
	}
	s.schedule(e)
	if !c.Move.Ignored {
		e.history.add(c.Record, c.TrimTo)
		s.waiters.Publish(op.key, func() notice[M, S] { return notice[M, S]{entry: e.entry()} })
	}
	s.hooks.Push(op.ctx, op.key, op.caller, c, false)
}
