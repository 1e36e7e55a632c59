package store

import (
	"context"

	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// A journal is a history in its encoded form, which shares nothing with a
// caller. Moves are only ever appended, so a copy can be read without a lock.
type journal struct {
	initial []byte
	moves   []journalMove
}

type journalMove struct {
	event, args string
	at          engine.Micros
}

// History implements [Store], if [MemoryOptions.History] is set.
func (s *Memory[M, S, E]) History(ctx context.Context, key Key) (History[M, E], error) {
	history, _, err := s.past(ctx, key)
	return history, err
}

// Verify implements [Store], if [MemoryOptions.History] is set.
func (s *Memory[M, S, E]) Verify(ctx context.Context, key Key) error {
	history, stored, err := s.past(ctx, key)
	if err != nil {
		return err
	}
	if err := s.engine.Verify(history.Initial, history.Events(), stored); err != nil {
		return &CorruptError{key, err.Error()}
	}
	return nil
}

// past returns an entry's history and the value that it led to.
func (s *Memory[M, S, E]) past(ctx context.Context, key Key) (history History[M, E], stored M, err error) {
	if !s.engine.Encoded {
		return history, stored, ErrNoHistory
	}
	var kept journal
	err = s.read(ctx, key, func(e *slot[M, S]) { kept, stored, history.Created = *e.history, e.machine, e.created.Time() })
	if err != nil {
		return history, stored, err
	}
	if history.Initial, err = s.engine.Decode(kept.initial); err != nil {
		return History[M, E]{}, stored, &CorruptError{key, err.Error()}
	}
	version := history.Initial.Version()
	for _, move := range kept.moves {
		event, err := s.engine.ParseEvent(move.event, []byte(move.args))
		if err != nil {
			return History[M, E]{}, stored, &CorruptError{key, err.Error()}
		}
		version++
		history.Records = append(history.Records, Record[E]{version, event, move.at.Time()})
	}
	return history, stored, nil
}
