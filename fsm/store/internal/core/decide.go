package core

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// decide does one operation's work on its locked entry, and sets its verdict. edit is nil if
// the entry was not locked. An error fails the transaction.
func (t *transaction) decide(op *operation, edit *backend.Edit, used []backend.UsedID) error {
	switch {
	case edit == nil && t.mode.Skips && (op.skips || t.options.OneWriter == 0):
		op.Alone, op.verdict = true, errSkipped // it may only be locked
		return nil
	case edit == nil || edit.Removed || edit.Expires() <= t.now: // it is gone, swept or not
		op.verdict = about(backend.ErrNotFound, op.key)
		return nil
	case edit.Machine == nil && !op.needsNoMachine(edit):
		op.verdict = t.corrupt(edit.Key, edit.Stored.Corrupt)
		return nil
	}
	var saved backend.Edit
	told := len(t.news)
	if t.mode.Shared {
		saved = *edit
	}
	err := t.act(op, edit, used)
	if err == errNeedsOwn { //nolint:errorlint // it is never wrapped
		*edit, t.news = saved, t.news[:told]
		op.Alone, op.verdict = true, nil
		return nil
	}
	if op.note != nil && op.verdict == nil {
		t.notes = append(t.notes, op.note)
	}
	op.entry = &edit.Entry
	if t.mode.Shared {
		op.entry = new(edit.Entry) // another operation may follow
	}
	return err
}

func (op *operation) needsNoMachine(edit *backend.Edit) bool {
	return op.action == overriding || op.action == purging || op.action == amending || op.action == deleting && edit.Finished != backend.Never
}

// act takes an operation through the steps that apply to it: the due timeouts, the request's
// ID and version, the move, and the record.
func (t *transaction) act(op *operation, edit *backend.Edit, used []backend.UsedID) error {
	if op.firesTimeouts() && edit.NextDeadline() <= t.now {
		if op.action != firing && !t.hooks.RoomForTimeout(edit.Key) {
			op.verdict = op.withoutTimeouts(edit)
			return nil
		}
		if err := t.fireDue(op, edit); err != nil || op.verdict != nil {
			return err
		}
	}
	if op.request.ID != "" {
		earlier := func(u backend.UsedID) bool { return u.Found && u.Seq == edit.Seq && u.ID == op.request.ID }
		if i := slices.IndexFunc(used, earlier); i >= 0 {
			op.verdict = t.repeats(&op.request, used[i].Input, edit)
			return nil
		}
		if i := slices.IndexFunc(edit.UsedIDs, earlier); i >= 0 {
			op.verdict = t.repeats(&op.request, edit.UsedIDs[i].Input, edit)
			return nil
		}
	}
	if want := op.request.Version; want != nil && *want != edit.Version {
		op.verdict = sentinel.Explain(fsm.ErrStale, fmt.Sprintf("store: the %s is at version %d, not %d", t.Def.Name, edit.Version, *want))
		return nil
	}
	switch op.action {
	case firing:
		return t.fire(op, edit)
	case overriding:
		return t.override(op, edit)
	case deleting, purging:
		return t.delete(op, edit)
	case upgrading:
		return t.upgrade(op, edit)
	case amending:
		op.verdict = op.prepare(edit)
	case sweeping:
		edit.Touched = true // a deadline that this spec lacks is then left to those that have it
	}
	return nil
}

func (op *operation) firesTimeouts() bool {
	return op.action == firing || op.action == reading || op.action == sweeping || op.action == deleting
}

// withoutTimeouts returns the verdict of an operation whose entry's timeouts have to wait.
func (op *operation) withoutTimeouts(edit *backend.Edit) error {
	switch op.action {
	case sweeping:
		return errSkipped
	case deleting:
		return about(backend.ErrNotFinal, edit.Key)
	default:
		return nil
	}
}

// fire undoes all that the operation has prepared, if its event is refused.
func (t *transaction) fire(op *operation, edit *backend.Edit) (err error) {
	if op.prepare == nil {
		return t.move(op, edit)
	}
	entry, touched := edit.Entry, edit.Touched
	op.verdict = op.prepare(edit)
	if op.verdict == nil {
		err = t.move(op, edit)
	}
	if op.verdict != nil {
		edit.Entry, edit.Touched = entry, touched
	}
	return err
}

