package spec

import (
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

func (r *reader) rows(n *node) {
	r.gaps = r.gaps || n != nil && n.Kind != yamltree.List && !n.IsNull()
	for i, item := range r.items(n, "transitions is a list of rows") {
		rec := r.record(item, rowShape)
		row := &model.Row{Number: i + 1, Pos: item.Pos, Doc: r.text(rec.get("doc"), "doc"), Ignore: r.flag(rec, "ignore")}
		r.doubtful[row] = rec.flawed
		r.sources(row, r.require(rec, "from"))
		row.Events = distinct(r, r.require(rec, "event"), "event", r.rowEvent)
		r.effect(row, rec)
		row.Guards = r.guards(rec.get("guard"))
		r.m.Rows = append(r.m.Rows, row)
	}
}

// distinct reads a name or a list of names, of which there must be at least one.
func distinct[T comparable](r *reader, n *node, key string, find func(*node) (T, bool)) []T {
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
	r.gaps = r.gaps || len(found) < max(len(items), 1)
	return found
}

// isBareList recognises "a, b", which YAML reads as one name.
func (r *reader) isBareList(n *node) bool {
	return !n.Quoted && strings.Contains(n.Text, ",") && r.states.byName[n.Text] == nil && r.events.byName[n.Text] == nil
}

func (r *reader) sources(row *model.Row, n *node) {
	if items := oneOrMore(n); len(items) == 1 && items[0].Text == anyState {
		row.Any = true
		return
	}
	row.From = distinct(r, n, "from", func(item *node) (*model.State, bool) {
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

// effect reads what a row does: to, set or ignore.
func (r *reader) effect(row *model.Row, rec record) {
	to, set := rec.get("to"), rec.get("set")
	switch {
	case row.Ignore && (to != nil || set != nil):
		r.Errorf(rec.get("ignore").Pos, source.BadValue, "an ignore row changes nothing, so it cannot have to or set")
		r.gaps = true
	case !row.Ignore && to == nil && set == nil:
		if !rec.flawed {
			r.Errorf(row.Pos, source.MissingKey, "a row needs to, set or ignore: true")
		}
		r.gaps = true
	case to != nil:
		var ok bool
		if row.To, ok = lookup(r, r.states, to); !ok {
			r.gaps, r.doubtful[row] = true, true
		}
	}
	seen := map[*model.Field]bool{}
	for _, entry := range r.entries(set, "set is a map from field names to Go expressions") {
		value := r.value(entry.Value)
		field := model.FindField(r.m.Fields, entry.Key.Text)
		switch {
		case field == nil:
			r.fields.find(entry.Key)
			r.doubtful[row] = true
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
