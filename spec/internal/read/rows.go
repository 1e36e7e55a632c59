package read

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/goname"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

func (r *reader) rows(n *node) {
	if n != nil && n.Kind != yamltree.List && !n.IsNull() {
		r.m.Incomplete = true
	}
	var records []record
	for i, item := range r.items(n, "transitions is a list of rows") {
		rec := r.record(item, rowShape)
		row := &model.Row{
			Number: i + 1, Pos: item.Pos, Doc: r.text(rec.get("doc"), "doc"),
			Ignore: r.flag(rec, "ignore"), Defer: r.flag(rec, "defer"), Local: r.flag(rec, "local"), Done: r.flag(rec, "done"),
		}
		row.Auto = r.flag(rec, "auto") || row.Done
		if !r.route(row, rec) {
			row.Incomplete, r.m.Incomplete = true, true
		}
		if row.Defer && r.m.Deferred == nil {
			r.m.Deferred = &model.Field{Name: model.Name{Text: deferredField, Go: goname.Exported(deferredField), Pos: rec.get("defer").Pos}}
			r.maintainedField(r.m.Root, r.m.Deferred, "the events that rows defer")
		}
		r.m.Rows, records = append(r.m.Rows, row), append(records, rec)
	}
	// Only now are all the fields and events known.
	for i, row := range r.m.Rows {
		r.assignments(row, records[i].get("set"))
		r.guards(row, records[i].get("guard"))
		if row.Auto && r.m.Auto == nil {
			r.m.Auto = &model.Event{Index: len(r.m.Events)}
		}
	}
}

// route reads where a row leads from, on which events, and where to. It reports
// whether all of that is known.
func (r *reader) route(row *model.Row, rec record) bool {
	fromOK, eventsOK := r.sources(row, r.require(rec, "from")), false
	switch events := rec.get("event"); {
	case row.Auto:
		eventsOK = r.automatic(row, rec)
	case events != nil:
		row.Events, eventsOK = distinct(r, events, "event", r.rowEvent)
	case !rec.flawed:
		r.Errorf(rec.pos, source.MissingKey, `a row needs the key "event", or auto: true to be taken without one`)
	}
	return r.target(row, rec) && fromOK && eventsOK && !rec.flawed
}

// automatic checks the event and the sources of a row with auto or done.
func (r *reader) automatic(row *model.Row, rec record) bool {
	if n := rec.get("event"); n != nil {
		r.Errorf(n.Pos, source.BadValue, "a row with auto or done is taken without an event; remove one or the other")
		return false
	}
	if row.Done && row.Any {
		r.Errorf(rec.get("from").Pos, source.BadValue, "a row with done waits for a parent to finish; name that parent in place of %s", anyState)
		return false
	}
	if !row.Done || r.statesFlawed {
		return true
	}
	ok := true
	for _, s := range row.From {
		switch stuck := neverDone(s); {
		case stuck == nil:
			continue
		case s.IsLeaf():
			r.Errorf(rec.get("done").Pos, source.BadValue, "state %q has no states of its own, so it is never done; write auto: true to leave it at once", s.Text)
		case stuck.IsLeaf():
			r.Errorf(rec.get("done").Pos, source.BadValue, "state %q is never done: %q is a region with no states of its own; give it a final one, or move it out of %q", s.Text, stuck.Text, stuck.Parent.Text)
		default:
			r.Errorf(rec.get("done").Pos, source.BadValue, "state %q is never done: %q has no final state among its own; mark one with final: true", s.Text, stuck.Text)
		}
		ok = false
	}
	return ok
}

// neverDone returns the state that keeps s from ever being done, or nil.
func neverDone(s *model.State) *model.State {
	if slices.ContainsFunc(s.Children, func(child *model.State) bool { return child.Final }) {
		return nil
	}
	if !s.Parallel {
		return s
	}
	for _, region := range s.Children {
		if stuck := neverDone(region); stuck != nil {
			return stuck
		}
	}
	return nil
}

// distinct reads a name or a list of names, of which there must be at least one.
// It returns the things that it found, and whether that is all of them.
func distinct[T comparable](r *reader, n *node, key string, find func(*node) (T, bool)) ([]T, bool) {
	items := oneOrMore(n)
	if n != nil && len(items) == 0 {
		r.Errorf(n.Pos, source.BadValue, "%s needs at least one name", key)
	}
	var found []T
	seen := map[T]bool{}
	for _, item := range items {
		if item == n && r.isBareList(n) {
			r.Errorf(n.Pos, source.BadValue, "a list needs brackets: [%s]; a name with a comma needs quotes", n.Text)
		} else if value, ok := find(item); ok && seen[value] {
			r.Errorf(item.Pos, source.DuplicateName, "%s lists %q twice", key, item.Text)
		} else if ok {
			seen[value] = true
			found = append(found, value)
		}
	}
	return found, len(found) == max(len(items), 1)
}

// isBareList recognises "a, b", which YAML reads as one name.
func (r *reader) isBareList(n *node) bool {
	return !n.Quoted && strings.Contains(n.Text, ",") && r.states.byName[n.Text] == nil && r.events.byName[n.Text] == nil
}

func (r *reader) sources(row *model.Row, n *node) (ok bool) {
	if items := oneOrMore(n); len(items) == 1 && items[0].Text == anyState {
		row.Any = true
		return true
	}
	row.From, ok = distinct(r, n, "from", func(item *node) (*model.State, bool) {
		if item.Text == anyState {
			r.Errorf(item.Pos, source.BadValue, "%s stands alone; write a second row for the other states", anyState)
			return nil, false
		}
		s, ok := r.activeState(item)
		if ok && s.Final && !row.Ignore {
			mend := ""
			if !s.Finishes() {
				mend = fmt.Sprintf("; write the row from its parent %q, with done: true or with guard: {in: %s}", s.Parent.Text, s.Text)
			}
			r.Errorf(item.Pos, source.FinalMove, "state %q is final, so it takes only rows with ignore: true%s", s.Text, mend)
			return nil, false
		}
		return s, ok
	})
	return ok
}

