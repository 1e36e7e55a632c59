package analyse

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// loadExpressions checks that a backfill, or a condition in was, reads only what is stored beside it.
func loadExpressions(p *pass) {
	for _, x := range p.m.LoadExprs() {
		if bare := x.BareInput(); bare != nil {
			p.fail(x.Expr, bare.Pos(), source.TypeError, "%s cannot be used as a whole; write %s.NAME", bare.Name, x.Input())
		}
		if x.Event == nil {
			p.forbidEvent(x.Expr, "an expression that loads stored data")
		} else if reads := x.Expr.Reads(goexpr.Data); len(reads) > 0 {
			p.fail(x.Expr, reads[0].Node.Pos(), source.UnknownName, "an event is loaded without its machine, so an argument's backfill reads only the other arguments; write event.NAME")
		}
		readable := x.Readable()
		for _, sel := range x.Expr.Reads(x.Input()) {
			switch field, at := model.FindField(readable, sel.Name), sel.Node.Sel.Pos(); {
			case field == nil:
				p.fail(x.Expr, at, source.UnknownName, "%s", p.unreadable(x, sel.Name))
			case field.Transient:
				p.fail(x.Expr, at, source.BadValue, "%q is transient, so nothing stored has it; read something that is saved", field.Text)
			case x.State != nil:
				if history := p.historyWithout(x.State, field); history != nil {
					p.fail(x.Expr, at, source.BadValue, "history state %q remembers state %q without the field %q, so its bookmark could not be loaded; read only the machine's own fields and those that it remembers",
						history.Text, x.State.Text, field.Text)
				}
			}
		}
	}
}

// unreadable says why x cannot read a name.
func (p *pass) unreadable(x model.LoadExpr, name string) string {
	const retire = "; if stored values have it, declare it there with retired: true"
	hint := cmp.Or(p.didYouMean(name, x.Readable()), retire)
	switch field := p.m.Field(name); {
	case x.Event != nil:
		return fmt.Sprintf("event %q has no argument %q%s", x.Event.Text, name, hint)
	case x.Type != nil && field != nil:
		return "a struct is loaded without its machine, so here data has only the other members of " + x.Type.Text
	case x.Type != nil:
		return fmt.Sprintf("type %q has no field %q%s", x.Type.Text, name, hint)
	case field == nil:
	case !field.IsMaintained():
		hint = retire
	case field.Of == nil || field.Of.IsHistory():
		return fmt.Sprintf("the field %q is loaded after this is evaluated; read one that the spec declares", name)
	default:
		hint = "; read a region only from inside its parallel state"
	}
	return fmt.Sprintf("%s has no field %q%s", describe(x.State), name, hint)
}

// historyWithout returns a history that records s and not a field that s has, or nil. The
// machine's own fields are at hand while a record is loaded.
func (p *pass) historyWithout(s *model.State, field *model.Field) *model.State {
	declares := func(owner *model.State) bool {
		return slices.Contains(owner.Fields, field) || slices.Contains(owner.Retired, field)
	}
	if declares(p.m.Root) {
		return nil
	}
	for outer := range s.Lineage() {
		for _, history := range outer.Histories {
			recorded := history.Recorded()
			hasField := slices.ContainsFunc(recorded, declares) || history.History == model.Deep && slices.Contains(recorded, field.Of)
			if slices.Contains(recorded, s) && !hasField {
				return history
			}
		}
	}
	return nil
}

// loadCycles reports a field whose loaded value would depend on itself.
func loadCycles(p *pass) {
	needs := map[*model.Field][]model.LoadExpr{}
	var fields []*model.Field
	add := func(field *model.Field, exprs ...model.LoadExpr) {
		if field != nil && len(exprs) > 0 {
			fields, needs[field] = append(fields, field), append(needs[field], exprs...)
		}
	}
	for _, x := range p.m.LoadExprs() {
		add(x.Target, x)
	}
	for _, s := range p.m.States {
		add(s.Field, model.Conditions(s.Backfill, s)...)
	}
	for _, split := range p.m.Splits {
		for _, x := range model.Conditions(split.Choices, nil) {
			for region := range x.State.Lineage() {
				add(region.Field, x)
			}
		}
	}

	done := map[*model.Field]bool{}
	var visit func(path []*model.Field)
	visit = func(path []*model.Field) {
		field := path[len(path)-1]
		if done[field] {
			return
		}
		for _, x := range needs[field] {
			for _, read := range x.Reads() {
				if start := slices.Index(path, read); start < 0 {
					visit(append(path, read))
				} else if !x.Bad {
					p.fail(x.Expr, x.Node.Pos(), source.BadValue, "%s", describeCycle(path[start:]))
				}
			}
		}
		done[field] = true
	}
	for _, field := range fields {
		visit([]*model.Field{field})
	}
}

func describeCycle(cycle []*model.Field) string {
	var names []string
	for _, field := range append(slices.Clip(cycle), cycle[0]) {
		names = append(names, strconv.Quote(field.Text))
	}
	switch {
	case len(cycle) > 1:
		return "on loading, " + strings.Join(names, " would need ") + "; let one of them read something else"
	case cycle[0].IsMaintained():
		return "this decides the state of region " + names[0] + ", so it cannot read that; read another field"
	default:
		return "a backfill is for when " + names[0] + " was not stored, so it cannot read that; to convert a field, mark it retired and backfill one of a new name"
	}
}

// retiredHint is for an unknown name that is among the retired ones, and else empty.
func retiredHint(retired []*model.Field, name string) string {
	if model.FindField(retired, name) == nil {
		return ""
	}
	return "; it is retired, so only backfill and was can read it"
}
