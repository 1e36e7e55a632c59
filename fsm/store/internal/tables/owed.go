package tables

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

// A process that lacks a job which another has declared leaves its changes in the table of what is
// waiting, under the job's name, for a process that has it.

// owedFor returns the jobs that this process lacks and that a change may need. Without a change, it
// returns those that a visit has never had, if the edit is an upgrade.
func (t *Tables) owedFor(edit *backend.Edit, c *backend.Change, shared *settings) (owed []Job) {
	own := t.jobs.Load()
	for _, job := range shared.Jobs {
		if own.names[jobNumber(job.Name)] == "" && t.needs(job, edit, c) {
			owed = append(owed, job)
		}
	}
	return owed
}

func (t *Tables) needs(job Job, edit *backend.Edit, c *backend.Change) bool {
	isNamed := func(s uint16) bool { return slices.Contains(t.names.of[s], job.State) }
	if c == nil {
		return edit.Upgraded && slices.ContainsFunc(edit.Visits, func(v backend.Visit) bool { return isNamed(v.State) && job.isMissingFrom(v) })
	}
	switch job.For {
	case ForCreations:
		return c.Kind == backend.Creation
	case ForMoves:
		return c.Kind == backend.Move
	case ForPurges:
		return c.Purged
	case ForEnds:
		return c.EndsChild
	}
	// A state that this spec lacks may be a parent of those that it has.
	return len(t.names.states[job.State]) == 0 || slices.ContainsFunc(c.Move.Entered, isNamed) ||
		job.For == ForChildren && slices.ContainsFunc(c.Ended, func(v backend.Visit) bool { return isNamed(v.State) })
}

// An owedChange is the column change in the table of what is waiting.
type owedChange struct {
	Namespace string       `json:"namespace,omitzero"`
	ID        string       `json:"id"`
	Kind      backend.Kind `json:"kind,omitzero"`
	Version   uint64       `json:"version,omitzero"`
	Purged    bool         `json:"purged,omitzero"`
	// The machines and the event's arguments are JSON inside strings.
	Before    string          `json:"before,omitzero"`
	After     string          `json:"after,omitzero"`
	Event     string          `json:"event,omitzero"`
	Args      string          `json:"args,omitzero"`
	Exited    []string        `json:"exited,omitzero"`
	Entered   []string        `json:"entered,omitzero"`
	Ended     []storedVisit   `json:"ended,omitzero"`
	ParentID  string          `json:"parent_id,omitzero"`
	Parent    *backend.Parent `json:"parent,omitzero"`
	EndsChild bool            `json:"ends_child,omitzero"`
	// Unknown has the visits to states that the writer's spec lacked, which the change may have ended.
	Unknown []storedVisit `json:"unknown,omitzero"`
}

func (t *Tables) addOwed(w *writes, edit *backend.Edit, shared *settings) error {
	if len(shared.Jobs) == 0 {
		return nil
	}
	for _, c := range append(slices.Clip(edit.Changes), nil) {
		jobs := t.owedFor(edit, c, shared)
		if len(jobs) == 0 {
			continue
		}
		r := owedRow{seq: edit.Seq, owedChange: owedChange{Namespace: edit.Key.Namespace, ID: edit.Key.ID}}
		if c != nil {
			r.Unknown = rowOf(&edit.Entry).unknown.visits
			if err := t.encodeChange(&r.owedChange, c); err != nil {
				return err
			}
		}
		for _, job := range jobs {
			r.name = job.Name
			w.insertWaiting = append(w.insertWaiting, r.values(backend.Now()))
		}
	}
	return nil
}

func (t *Tables) encodeChange(stored *owedChange, c *backend.Change) (err error) {
	stored.Kind, stored.Version, stored.Purged, stored.After = c.Kind, c.Record.Version, c.Purged, c.JSON
	stored.Exited, stored.Entered, stored.Ended = t.Def.Names(c.Move.Exited), t.Def.Names(c.Move.Entered), t.encodeVisits(c.Ended)
	if c.Record.Name != "" {
		stored.Event, stored.Args = c.Record.Name, c.Record.Args
	}
	if c.Parent != nil {
		stored.ParentID, stored.Parent, stored.EndsChild = c.Parent.ID, c.Parent, c.EndsChild
	}
	if c.Move.Before != nil && (!c.Purged || c.EndsChild) {
		stored.Before, err = t.Def.Encode(c.Move.Before)
	}
	return err
}

// An owedRow is one that has been taken from the table of what is waiting.
type owedRow struct {
	seq int64
	// name is today's for its job.
	name string
	owedChange
}

func (x *tx) takeOwedRows(seqs []int64) (rows []owedRow, err error) {
	own := x.jobs.Load()
	x.wrote = true
	err = x.query("takeOwed", func(scan func(...any) error) error {
		var r owedRow
		var number int64
		var text []byte
		if err := scan(&r.seq, &number, &text); err != nil {
			return err
		}
		r.name = own.names[number]
		err := json.Unmarshal(text, &r.owedChange)
		rows = append(rows, r)
		return err
	}, x.numberList(seqs), own.owed)
	return rows, err
}

// values returns those of insertWaiting, for a row that is to be taken at a moment.
func (r *owedRow) values(at backend.Micros) []any {
	version := int64(r.Version)
	if r.Kind == "" {
		version = -1
	}
	return []any{r.seq, jobNumber(r.name), version, int64(at), jsonText(r.owedChange)}
}

