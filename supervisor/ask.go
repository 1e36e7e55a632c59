package supervisor

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/fsmkit/fsmkit/fsm"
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
//
// Ask rides out a failure of the store that is shorter than the task's lease.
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
	if r.ctx.Err() != nil || r.over() {
		return nil, r.stopped()
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	offered, err := r.open(waiting, event)
	switch {
	case err == nil:
		return r.collect(ctx, waiting, event)
	case r.ctx.Err() != nil || errors.Is(err, fsm.ErrIllegal):
		return nil, r.stopped()
	case ctx.Err() != nil && mayPass(err):
		err = ctx.Err()
	default:
		err = r.explain(r.life, err)
	}
	if offered {
		return r.withdraw(event, err) // they may be open, with nobody waiting
	}
	return nil, err
}

// open insists on opening the questions. offered means that some try came as
// far as a commit, which may have been made whatever the store then said.
func (r *Run) open(ctx context.Context, ask generated.TaskEventAsk) (offered bool, err error) {
	_, err = r.insistIf(ctx, ask, func(m move) error {
		if n := len(m.After.Data().UsedKeys); n > maxKeys {
			return invalid("that makes %d questions in the task's life, and the limit is %d", n, maxKeys)
		}
		offered = true
		return nil
	})
	// The keys were new then, and nobody else asks: an earlier try used them.
	if offered && errors.Is(err, fsm.ErrGuard) {
		return true, nil
	}
	return offered, err
}

// collect waits for the answers to the open questions. waiting ends with the
// caller's ctx or the handler's.
func (r *Run) collect(ctx, waiting context.Context, ask generated.TaskEventAsk) (map[string]json.RawMessage, error) {
	// Once the task has left in_reply it has no questions, so this holds too.
	current, err := r.await(waiting, func(t machine) bool { return allAnswered(t.Data()) })
	switch {
	case r.ctx.Err() != nil:
		return nil, r.stopped()
	case err == nil:
		return copyAnswers(current.Machine.Data()), nil
	case ctx.Err() != nil:
		return r.withdraw(ask, ctx.Err())
	default:
		return nil, r.explain(ctx, err)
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

// withdraw closes the questions of ask. It returns every answer that was taken,
// and why unless the last one came just in time.
func (r *Run) withdraw(ask generated.TaskEventAsk, why error) (map[string]json.RawMessage, error) {
	answers := map[string]json.RawMessage{}
	_, err := r.insistIf(r.life, generated.TaskEventAsk{}, func(m move) error {
		// A second try finds none left, and if ask was never stored they are
		// those of the one before.
		for key, answer := range copyAnswers(m.Before.Data()) {
			if _, asked := ask.Questions[key]; asked {
				answers[key] = answer
			}
		}
		return nil
	})
	switch {
	case r.ctx.Err() != nil:
		return nil, r.stopped()
	case err != nil:
		return nil, r.explain(r.life, err)
	case len(answers) == len(ask.Questions):
		return answers, nil
	default:
		return answers, why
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
