package riverwork

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

type plainNotice = Notice[fsmimpl.AnyMachine, fsmimpl.AnyEvent]

// A notice is one that has been declared.
type notice struct {
	name  string
	cause tables.Cause
	// state is the one that it is for entering, and when selects among moves.
	state   uint16
	when    func(*fsmimpl.Move) bool
	handler func(context.Context, plainNotice) error
	options Options
}

func (n *notice) hasFunctions() bool {
	return n.handler != nil && (n.cause != tables.ForMoves || n.when != nil)
}

// pick returns the parts of a change that each get a job.
func (n *notice) pick(change *backend.Change) (parts []*fsmimpl.Move) {
	move := &change.Move
	switch {
	case change.Kind != backend.Creation && change.Kind != backend.Move:
	case n.cause == tables.ForCreations && change.Kind == backend.Creation,
		n.cause == tables.ForMoves && move.Event != nil && n.when(move),
		n.cause == tables.ForEntering && len(move.Steps) == 0 && slices.Contains(move.Entered, n.state):
		parts = append(parts, move)
	case n.cause == tables.ForEntering:
		for i := range move.Steps {
			if step := &move.Steps[i]; slices.Contains(step.Entered, n.state) {
				parts = append(parts, step)
			}
		}
	}
	return parts
}

// planNotice returns the jobs of one notice for a change.
func (f *follower) planNotice(ctx context.Context, n *notice, key core.Key, change *backend.Change) (jobs []*newJob, err error) {
	for _, part := range n.pick(change) {
		job := f.newJob(ctx, noticeKind, key, n.name, &n.options)
		if err := f.saveMove(&job.args, part); err != nil {
			return nil, err
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

func (f *follower) saveMove(args *jobArgs, move *fsmimpl.Move) error {
	var errs [3]error
	args.storedEvent, errs[0] = f.saveEvent(move.Event)
	args.Before, errs[1] = f.saveMachine(move.Before)
	args.After, errs[2] = f.saveMachine(move.After)
	return errors.Join(errs[:]...)
}

func (f *follower) loadMove(args *jobArgs) (move fsmimpl.Move, err error) {
	var errs [3]error
	move.Event, errs[0] = f.loadEvent(args.storedEvent)
	move.Before, errs[1] = f.loadMachine(args.Before)
	move.After, errs[2] = f.loadMachine(args.After)
	return move, errors.Join(errs[:]...)
}

// notice is an attempt at a notice.
func (a *attempt) notice(ctx context.Context) error {
	declared := a.noticeNamed(a.args.Name)
	if declared == nil {
		return errNoHandler
	}
	move, err := a.loadMove(a.args)
	if err != nil {
		return putOff(err)
	}
	gaveUp, err := a.call(ctx, func() error {
		return declared.handler(ctx, plainNotice{
			Key: store.Key(a.args.key()), Event: move.Event, Before: move.Before, After: move.After,
			IdempotencyKey: a.args.IdempotencyKey, Attempt: a.number,
		})
	})
	if gaveUp {
		a.markEnded()
		a.report(ctx, fmt.Errorf("given up at attempt %d: %w", min(a.number, a.allowed), err))
	}
	return err
}
