package tables

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// The settings name every job that some process has declared. A process that lacks one of them
// leaves its changes in the table of what is waiting, under that name, for a process that has it.

// A Job names one of the things that a store's follower does. Its JSON form is stored.
type Job struct {
	Name string `json:"name"`
	// State, if set, means that it is only about the visits to the state of that name.
	State string `json:"state,omitzero"`
	// Only, if set, is the one kind of change that it is about.
	Only backend.Kind `json:"only,omitzero"`
}

// declaredJobs are those of this process.
type declaredJobs struct {
	today []Job
	// names has their names and former names, by their numbers.
	names map[int64]string
	// owed lists those numbers, and waitingFor also those of the spec's clocks.
	owed, waitingFor any
}

func jobNumber(name string) int64 { return backend.Hash("", "job", name) }

// DeclareJobs tells all processes of this one's jobs. formerNames are others that it answers to.
func (t *Tables) DeclareJobs(ctx context.Context, jobs []Job, formerNames []string) error {
	d := &declaredJobs{today: jobs, names: map[int64]string{}}
	var numbers []any
	for _, job := range jobs {
		formerNames = append(formerNames, job.Name)
	}
	for _, name := range formerNames {
		d.names[jobNumber(name)] = name
		numbers = append(numbers, jobNumber(name))
	}
	d.owed, d.waitingFor = t.Dialect.List(numbers), t.Dialect.List(slices.Concat(numbers, t.names.clocks))
	t.jobs.Store(d)
	return t.changeSettings(ctx, func(s *settings) {
		for _, job := range jobs {
			if !slices.Contains(s.Jobs, job) {
				s.Jobs = append(s.Jobs, job)
			}
		}
	})
}

// ForgetOtherJobs drops the jobs that this process has not declared, with all that is owed for them.
// What is owed under a former name stays until it has been taken.
func (t *Tables) ForgetOtherJobs(ctx context.Context) error {
	own := t.jobs.Load()
	var dropped [][]any
	err := t.changeSettings(ctx, func(s *settings) {
		dropped = nil
		for _, job := range s.Jobs {
			if own.names[jobNumber(job.Name)] == "" {
				dropped = append(dropped, []any{jobNumber(job.Name)})
			}
		}
		s.Jobs = slices.DeleteFunc(s.Jobs, func(job Job) bool { return !slices.Contains(own.today, job) })
	})
	if err != nil || len(dropped) == 0 {
		return err
	}
	return t.transact(ctx, backend.Mode{}, func(x *tx) error {
		x.wrote = true
		return x.forRows(nil, Rows{"dropOwed", dropped})
	})
}

// owedFor returns the jobs that this process lacks and that a change may need. Without a change, it
// returns those that a visit has never had, if the edit is an upgrade.
func (t *Tables) owedFor(edit *backend.Edit, c *backend.Change, shared *settings) (owed []Job) {
	own := t.jobs.Load()
	for _, job := range shared.Jobs {
		isNamed := func(s uint16) bool { return slices.Contains(t.names.of[s], job.State) }
		hasJobs := func(v backend.Visit) bool { return isNamed(v.State) }
		lacksJobs := func(v backend.Visit) bool { return isNamed(v.State) && v.Jobs == nil }
		var needed bool
		switch {
		case own.names[jobNumber(job.Name)] != "":
		case c == nil:
			needed = edit.Upgraded && job.State != "" && slices.ContainsFunc(edit.Visits, lacksJobs)
		case job.Only != "":
			needed = c.Kind == job.Only
		default:
			// A state that this spec lacks may be a parent of those that it has.
			needed = len(t.names.states[job.State]) == 0 || job.State == "" || slices.ContainsFunc(c.Move.Entered, isNamed) || slices.ContainsFunc(c.Ended, hasJobs)
		}
		if needed {
			owed = append(owed, job)
		}
	}
	return owed
}

// An owedChange is the column change in the table of what is waiting.
type owedChange struct {
	Namespace string       `json:"namespace,omitzero"`
	ID        string       `json:"id"`
	Kind      backend.Kind `json:"kind,omitzero"`
	Version   uint64       `json:"version,omitzero"`
	Purged    bool         `json:"purged,omitzero"`
	// The machines and the event's arguments are JSON inside strings.
	Before   string          `json:"before,omitzero"`
	After    string          `json:"after,omitzero"`
	Event    string          `json:"event,omitzero"`
	Args     string          `json:"args,omitzero"`
	Exited   []string        `json:"exited,omitzero"`
	Entered  []string        `json:"entered,omitzero"`
	Ended    []storedVisit   `json:"ended,omitzero"`
	ParentID string          `json:"parent_id,omitzero"`
	Parent   *backend.Parent `json:"parent,omitzero"`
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
		stored, version := owedChange{Namespace: edit.Key.Namespace, ID: edit.Key.ID}, int64(-1)
		if c != nil {
			version = int64(c.Record.Version)
			if err := t.encodeChange(&stored, c); err != nil {
				return err
			}
		}
		text := jsonText(stored)
		for _, job := range jobs {
			w.insertWaiting = append(w.insertWaiting, []any{edit.Seq, jobNumber(job.Name), version, int64(backend.Now()), text})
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
		stored.ParentID, stored.Parent = c.Parent.ID, c.Parent
	}
	if c.Move.Before != nil && !c.Purged {
		stored.Before, err = t.Def.Encode(c.Move.Before)
	}
	return err
}

func (x *tx) TakeOwed(seqs []int64) (all []backend.Owed, err error) {
	own := x.jobs.Load()
	x.wrote = true
	err = x.query("takeOwed", func(scan func(...any) error) error {
		var owed backend.Owed
		var number int64
		var text []byte
		var stored owedChange
		if err := scan(&owed.Seq, &number, &text); err != nil {
			return err
		}
		err := json.Unmarshal(text, &stored)
		owed.Name, owed.Key = own.names[number], backend.Key{Namespace: stored.Namespace, ID: stored.ID}
		if err == nil && stored.Kind != "" {
			owed.Change, err = x.decodeChange(&stored)
		}
		if err != nil {
			return fmt.Errorf("the change of %v that the job %s is owed for: %w", owed.Key, owed.Name, err)
		}
		all = append(all, owed)
		return nil
	}, x.numberList(seqs), own.owed)
	return all, err
}

func (t *Tables) decodeChange(stored *owedChange) (c *backend.Change, err error) {
	c = &backend.Change{Kind: stored.Kind, JSON: stored.After, Purged: stored.Purged, Parent: stored.Parent}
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
	for _, v := range stored.Ended {
		if state, known, _ := t.stateOf(move.Before, v.State); known {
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
