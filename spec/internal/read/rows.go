package read

import (
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

func (r *reader) rows(n *node) {
	if n != nil && n.Kind != yamltree.List && !n.IsNull() {
		r.m.Incomplete = true
	}
	for i, item := range r.items(n, "transitions is a list of rows") {
		rec := r.record(item, rowShape)
		row := &model.Row{Number: i + 1, Pos: item.Pos, Doc: r.text(rec.get("doc"), "doc"), Ignore: r.flag(rec, "ignore")}
		if !r.route(row, rec) {
			row.Incomplete, r.m.Incomplete = true, true
		}
		r.assignments(row, rec.get("set"))
		row.Guards = r.guards(rec.get("guard"))
		r.m.Rows = append(r.m.Rows, row)
	}
}

// route reads where a row leads from, on which events, and where to. It reports
// whether all of that is known.
func (r *reader) route(row *model.Row, rec record) bool {
	fromOK := r.sources(row, r.require(rec, "from"))
	events, eventsOK := distinct(r, r.require(rec, "event"), "event", r.rowEvent)
	row.Events = events
	return r.target(row, rec) && fromOK && eventsOK && !rec.flawed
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
		s, ok := lookup(r, r.states, item)
		if ok && s.Final && !row.Ignore {
			r.Errorf(item.Pos, source.FinalMove, "state %q is final, so it takes only rows with ignore: true", s.Text)
			return nil, false
		}
		return s, ok
	})
	return ok
}

func (r *reader) rowEvent(n *node) (*model.Event, bool) {
	if _, known := r.events.byName[n.Text]; known || r.eventsListed {
		return lookup(r, r.events, n)
	}
	if r.isReserved(n) {
		return nil, false
	}
	return r.event(n, record{})
}

// target reads to, and checks that a row without it has set or ignore.
func (r *reader) target(row *model.Row, rec record) bool {
	switch to, set := rec.get("to"), rec.get("set"); {
	case row.Ignore && (to != nil || set != nil):
		r.Errorf(rec.get("ignore").Pos, source.BadValue, "an ignore row changes nothing, so it cannot have to or set")
		return false
	case to != nil:
		s, ok := lookup(r, r.states, to)
		if ok {
			row.To = s
		}
		return ok
	case !row.Ignore && set == nil && !rec.flawed:
		r.Errorf(row.Pos, source.MissingKey, "a row needs to, set or ignore: true")
		return false
	default:
		return true
	}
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
		case field == nil:
			r.fields.find(entry.Key)
			row.Incomplete = true
		case seen[field]:
			r.Errorf(entry.Key.Pos, source.DuplicateKey, "set gives field %q twice", field.Text)
		default:
			seen[field] = true
			row.Set = append(row.Set, model.Assign{Field: field, Expr: value, Pos: entry.Key.Pos})
		}
	}
}

// guards reads an expression, an {if, else} pair, or a list of those.
func (r *reader) guards(n *node) []model.Guard {
	items := oneOrMore(n)
	if n != nil && len(items) == 0 {
		r.Errorf(n.Pos, source.BadValue, "guard needs at least one condition")
		return []model.Guard{{If: badExpr(n.Pos)}}
	}
	for _, part := range append([]*node{n}, items...) {
		if part != nil && part.Negated() {
			r.Errorf(part.Pos, source.NeedsQuotes, "YAML drops a ! before a list or a map; write it inside a quoted condition, as in '!data.locked'")
		}
	}
	var guards []model.Guard
	for _, item := range items {
		if item.Kind != yamltree.Map {
			guards = append(guards, model.Guard{If: r.expr(item)})
			continue
		}
		rec := r.record(item, guardShape)
		guard := model.Guard{If: badExpr(item.Pos), Else: r.text(rec.get("else"), "else")}
		if whole, cut := rec.get("else").CutAtNumber(); cut {
			r.Errorf(rec.get("else").Pos, source.NeedsQuotes, `YAML ends this value at the "#"; quote it: %s`, yamltree.Quote(whole))
		}
		if condition := r.require(rec, "if"); condition != nil {
			guard.If = r.expr(condition)
		}
		guards = append(guards, guard)
	}
	return guards
}
