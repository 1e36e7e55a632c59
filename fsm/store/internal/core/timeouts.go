package core

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/timeouts"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
	"github.com/fsmkit/fsmkit/fsm/store/internal/sweep"
)

// A timeout that the spec refuses is put off, and not dropped, so that it still fires once the
// spec has been mended.
var storeTimeouts = timeouts.Rules{InARow: 100, Rest: time.Minute, Retry: time.Minute}

// A timeoutError is the verdict of an operation whose entry has a timeout that failed for a
// reason outside the spec. That timeout stays due, so no later event gets in ahead of it.
type timeoutError struct {
	key          Key
	event, state string
	cause        error
}

func (e *timeoutError) Error() string {
	return fmt.Sprintf("store: %v: timeout %s in state %s is due, and failed: %v", e.key, e.event, e.state, e.cause)
}

func (e *timeoutError) Unwrap() error { return e.cause }

// fireDue fires the entry's timeouts that are due. A refusal of the operation does not undo them.
func (t *transaction) fireDue(op *operation, edit *backend.Edit) error {
	due := &dueTimeouts{t: t, op: op, edit: edit}
	storeTimeouts.FireDue(due, new(int))
	return due.failure
}

// dueTimeouts is an entry as package timeouts sees it.
type dueTimeouts struct {
	t    *transaction
	op   *operation
	edit *backend.Edit
	// failure ends the transaction.
	failure error
}

func (d *dueTimeouts) Due() bool {
	return d.failure == nil && d.op.verdict == nil && d.edit.NextDeadline() <= d.t.now
}

// HasRoom is true, because a store asks its hooks before it begins.
func (d *dueTimeouts) HasRoom() bool { return true }

func (d *dueTimeouts) Names() (event, state string) {
	return d.edit.Clocks.Running[0].Timeout.Event, d.t.Def.StateName(d.t.Def.State(d.edit.Machine))
}

func (d *dueTimeouts) Fire() (err error) {
	tracer := d.t.Tracer.Load()
	if tracer == nil {
		return d.fire(d.op.Ctx)
	}
	timeout := Timeout{Key: d.edit.Key, Late: time.Since(d.edit.Clocks.Running[0].At)}
	timeout.Event, timeout.State = d.Names()
	ctx, end := tracer.Timeout(d.op.Ctx, timeout)
	defer func() { end(errors.Join(err, d.op.verdict)) }()
	defer fsmimpl.Rescue(&err)
	return d.fire(ctx)
}

// fire returns only the errors that come from the spec.
func (d *dueTimeouts) fire(ctx context.Context) error {
	t, edit := d.t, d.edit
	var r request
	if err := t.setEvent(&r, edit.Clocks.Running[0].Timeout.Zero); err != nil {
		return err
	}
	p := proposal{spends: true}
	if err := t.propose(&p, edit, &r); err != nil {
		return err
	}
	if p.change.Move.Ignored {
		edit.Clocks, edit.Touched = p.entry.Clocks, true
		t.announce(d.op, edit, nil, nil)
		return nil
	}
	t.record(&p, edit, &r, backend.Note{Timeout: true})
	d.failure = t.accept(ctx, d.op, edit, &p)
	if d.op.verdict != nil {
		event, state := d.Names()
		d.op.verdict = &timeoutError{edit.Key, event, state, d.op.verdict}
	}
	return nil
}

func (d *dueTimeouts) PutOff(wait time.Duration, why error) {
	clocks := scratchCopy(&d.edit.Clocks)
	clocks.Running[0].At = d.t.now.Add(wait).Time()
	d.edit.Clocks, d.edit.Touched = keepClocks(clocks, &d.edit.Clocks), true
	d.t.announce(d.op, d.edit, nil, fmt.Errorf("store: %v: %w", d.edit.Key, why))
}

// attendTo is what the sweeper calls for entries whose time has come. It passes over one that is
// locked: its holder has fired the timeouts, or else a later round will.
func (s *Store) attendTo(entries []backend.Due, shared bool) (map[int64]sweep.Outcome, error) {
	ops, all := make([]*operation, len(entries)), make([]operation, len(entries))
	for i, due := range entries {
		all[i] = operation{Call: batch.Call{Ctx: s.Life}, action: sweeping, seq: due.Seq, skips: true}
		ops[i] = &all[i]
	}
	err := s.inTransaction(s.Life, backend.Mode{Skips: true, Shared: shared, Endless: true}, nil, func(t *transaction) error {
		if err := t.perform(ops); err != nil {
			return err
		}
		return t.takeOwed(entries, ops)
	})
	outcomes := make(map[int64]sweep.Outcome, len(ops))
	for _, op := range ops {
		_, failed := errors.AsType[*timeoutError](op.verdict)
		switch {
		case errors.Is(op.verdict, errSkipped):
		case op.Alone:
			outcomes[op.seq] = sweep.Outcome{Alone: true}
		case failed:
			outcomes[op.seq] = sweep.Outcome{Failure: op.verdict}
		case op.verdict != nil && !op.foundNothing():
			outcomes[op.seq] = sweep.Outcome{Corrupt: op.verdict}
		default:
			outcomes[op.seq] = sweep.Outcome{Done: true}
		}
	}
	return outcomes, err
}