// unreadableRest is how long a change that this spec cannot read is left, for a process with another spec.
const unreadableRest = time.Minute

func (x *tx) TakeOwed(seqs []int64) (all []backend.Owed, err error) {
	rows, err := x.takeOwedRows(seqs)
	if err != nil {
		return nil, err
	}
	var left [][]any
	for _, r := range rows {
		owed := backend.Owed{Name: r.name, Key: backend.Key{Namespace: r.Namespace, ID: r.ID}, Seq: r.seq}
		if r.Kind != "" {
			owed.Change, owed.Unreadable = x.decodeChange(&r.owedChange)
		}
		if owed.Unreadable != nil {
			left = append(left, r.values(backend.Now().Add(unreadableRest)))
		}
		all = append(all, owed)
	}
	return all, x.forRows(nil, Rows{"insertWaiting", left})
}

// UpgradeOwed rewrites all that is owed for this process's jobs as today's spec has it. A change loses its
// event if the spec has.
func (t *Tables) UpgradeOwed(ctx context.Context) error {
	for last := int64(0); ; {
		seqs, err := t.outside(ctx).numbers("listOwed", last, batch.MaxSize)
		if err != nil || len(seqs) == 0 {
			return err
		}
		last = seqs[len(seqs)-1]
		err = t.transact(ctx, backend.Mode{Endless: true}, func(x *tx) error {
			rows, err := x.takeOwedRows(seqs)
			if err != nil {
				return err
			}
			values := make([][]any, len(rows))
			for i, r := range rows {
				r.owedChange = t.upgradeChange(r.owedChange)
				values[i] = r.values(backend.Now())
			}
			return x.forRows(nil, Rows{"insertWaiting", values})
		})
		if err != nil {
			return err
		}
	}
}

// upgradeChange leaves alone what does not load, as an upgrade does an entry.
func (t *Tables) upgradeChange(stored owedChange) owedChange {
	if _, known := t.Def.Event(stored.Event); !known {
		stored.Event, stored.Args = "", ""
	}
	c, err := t.decodeChange(&stored)
	if err == nil && c.Move.After != nil {
		c.JSON, err = t.Def.Encode(c.Move.After)
	}
	if err == nil && c.Move.Event != nil {
		var args []byte
		c.Record.Name, args, err = t.Def.MarshalEvent(c.Move.Event)
		c.Record.Args = string(args)
	}
	today := owedChange{Namespace: stored.Namespace, ID: stored.ID}
	if err != nil || t.encodeChange(&today, c) != nil {
		return stored
	}
	return today
}

func (t *Tables) decodeChange(stored *owedChange) (c *backend.Change, err error) {
	c = &backend.Change{Kind: stored.Kind, JSON: stored.After, Purged: stored.Purged, Parent: stored.Parent, EndsChild: stored.EndsChild}
	c.Record = backend.Record{Version: stored.Version, Input: backend.Input{Name: stored.Event, Args: stored.Args}}
	if c.Parent != nil {
		c.Parent.ID = stored.ParentID
	}
	move := &c.Move
	if stored.Before != "" {
		move.Before, err = t.Def.Decode(stored.Before)
	}
	if stored.After != "" && err == nil {
		move.After, err = t.Def.Decode(stored.After)
	}
	if stored.Event != "" && err == nil {
		move.Event, err = t.Def.DecodeEvent(stored.Event, stored.Args)
	}
	if err != nil {
		return nil, err
	}
	for i, v := range slices.Concat(stored.Ended, stored.Unknown) {
		state, known, _ := t.stateOf(move.Before, v.State)
		lasts := i >= len(stored.Ended) && move.After != nil && t.Def.IsIn(move.After, state)
		if known && !lasts && v.Jobs != nil {
			c.Ended = append(c.Ended, backend.Visit{State: state, Since: v.Since, Version: v.Version, Jobs: v.Jobs})
		}
	}
	if move.Event == nil || !t.replay(move) {
		t.restorePath(move, stored)
	}
	return c, nil
}

// replay gives a move its steps, if this spec makes the same move.
func (t *Tables) replay(move *fsmimpl.Move) (same bool) {
	defer fsmimpl.Rescue(new(error))
	var replayed fsmimpl.Move
	if t.Def.Apply(&replayed, move.Before, move.Event) != nil || replayed.Ignored {
		return false
	}
	got, _ := t.Def.Encode(replayed.After)
	if want, _ := t.Def.Encode(move.After); got != want {
		return false
	}
	replayed.After = move.After
	*move = replayed
	return true
}

// restorePath has a move leave and enter the states that it did, and those that this spec has added around them.
func (t *Tables) restorePath(move *fsmimpl.Move, stored *owedChange) {
	crossed := func(m, other fsmimpl.AnyMachine, names []string) []uint16 {
		states := slices.DeleteFunc(t.Def.AppendStates(nil, m), func(s uint16) bool { return other != nil && t.Def.IsIn(other, s) })
		for _, name := range names {
			if state, known, _ := t.stateOf(m, name); known && !slices.Contains(states, state) {
				states = append(states, state)
			}
		}
		slices.Sort(states)
		return states
	}
	move.Exited, move.Entered = crossed(move.Before, move.After, stored.Exited), crossed(move.After, move.Before, stored.Entered)
	slices.Reverse(move.Exited)
}
