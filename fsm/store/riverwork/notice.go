package riverwork

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
)

// A Notice tells a handler of one move or creation, as it was then. The entry may
// since have moved on, or gone. Notices come in no particular order.
type Notice[M any, E fsm.Event] struct {
	Key store.Key
	// Event is nil for a creation, and Before is then zero.
	Event         E
	Before, After M
	// IdempotencyKey is the same on every attempt, and no other job has it.
	IdempotencyKey string
	// Attempt counts from 1.
	Attempt int
}

type notice[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	name string
	// pick returns the parts of a move or creation that each get a job.
	pick    func(move fsm.Move[M, S, E], created bool) []fsm.Move[M, S, E]
	handler func(context.Context, Notice[M, E]) error
	options Options
}

// OnEnter declares a notice for each time that a machine enters state or is created
// in it. If a move has several steps, the notice is of the step that enters state.
//
// Waiting jobs find their handler by name, which must be unique in the store. The
// handler may run more than once. If it fails or panics it is tried again, and after
// the last attempt the store's OnError is told.
func (j *Jobs[M, S, E]) OnEnter(state S, name string, handler func(context.Context, Notice[M, E]) error, options Options) {
	j.checkState(state)
	j.addNotice(name, handler, options, true, func(move fsm.Move[M, S, E], _ bool) []fsm.Move[M, S, E] {
		steps := slices.Clone(move.Steps)
		if len(steps) == 0 {
			steps = append(steps, move)
		}
		return slices.DeleteFunc(steps, func(step fsm.Move[M, S, E]) bool { return !slices.Contains(step.Entered, state) })
	})
}

// OnMove is [Jobs.OnEnter] for each whole move of which when is true. when runs in the
// move's transaction, and is not shown an ignored move.
func (j *Jobs[M, S, E]) OnMove(when func(fsm.Move[M, S, E]) bool, name string, handler func(context.Context, Notice[M, E]) error, options Options) {
	j.addNotice(name, handler, options, when != nil, func(move fsm.Move[M, S, E], created bool) []fsm.Move[M, S, E] {
		if created || !when(move) {
			return nil
		}
		return []fsm.Move[M, S, E]{move}
	})
}

// OnCreate is [Jobs.OnEnter] for each creation.
func (j *Jobs[M, S, E]) OnCreate(name string, handler func(context.Context, Notice[M, E]) error, options Options) {
	j.addNotice(name, handler, options, true, func(move fsm.Move[M, S, E], created bool) []fsm.Move[M, S, E] {
		if !created {
			return nil
		}
		return []fsm.Move[M, S, E]{move}
	})
}

func (j *Jobs[M, S, E]) addNotice(name string, handler func(context.Context, Notice[M, E]) error, options Options, canPick bool, pick func(fsm.Move[M, S, E], bool) []fsm.Move[M, S, E]) {
	options = j.declare(fmt.Sprintf("the notice %q", name), options, canPick && handler != nil, j.noticeNamed(name) != nil)
	if name == "" {
		j.mistake("a notice has no name")
	}
	j.notices = append(j.notices, notice[M, S, E]{name: name, pick: pick, handler: handler, options: options})
}

func (j *Jobs[M, S, E]) noticeNamed(name string) *notice[M, S, E] {
	if i := slices.IndexFunc(j.notices, func(n notice[M, S, E]) bool { return n.name == name }); i >= 0 {
		return &j.notices[i]
	}
	return nil
}

// noticesOf returns the jobs for the notices of a move.
func (j *Jobs[M, S, E]) noticesOf(ctx context.Context, key store.Key, move fsm.Move[M, S, E], created bool) (jobs []river.InsertManyParams, _ error) {
	for _, n := range j.notices {
		for _, part := range n.pick(move, created) {
			event, badEvent := j.saveEvent(part.Event)
			before, badBefore := saveMachine(part.Before)
			after, badAfter := saveMachine(part.After)
			if err := errors.Join(badEvent, badBefore, badAfter); err != nil {
				return nil, err
			}
			jobs = append(jobs, river.InsertManyParams{
				Args:       noticeArgs{header: j.newHeader(ctx, key, n.name, n.options), storedEvent: event, Before: before, After: after},
				InsertOpts: &river.InsertOpts{Queue: n.options.Queue, MaxAttempts: n.options.Attempts},
			})
		}
	}
	return jobs, nil
}

func (j *Jobs[M, S, E]) runNotice(ctx context.Context, job *river.Job[noticeArgs]) error {
	a := &attempt{row: job.JobRow, header: &job.Args.header, kind: "notice", link: j.link, onError: j.sql.Report}
	return a.run(ctx, func(ctx context.Context) error {
		declared := j.noticeNamed(job.Args.Name)
		if declared == nil {
			return errNoHandler
		}
		n := Notice[M, E]{Key: job.Args.key(), IdempotencyKey: job.Args.IdempotencyKey, Attempt: job.Attempt}
		var err error
		n.Event, err = j.loadEvent(job.Args.storedEvent)
		if err := errors.Join(err, loadMachine(job.Args.Before, &n.Before), loadMachine(job.Args.After, &n.After)); err != nil {
			return putOff(err)
		}
		gaveUp, err := a.call(ctx, job.MaxAttempts, func() error { return declared.handler(ctx, n) })
		if gaveUp {
			a.report(ctx, fmt.Errorf("given up at attempt %d: %w", job.Attempt, err))
		}
		return err
	})
}

// saveMachine returns nothing for a zero machine.
func saveMachine[M fsm.Machine[S], S fsm.State](m M) (string, error) {
	if m.State() == 0 {
		return "", nil
	}
	// Not json.Marshal, which would rewrite the bytes of a json.RawMessage within it.
	encoded, err := any(m).(json.Marshaler).MarshalJSON()
	return string(encoded), err
}

func loadMachine[M any](encoded string, m *M) error {
	if encoded == "" {
		return nil
	}
	return json.Unmarshal([]byte(encoded), m)
}
