package supervisor

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/fsmkit/fsmkit/generated"
)

// Ask opens 1 to 64 questions and blocks until [Scope.Answer] has answered them
// all. Questions and answers are JSON, under keys of 1 to 128 bytes. state is
// opaque text that is shown with the questions. The task stays in_reply, and
// its status is input_required.
//
// A task can use a key only once, and 1,024 keys in all. Otherwise Ask returns
// [ErrInvalid] and changes nothing. Concurrent calls take turns.
//
// To withdraw the questions, end ctx: Ask returns the answers so far and ctx's
// error. If the task is cancelled or ends, the error matches [context.Canceled].
func (r *Run) Ask(ctx context.Context, questions map[string]json.RawMessage, state string) (map[string]json.RawMessage, error) {
	event, err := r.core.newAsk(questions, state)
	if err != nil {
		return nil, err
	}
	waiting, release := either(ctx, r.ctx)
	defer release()
	select {
	case r.asking <- struct{}{}:
		defer func() { <-r.asking }()
	case <-waiting.Done():
	}
	if r.ctx.Err() != nil {
		return nil, r.stopped()
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if _, err := r.act(event, checkKeys); err != nil {
		if errors.Is(err, ErrBackend) {
			_, _ = r.withdraw(err) // they may be open, with nobody waiting
		}
		return nil, err
	}
	return r.collect(ctx, waiting)
}

// collect waits for the answers to the open questions. waiting ends with the
// caller's ctx or the handler's.
func (r *Run) collect(ctx, waiting context.Context) (map[string]json.RawMessage, error) {
	// Once the task has left in_reply it has no questions, so this holds too.
	current, err := r.await(waiting, func(t generated.Task) bool { return allAnswered(t.Data()) })
	switch {
	case r.ctx.Err() != nil:
		return nil, r.stopped()
	case err == nil:
		return copyAnswers(current.Machine.Data()), nil
	case ctx.Err() != nil:
		return r.withdraw(ctx.Err())
	default:
		return nil, r.core.explain(ctx, err)
	}
}

func (c *core) newAsk(questions map[string]json.RawMessage, state string) (ask generated.TaskEventAsk, err error) {
	if len(questions) < 1 || len(questions) > maxQuestions {
		return ask, invalid("there are %d questions, and there must be 1 to %d", len(questions), maxQuestions)
	}
	for key := range questions {
		if err := checkText("key of a question", key, 1, maxName); err != nil {
			return ask, err
		}
	}
	if err := checkText("state", state, 0, c.options.MaxPayload); err != nil {
		return ask, err
	}
	questions, err = cleanInputs("question", questions, c.options.MaxPayload)
	return generated.TaskEventAsk{Questions: questions, InputState: state}, err
}

func checkKeys(m move) error {
	if n := len(m.After.Data().UsedKeys); n > maxKeys {
		return invalid("that makes %d questions in the task's life, and the limit is %d", n, maxKeys)
	}
	return nil
}

// withdraw closes the open questions. It returns every answer that was taken,
// and why unless the last one came just in time.
func (r *Run) withdraw(why error) (map[string]json.RawMessage, error) {
	var asked generated.TaskData
	_, err := r.insistIf(generated.TaskEventAsk{}, func(m move) error {
		// A second try must not pass over what a first one withdrew.
		if before := m.Before.Data(); len(before.Questions) > 0 {
			asked = before
		}
		return nil
	})
	switch {
	case r.ctx.Err() != nil:
		return nil, r.stopped()
	case err != nil:
		return nil, r.core.explain(r.life, err)
	case allAnswered(asked):
		return copyAnswers(asked), nil
	default:
		return copyAnswers(asked), why
	}
}

func allAnswered(data generated.TaskData) bool { return len(data.Answers) >= len(data.Questions) }

func copyAnswers(data generated.TaskData) map[string]json.RawMessage {
	answers := make(map[string]json.RawMessage, len(data.Answers))
	for _, answer := range data.Answers {
		answers[answer.Key] = copyJSON(answer.Value)
	}
	return answers
}
