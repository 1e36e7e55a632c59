package read

import (
	"cmp"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

// guards reads an expression, a map with a condition and its else, or a list of those.
func (r *reader) guards(row *model.Row, n *node) {
	items := oneOrMore(n)
	if n != nil && len(items) == 0 {
		r.Errorf(n.Pos, source.BadValue, "guard needs at least one condition")
		row.Guards = []model.Guard{{If: badExpr(n.Pos), Pos: n.Pos}}
		return
	}
	for _, part := range append([]*node{n}, items...) {
		if part != nil && part.Negated() {
			r.Errorf(part.Pos, source.NeedsQuotes, "YAML drops a ! before a list or a map; write it inside a quoted condition, as in '!data.locked'")
		}
	}
	for _, item := range items {
		var guard model.Guard
		if item.Kind == yamltree.Map {
			rec := r.record(item, guardShape)
			guard = r.guard(rec)
			// The checks of paths must not take a lost condition on a state for Go, which may always hold.
			if guard.State == nil && (rec.flawed || cmp.Or(rec.get("in"), rec.get("not_in")) != nil) {
				row.Incomplete = true
			}
		} else {
			guard.If = r.expr(item)
		}
		if guard.If != nil {
			guard.Pos = guard.If.Pos
		}
		row.Guards = append(row.Guards, guard)
	}
}

func (r *reader) guard(rec record) model.Guard {
	guard := model.Guard{If: badExpr(rec.pos), Else: r.text(rec.get("else"), "else")}
	if whole, cut := rec.get("else").CutAtNumber(); cut {
		r.Errorf(rec.get("else").Pos, source.NeedsQuotes, `YAML ends this value at the "#"; quote it: %s`, yamltree.Quote(whole))
	}
	in, notIn := rec.get("in"), rec.get("not_in")
	switch state := cmp.Or(in, notIn); {
	case state == nil:
		if condition := r.require(rec, "if"); condition != nil {
			guard.If = r.expr(condition)
		}
	case rec.get("if") != nil || in != nil && notIn != nil:
		r.Errorf(rec.pos, source.BadValue, "a condition has one of if, in and not_in; for several, make guard a list, as in [{in: paid}, data.total > 0]")
	case state.Kind == yamltree.List:
		r.Errorf(state.Pos, source.BadValue, "a condition names one state; for all of several write a list of conditions, and for any of them a row for each")
	default:
		if s, ok := r.activeState(state); ok {
			guard.If, guard.State, guard.Not, guard.Pos = nil, s, notIn != nil, state.Pos
		}
	}
	return guard
}
