package tables

import (
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// writes holds the rows of values for each statement that stores an edit.
type writes struct {
	clearIndex, clearWaitingClocks, blankChanges                               [][]any
	insertRecord, insertRequest, deleteIndexRow, insertIndexRow, insertWaiting [][]any
	insertChange, updateEntry, updateValue, updateValueAndWake, trim           [][]any
}

// Carry implements [backend.Carrier].
func (x *tx) Carry(s *backend.Statement) {
	x.carried, x.wrote = s, true
	x.conn.(Carrier).Carry(s)
}

// Write takes one round trip on PostgreSQL, and at times one before or after it.
func (x *tx) Write(edits []*backend.Edit) error {
	if err := x.writeEdits(edits); err != nil || x.carried == nil {
		return err
	}
	if err := x.conn.(Carrier).Flush(x.within.ctx); err != nil {
		return x.failure(err)
	}
	return x.carried.Done()
}

func (x *tx) writeEdits(edits []*backend.Edit) error {
	if !slices.ContainsFunc(edits, func(edit *backend.Edit) bool { return edit.Touched }) {
		return nil
	}
	shared, err := x.currentSettings()
	if err != nil {
		return err
	}
	var w writes
	for _, edit := range edits {
		if !edit.Touched {
			continue
		}
		if !edit.Removed {
			x.addEntry(&w, edit)
		}
		if shared.KeepChanges > 0 {
			w.addChanges(edit)
		}
		if err := x.addOwed(&w, edit, shared); err != nil {
			return err
		}
	}
	for _, together := range [][]Rows{
		{{"clearIndex", w.clearIndex}, {"clearWaitingClocks", w.clearWaitingClocks}, {"blankChanges", w.blankChanges}},
		{
			{"insertRecord", w.insertRecord}, {"insertRequest", w.insertRequest}, {"deleteIndexRow", w.deleteIndexRow},
			{"insertIndexRow", w.insertIndexRow}, {"insertWaiting", w.insertWaiting}, {"insertChange", w.insertChange},
			{"updateValue", w.updateValue}, {"updateValueAndWake", w.updateValueAndWake}, {"updateEntry", w.updateEntry},
		},
		// These have to see the records that have just been added.
		{{"dropOldRecords", w.trim}, {"startHistory", w.trim}},
	} {
		x.wrote = x.wrote || slices.ContainsFunc(together, func(r Rows) bool { return len(r.Values) > 0 })
		if err := x.forRows(nil, together...); err != nil {
			return err
		}
	}
	return nil
}

// Differs implements [backend.Database].
func (t *Tables) Differs(edit *backend.Edit) bool {
	c, _ := t.encode(edit)
	return c != rowOf(edit.Before).columns || len(t.owedFor(edit, nil, t.settings.Load())) > 0
}

func (t *Tables) addEntry(w *writes, edit *backend.Edit) {
	stored := rowOf(&edit.Entry)
	c, setAside := t.encode(edit)
	if c != stored.columns {
		t.addUpdate(w, edit.Seq, &c, &stored.columns)
	}
	for _, change := range edit.Changes {
		r := &change.Record
		w.insertRecord = append(w.insertRecord, []any{edit.Seq, int64(r.Version), int64(r.At), orNull(r.Name), r.Args, r.Note, orNull(r.Checkpoint)})
	}
	for _, used := range edit.UsedIDs {
		w.insertRequest = append(w.insertRequest, []any{edit.Seq, used.ID, used.Name, used.Args})
	}
	if edit.TrimTo > 0 {
		w.trim = append(w.trim, []any{edit.Seq, int64(edit.TrimTo)})
	}
	if !slices.Equal(setAside, stored.setAside) {
		if len(stored.setAside) > 0 {
			w.clearWaitingClocks = append(w.clearWaitingClocks, []any{edit.Seq})
		}
		for _, clock := range setAside {
			w.insertWaiting = append(w.insertWaiting, []any{edit.Seq, backend.Hash(clock.State, clock.Name), int64(-1), int64(clock.At), nil})
		}
	}
	if edit.JSON != "" {
		t.addIndexRows(w, edit, stored)
	}
}

// addUpdate leaves out the indexed columns that have not changed, if the dialect has a statement
// without them. SQLite rewrites the indexes on every column that an update names.
func (t *Tables) addUpdate(w *writes, seq int64, c, stored *columns) {
	values := c.values(append(make([]any, 0, 15), seq))
	switch {
	case c.state != stored.state || c.finished != stored.finished || c.expires != stored.expires || t.Dialect.Statement("updateValue") == "":
		w.updateEntry = append(w.updateEntry, values)
	case c.wake != stored.wake:
		w.updateValueAndWake = append(w.updateValueAndWake, values[:12])
	default:
		w.updateValue = append(w.updateValue, values[:11])
	}
}

// An indexRow finds an entry by a term and one of its active leaves. The term stands for a field and its
// value, or is zero for the leaf alone. One row has no state, and its term is the spec that wrote the others.
type indexRow struct {
	term  int64
	state string
}

func (t *Tables) addIndexRows(w *writes, edit *backend.Edit, stored *row) {
	var before []indexRow
	switch {
	case edit.Before == nil:
	case stored.spec != t.spec || edit.Before.Machine == nil || edit.Upgraded && edit.JSON != stored.value:
		// Its rows may be others than this spec would have written, or have former names.
		w.clearIndex = append(w.clearIndex, []any{edit.Seq})
	case !t.Def.Parallel && len(t.Def.Indexes) == 0:
		return
	default:
		before = t.indexRows(edit.Before.Machine)
	}
	after := t.indexRows(edit.Machine)
	for _, r := range before {
		if !slices.Contains(after, r) {
			w.deleteIndexRow = append(w.deleteIndexRow, []any{edit.Seq, r.term, r.state})
		}
	}
	for _, r := range after {
		if !slices.Contains(before, r) {
			w.insertIndexRow = append(w.insertIndexRow, []any{edit.Seq, r.term, r.state, edit.Key.Namespace})
		}
	}
}

func (t *Tables) indexRows(m fsmimpl.AnyMachine) []indexRow {
	var terms []int64
	if t.Def.Parallel {
		terms = append(terms, 0)
	}
	for _, match := range t.Def.Matches(m) {
		_, field, value := fsmimpl.MatchParts(match)
		terms = append(terms, backend.Hash(field, value))
	}
	rows := []indexRow{{term: t.spec}}
	for _, leaf := range t.Def.Leaves(m) {
		for _, term := range terms {
			rows = append(rows, indexRow{term, t.Def.States[leaf].Name})
		}
	}
	return rows
}

// addChanges adds an edit to the feed. A purge leaves only its removal there.
func (w *writes) addChanges(edit *backend.Edit) {
	for _, c := range edit.Changes {
		if c.Purged {
			w.blankChanges = append(w.blankChanges, []any{edit.Seq})
		}
		r := &c.Record
		var args any
		if r.Name != "" {
			args = r.Args
		}
		w.insertChange = append(w.insertChange, []any{
			edit.Seq, edit.Key.Namespace, edit.Key.ID, string(c.Kind), int64(r.Version), int64(r.At), orNull(r.Name), args, orNull(r.Note), orNull(c.JSON),
		})
	}
}
