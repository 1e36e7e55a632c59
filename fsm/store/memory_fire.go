package store

import (
	"context"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// Fire implements [Store].
func (s *Memory[M, S, E]) Fire(ctx context.Context, key Key, e E) (Entry[M, S], error) {
	return s.FireIf(ctx, key, e, nil)
}

// FireIf implements [Store]. Other entries can be used while check runs.
func (s *Memory[M, S, E]) FireIf(ctx context.Context, key Key, e E, check func(fsm.Move[M, S, E]) error) (Entry[M, S], error) {
	in, err := s.engine.Input(e)
	if err != nil {
		return Entry[M, S]{}, err
	}
	if err := s.hooks.Admit(ctx, key); err != nil {
		return Entry[M, S]{}, err
	}
	if err := s.lock(ctx, key); err != nil {
		return Entry[M, S]{}, err
	}
	after := aftermath{key: key}
	defer s.unlock(&after)
	target, err := s.claim(ctx, &after)
	if err != nil {
		return Entry[M, S]{}, err
	}
	step, err := s.engine.Prepare(target.machine, in)
	if err == nil && check != nil {
		err = s.show(target, step.Move, check)
	}
	if err == nil && !step.Move.Ignored {
		now := engine.Now()
		s.engine.Schedule(&step, target.deadlines, now)
		s.commit(ctx, target, &step, now, &after)
	}
	return target.entry(), err
}

// current returns the slot of the operation's key, with its due timeouts
// fired unless a move is being checked.
func (s *Memory[M, S, E]) current(ctx context.Context, after *aftermath) (*slot[M, S], error) {
	now := engine.Now()
	e := s.find(after.key, now)
	if e == nil {
		return nil, about(ErrNotFound, after.key)
	}
	if e.checking == nil && engine.Next(e.deadlines) <= now {
		s.settle(ctx, e, now, after)
	}
	return e, nil
}

// claim is current, but waits for any check to end.
func (s *Memory[M, S, E]) claim(ctx context.Context, after *aftermath) (*slot[M, S], error) {
	for {
		e, err := s.current(ctx, after)
		if err != nil || e.checking == nil {
			return e, err
		}
		checked := e.checking
		s.mu.Unlock()
		select {
		case <-checked:
		case <-ctx.Done():
		case <-s.life.Done():
		}
		s.mu.Lock()
		if err := s.usable(ctx); err != nil {
			return nil, err
		}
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
		if !e.machine.IsFinal() {
			s.schedule(e) // the timer may have passed over it
		}
	}()
	return check(move)
}

func (s *Memory[M, S, E]) settle(ctx context.Context, e *slot[M, S], now engine.Micros, after *aftermath) {
	settled := s.engine.Settle(e.machine, e.deadlines, now)
	after.problems = append(after.problems, settled.Problems...)
	for i := range settled.Steps {
		s.commit(ctx, e, &settled.Steps[i], now, after)
	}
	if !e.machine.IsFinal() {
		e.deadlines = settled.Deadlines
		s.schedule(e)
	}
}

func (s *Memory[M, S, E]) commit(ctx context.Context, e *slot[M, S], step *engine.Step[M, S, E], now engine.Micros, after *aftermath) {
	e.updated = max(e.updated, now)
	e.deadlines = step.Deadlines
	s.replace(e, step.Move.After)
	if e.history != nil {
		e.history.moves = append(e.history.moves, journalMove{step.Input.Name, string(step.Input.Args), e.updated})
	}
	s.waiters.Publish(after.key, func() notice[M, S] { return notice[M, S]{entry: e.entry()} })
	if ticket := s.hooks.Reserve(ctx, after.key, step.Move); ticket != nil {
		s.hooks.Decide(ticket, true)
		after.hooked = true
	}
}