func (t *transaction) move(op *operation, edit *backend.Edit) error {
	r := &op.request
	if t.Def.FillsTime {
		r = new(op.request) // if the operation is tried again, it gets the time of that try
	}
	var p proposal
	op.verdict = t.propose(&p, edit, r)
	if op.verdict != nil {
		return nil
	}
	// All that can fail or panic has been done, so that the check's work is not left without its move.
	if op.check != nil {
		if err := t.showCheck(op, &p.change.Move); err != nil || op.verdict != nil {
			return err
		}
		if !p.change.Move.Ignored && t.Def.Timed {
			t.now = backend.Now() // the clocks start when the check is done
			t.advance(&p, edit)
		}
	}
	if !p.change.Move.Ignored {
		t.record(&p, edit, r, backend.Note{})
		if err := t.accept(op.Ctx, op, edit, &p); err != nil || op.verdict != nil {
			return err
		}
	}
	remember(edit, r)
	return nil
}

func (t *transaction) showCheck(op *operation, move *fsmimpl.Move) (err error) {
	if err := t.tx.Hold(); err != nil {
		return err
	}
	if t.outer == nil {
		op.verdict = op.check(move)
		return nil
	}
	op.verdict, err = t.call(op.Ctx, op.key, false, func(context.Context, *sql.Tx) error { return op.check(move) })
	return err
}

// remember uses up the ID of a request that has been accepted.
func remember(edit *backend.Edit, r *request) {
	if r.ID != "" {
		edit.UsedIDs = append(edit.UsedIDs, backend.UsedID{Seq: edit.Seq, ID: r.ID, Found: true, Input: r.Input})
		edit.Touched = true
	}
}

func (t *transaction) override(op *operation, edit *backend.Edit) error {
	var p proposal
	op.verdict = t.proposeValue(&p, edit, t.Def.WithVersion(op.request.machine, edit.Version+1))
	if op.verdict != nil {
		return nil
	}
	p.change.Kind = backend.Override
	t.record(&p, edit, &request{Input: backend.Input{Args: p.change.JSON}, FireOptions: op.request.FireOptions}, backend.Note{Override: true})
	err := t.accept(op.Ctx, op, edit, &p)
	if err == nil && op.verdict == nil {
		remember(edit, &op.request)
	}
	return err
}

func (t *transaction) delete(op *operation, edit *backend.Edit) error {
	if op.action == deleting && edit.Finished == backend.Never {
		op.verdict = about(backend.ErrNotFinal, op.key)
		return nil
	}
	if err := t.acceptRemoval(op, edit); err != nil || op.verdict != nil {
		return err
	}
	return t.tx.Remove([]int64{edit.Seq})
}

// acceptRemoval is accept for the end of an entry.
func (t *transaction) acceptRemoval(op *operation, edit *backend.Edit) error {
	p := proposal{entry: edit.Entry, change: &backend.Change{Kind: backend.Removal, Purged: op.action == purging}}
	p.change.Move.Before = edit.Machine
	p.change.Record = backend.Record{Version: edit.Version + 1, At: max(t.now, edit.Updated)}
	p.change.Ended = endedJobs(edit.Visits, nil)
	return t.accept(cmp.Or(op.Ctx, t.ctx), op, edit, &p)
}

// accept makes a proposed change a part of the edit, unless a function refuses it.
func (t *transaction) accept(ctx context.Context, op *operation, edit *backend.Edit, p *proposal) error {
	p.noteParent()
	if t.follower != nil || len(t.before) > 0 {
		if err := t.approve(ctx, op, edit, p); err != nil || op.verdict != nil {
			return err
		}
	}
	t.apply(op, edit, p)
	return nil
}

func (t *transaction) apply(op *operation, edit *backend.Edit, p *proposal) {
	edit.Entry, edit.JSON, edit.Touched = p.entry, p.change.JSON, true
	edit.Removed = p.change.Kind == backend.Removal
	edit.Changes = append(edit.Changes, p.change)
	edit.TrimTo = max(edit.TrimTo, p.trimTo)
	t.announce(op, edit, p.change, nil)
}