func (r *reader) rowEvent(n *node) (*model.Event, bool) {
	_, known := r.events.byName[n.Text]
	if !known && r.eventsListed && (n.Text == "done" || n.Text == "auto") {
		r.Errorf(n.Pos, source.UnknownName, "unknown event %q; add it to events or, for a row that needs no event, write %s: true", n.Text, n.Text)
		return nil, false
	}
	if known || r.eventsListed {
		return lookup(r, r.events, n)
	}
	if r.isReserved(n) {
		return nil, false
	}
	return r.event(n, record{})
}

// target reads to, and checks that a row without it has set, ignore or defer.
func (r *reader) target(row *model.Row, rec record) bool {
	switch to, set := rec.get("to"), rec.get("set"); {
	case row.Ignore && (to != nil || set != nil):
		r.Errorf(rec.get("ignore").Pos, source.BadValue, "an ignore row changes nothing, so it cannot have to or set")
	case row.Defer && (to != nil || set != nil || row.Ignore):
		r.Errorf(rec.get("defer").Pos, source.BadValue, "a defer row only holds the event, so it cannot have to, set or ignore; write those in the row that takes it later")
	case to != nil:
		return r.targets(row, to) && r.local(row, rec)
	case rec.flawed:
		return true
	case row.Auto:
		r.Errorf(row.Pos, source.MissingKey, "a row with auto or done needs to, or it would be taken for ever")
	case row.Local:
		r.Errorf(row.Pos, source.MissingKey, "a local row needs to; without it a row leaves no state anyway")
	case !row.Ignore && !row.Defer && set == nil:
		r.Errorf(row.Pos, source.MissingKey, "a row needs to, set, ignore: true or defer: true")
	default:
		return true
	}
	return false
}

// targets reads one state, or a list of states in different regions.
func (r *reader) targets(row *model.Row, n *node) bool {
	targets, ok := distinct(r, n, "to", func(item *node) (*model.State, bool) { return lookup(r, r.states, item) })
	if !ok {
		return false
	}
	// A history stands for all that is inside its parent, whose Index it has.
	extent := func(s *model.State) *model.State {
		if s.IsHistory() {
			return s.Parent
		}
		return s
	}
	sorted := slices.SortedStableFunc(slices.Values(targets), model.FileOrder)
	for i, s := range sorted[1:] {
		if !model.Apart(extent(sorted[i]), extent(s)) {
			r.Errorf(n.Pos, source.BadValue, "to lists states that are entered together, so %q and %q must be in different regions of a parallel state; to choose between them, write two rows with guards", sorted[i].Text, s.Text)
			return false
		}
	}
	row.To, row.AlsoTo = targets[0], targets[1:]
	return true
}

// local checks the ends of a local row. If they are wrong, it is taken for an ordinary one.
func (r *reader) local(row *model.Row, rec record) bool {
	if !row.Local {
		return true
	}
	at := rec.get("local").Pos
	if row.Any {
		r.Errorf(at, source.BadValue, "a local row stays inside a parent; name that parent in place of %s", anyState)
		row.Local = false
	}
	for _, from := range row.From {
		targets := row.Targets()
		switch outside := slices.IndexFunc(targets, func(s *model.State) bool { return !s.Inside(from) }); {
		case outside >= 0:
			r.Errorf(at, source.BadValue, "a local row leads to a state inside its from, and %q is not inside %q; remove local", targets[outside].Text, from.Text)
		case from.Parallel:
			r.Errorf(at, source.BadValue, "state %q is parallel, so a row from it cannot be local; write it from the region that it is to move", from.Text)
		default:
			continue
		}
		row.Local = false
	}
	return row.Local
}

// assignments reads set.
func (r *reader) assignments(row *model.Row, n *node) {
	seen := map[*model.Field]bool{}
	for _, entry := range r.entries(n, "set is a map from field names to Go expressions") {
		if isRunTogether(entry) {
			r.Errorf(entry.Key.Pos, source.BadValue, "%q has no value; %s", entry.Key.Text, spaceAfterColon)
			row.Incomplete = true
			continue
		}
		value := r.goSource(entry.Value, "value")
		switch field := r.m.Field(entry.Key.Text); {
		case field == nil && r.retired[entry.Key.Text] != nil:
			r.Errorf(entry.Key.Pos, source.UnknownName, "field %q is retired, so it is never saved; remove it from set", entry.Key.Text)
		case field == nil:
			r.fields.find(entry.Key)
			row.Incomplete = true
		case field.IsMaintained():
			r.Errorf(entry.Key.Pos, source.BadValue, "moves maintain the field %q, so set cannot assign it%s", field.Text, maintainedHint(field))
		case seen[field]:
			r.Errorf(entry.Key.Pos, source.DuplicateKey, "set gives field %q twice", field.Text)
		default:
			seen[field] = true
			row.Set = append(row.Set, model.Assign{Field: field, Expr: value, Pos: entry.Key.Pos})
		}
	}
}

func maintainedHint(field *model.Field) string {
	switch {
	case field.Of == nil:
		return "; a row with ignore: true discards a held event"
	case field.Of.IsHistory():
		return "; to start afresh, lead to its parent"
	default:
		return "; name the state in to"
	}
}
