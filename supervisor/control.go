package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/generated"
)

// Cancel moves a live task to cancelling, after which it cannot complete, and
// cancels its handler's context on whichever replica runs it. It does not wait:
// the task ends when the handler returns or reaches a [Run.Checkpoint], or else
// after [Options.Grace]. A runnable task ends at once.
//
// On a task that is cancelling or finished, Cancel succeeds and changes nothing.
// On a live one that is not cancellable it returns [ErrNotCancellable].
func (s Scope) Cancel(ctx context.Context, id string) (Task, error) {
	key, err := s.key(id)
	if err != nil {
		return Task{}, err
	}
	ctx, release := s.core.until(ctx, s.core.open)
	defer release()
	var unstarted bool
	cancelled, err := s.core.store.FireIf(ctx, key, generated.TaskEventCancel{}, func(m move) error {
		unstarted = m.Before.In(generated.TaskStateRunnable)
		return nil
	})
	if errors.Is(err, fsm.ErrGuard) || errors.Is(err, fsm.ErrIllegal) {
		return Task{}, ErrNotCancellable
	}
	if err != nil {
		return Task{}, s.core.explain(ctx, err)
	}
	if unstarted {
		// Should this fail, the cancel stands and the grace period ends it.
		if ended, _ := s.core.store.FireIf(ctx, key, generated.TaskEventAcknowledge{}, nil); ended.Machine.IsFinal() {
			cancelled = ended
		}
	}
	return snapshot(cancelled), nil
}

// Answer answers some or all of the task's open questions, by key, and returns
// the task as that leaves it. A key that is not open is skipped, as all are on a
// finished task, so it is safe to call again.
//
// The other answers are taken in one move, or none is. Each must be JSON, and
// together with those that the same [Run.Ask] has had already they must be
// within [Options.MaxPayload].
func (s Scope) Answer(ctx context.Context, id string, answers map[string]json.RawMessage) (Task, error) {
	key, err := s.key(id)
	if err != nil {
		return Task{}, err
	}
	c := s.core
	answers, err = cleanInputs("answer", answers, c.options.MaxPayload)
	if err != nil {
		return Task{}, err
	}
	ctx, release := c.until(ctx, c.open)
	defer release()
	current, err := c.store.Get(ctx, key)
	if err != nil {
		return Task{}, c.explain(ctx, err)
	}
	// Going by the questions bounds the history, however many keys were sent.
	var event generated.TaskEventAnswer
	for _, question := range slices.Sorted(maps.Keys(openQuestions(current.Machine.Data()))) {
		if value, given := answers[question]; given {
			event.Answers = append(event.Answers, generated.Answer{Key: question, Value: value})
		}
	}
	if len(event.Answers) > 0 {
		if current, err = c.store.FireIf(ctx, key, event, c.checkAnswers); err != nil {
			return Task{}, c.explain(ctx, err)
		}
	}
	return snapshot(current), nil
}

func (c *core) checkAnswers(m move) error {
	size := 0
	for _, answer := range m.After.Data().Answers {
		size += len(answer.Value)
	}
	if !m.Ignored && size > c.options.MaxPayload {
		return invalid("with those already given the answers have %d bytes, and the limit is %d", size, c.options.MaxPayload)
	}
	return nil
}

// Forget removes a finished task before its retention ends. For a live one it
// returns [ErrNotFinished].
func (s Scope) Forget(ctx context.Context, id string) error {
	key, err := s.key(id)
	if err != nil {
		return err
	}
	ctx, release := s.core.until(ctx, s.core.open)
	defer release()
	return s.core.explain(ctx, s.core.store.Delete(ctx, key))
}
