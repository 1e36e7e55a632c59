package tables

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

// convert finishes a migration with what needs the spec: it gives each row its visits, and each clock the
// name of its event. It works a batch at a time, and goes on where it was stopped.
func (t *Tables) convert(ctx context.Context) error {
	if !t.settings.Load().Converting {
		return nil
	}
	for last := int64(0); ; {
		seqs, err := t.outside(ctx).numbers("listUnconverted", last, batch.MaxSize)
		if err == nil && len(seqs) == 0 {
			return t.changeSettings(ctx, func(s *settings) { s.Converting, s.Converted = false, backend.Now() })
		}
		if err == nil {
			err = t.transact(ctx, backend.Mode{Endless: true}, func(x *tx) error { return x.convert(seqs) })
		}
		if err != nil {
			return fmt.Errorf("finishing the migration of the entries, which needs a connection that can write: %w", err)
		}
		last = seqs[len(seqs)-1]
	}
}

// A past is what the history of an entry tells of its visits.
type past struct {
	// entered has the latest record that entered each state, by name.
	entered map[string]storedVisit
	// unclear is the latest record that does not say what it entered: the first, or one from version 1.
	unclear storedVisit
	// unnoted has the names of the events in the records from version 1, and "" if there are any.
	unnoted map[string]bool
	// left says when each state was last left, and timedOut when a timeout last fired each event.
	left, timedOut map[string]backend.Micros
}

func (x *tx) convert(seqs []int64) error {
	entries, err := x.LockNumbered(seqs)
	if err != nil {
		return err
	}
	pasts, err := x.readPasts(seqs)
	if err != nil {
		return err
	}
	var edits []*backend.Edit
	for _, entry := range entries {
		if r := rowOf(entry); r.visits == "" { // or else another process has been here
			edit := &backend.Edit{Before: entry, Entry: *entry, Touched: true}
			p := cmp.Or(pasts[entry.Seq], &past{unclear: storedVisit{Since: entry.Updated, Version: entry.Version}})
			x.inheritVisits(edit, r, p)
			x.inheritSpentClocks(edit, p)
			x.inheritSpentDates(edit, p)
			edits = append(edits, edit)
		}
	}
	return x.Write(edits)
}

func (x *tx) readPasts(seqs []int64) (map[int64]*past, error) {
	pasts := map[int64]*past{}
	return pasts, x.query("readEntering", func(scan func(...any) error) error {
		var seq int64
		var visit storedVisit
		var event, text string
		if err := scan(&seq, &visit.Version, &visit.Since, &event, &text); err != nil {
			return err
		}
		p := pasts[seq]
		if p == nil {
			p = &past{
				entered: map[string]storedVisit{}, unclear: visit, unnoted: map[string]bool{},
				left: map[string]backend.Micros{}, timedOut: map[string]backend.Micros{},
			}
			pasts[seq] = p
		}
		var note backend.Note
		if json.Unmarshal([]byte(text), &note) != nil {
			p.unclear, p.unnoted[""], p.unnoted[event] = visit, true, true
		}
		for _, name := range note.Entered {
			p.entered[name] = visit
		}
		for _, name := range note.Exited {
			p.left[name] = visit.Since
		}
		if note.Timeout {
			p.timedOut[event] = visit.Since
		}
		return nil
	}, x.numberList(seqs))
}

func (t *Tables) inheritVisits(edit *backend.Edit, r *row, p *past) {
	began := func(names []string) storedVisit {
		visit := p.unclear
		for _, name := range names {
			if entered, ok := p.entered[name]; ok && entered.Version > visit.Version {
				visit = entered
			}
		}
		return visit
	}
	states := t.Def.AppendStates(nil, edit.Machine)
	if edit.Machine == nil { // its columns still tell its states, if this spec knows them
		leaves, _ := t.leavesOf(r.state, sql.NullString{String: r.active, Valid: r.active != ""})
		states = slices.DeleteFunc(t.Def.AllStates(), func(s uint16) bool {
			return !slices.ContainsFunc(leaves, func(leaf uint16) bool { return t.Def.In(leaf, s) })
		})
		if len(states) == 0 {
			visit := began([]string{r.state})
			r.unknown.visits = []storedVisit{{State: r.state, Since: visit.Since, Version: visit.Version, Inherited: true}}
		}
	}
	edit.Visits = nil
	for _, state := range states {
		visit := began(t.names.of[state])
		edit.Visits = append(edit.Visits, backend.Visit{State: state, Since: visit.Since, Version: visit.Version, Inherited: true})
	}
}

// inheritSpentClocks marks the clocks that may have fired under version 1 of the tables, which kept no note
// of that, and knew only a state's first timeout. One whose event leaves its state cannot have.
func (t *Tables) inheritSpentClocks(edit *backend.Edit, p *past) {
	defer fsmimpl.Rescue(new(error)) // a timeout whose move panics has not fired
	if !p.unnoted[""] {
		return
	}
	for timeout := range t.Def.Covering(edit.Machine) {
		var move fsmimpl.Move
		if timeout != t.Def.TimeoutOf(timeout.State, "") || t.Def.Apply(&move, edit.Machine, timeout.Zero) != nil {
			continue
		}
		event, _ := t.Def.Event(timeout.Event)
		recorded := p.unnoted[event.Name] || slices.ContainsFunc(event.Was, func(name string) bool { return p.unnoted[name] })
		// An ignored event has left no record.
		if (recorded || move.Ignored) && !move.After.IsFinal() && !slices.Contains(move.Exited, timeout.State) {
			t.Def.Restore(&edit.Clocks, edit.Machine, fsmimpl.Clock{Timeout: timeout}, true)
		}
	}
}

// inheritSpentDates marks the dates that have fired in states which a history may bring back. Version 2
// of the tables forgot that when a state was left.
func (t *Tables) inheritSpentDates(edit *backend.Edit, p *past) {
	defer fsmimpl.Rescue(new(error)) // a date whose expression panics has not fired
	for s, state := range t.Def.States {
		for i := range state.Timeouts {
			timeout := &state.Timeouts[i]
			if !timeout.At || edit.Machine == nil || t.Def.Covers(timeout, edit.Machine) {
				continue
			}
			_, date := t.Def.Evaluate(edit.Machine, timeout)
			sinceDate := func(times map[string]backend.Micros, names []string) bool {
				return slices.ContainsFunc(names, func(name string) bool { return times[name] != 0 && !times[name].Time().Before(date) })
			}
			event, _ := t.Def.Event(timeout.Event)
			if sinceDate(p.left, t.names.of[s]) && sinceDate(p.timedOut, slices.Concat([]string{event.Name}, event.Was)) {
				t.Def.Restore(&edit.Clocks, edit.Machine, fsmimpl.Clock{Timeout: timeout, At: date}, true)
			}
		}
	}
}
