package analyse

import (
	"cmp"
	"go/token"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// rowExpressions checks that a row reads only what exists wherever it applies.
func rowExpressions(p *pass) {
	scope := "a row reads the fields of the machine and of the state it comes from"
	if p.m.HasRegions() {
		scope += ", and those of a state that its guard asks for with in"
	}
	for _, row := range p.m.Rows {
		sources := p.takenFrom[row]
		if len(sources) == 0 {
			sources = row.From
		}
		has := func(s *model.State, field string) bool {
			return s.HasField(field) || slices.ContainsFunc(row.Guards, func(g model.Guard) bool { return g.State != nil && !g.Not && g.State.HasField(field) })
		}
		check := func(expr *model.Expr) {
			p.checkData(expr, sources, has, scope)
			p.checkArgs(expr, row.Events)
			if row.Auto {
				p.forbidEvent(expr, "a row with auto or done")
			}
		}
		for _, guard := range row.Guards {
			if guard.If != nil {
				check(guard.If)
			}
		}
		for _, set := range row.Set {
			check(set.Expr)
		}
	}
}

// startExpressions checks that a start reads only the fields of its state and of those around it.
// The regions beside it may be entered later.
func startExpressions(p *pass) {
	has := func(s *model.State, field string) bool {
		for outer := range s.Lineage() {
			if model.FieldNamed(outer.Fields, field) != nil {
				return true
			}
		}
		return false
	}
	for _, s := range p.m.RootAndStates() {
		for _, field := range s.Started {
			p.checkData(field.Start, []*model.State{s}, has, "a start reads the fields that the machine, its own state and the states around that declare")
			p.forbidEvent(field.Start, "a start")
		}
	}
}

// invariantExpressions checks that an invariant reads the fields of its state or of
// the machine, and nothing else.
func invariantExpressions(p *pass) {
	for _, invariant := range p.m.Invariants {
		expr := invariant.Expr
		scope := "an invariant reads the fields of the machine and of its own state"
		if invariant.State.IsRoot() {
			scope = "to read a state's field, put the invariant in that state"
		}
		p.checkData(expr, []*model.State{invariant.State}, (*model.State).HasField, scope)
		for _, field := range invariant.Fields {
			if field.IsMaintained() && !expr.Bad {
				p.fail(expr, expr.Node.Pos(), source.BadValue, "moves maintain the field %q, so an invariant cannot read it; write a guard", field.Text)
			}
		}
		p.forbidEvent(expr, "an invariant")
		if !expr.Bad && len(invariant.Fields) == 0 {
			p.Errorf(expr.Pos, source.BadValue, "invariant %q reads no field; write data.NAME", invariant.Name)
			expr.Bad = true
		}
	}
}

// transientsInInvariants warns of an invariant that loading may break.
func transientsInInvariants(p *pass) {
	for _, invariant := range p.m.Invariants {
		for _, field := range invariant.Fields {
			if field.Transient {
				p.Warnf(invariant.Expr.Pos, source.UnsavableField, "field %q is transient, so a saved machine will load only if invariant %q holds with it zero; consider a guard instead", field.Text, invariant.Name)
			}
		}
	}
}

// timeoutExpressions checks that a duration or an instant reads only the fields of its state.
func timeoutExpressions(p *pass) {
	for s, t := range p.m.Timeouts() {
		if t.Expr != nil {
			p.checkData(t.Expr, []*model.State{s}, (*model.State).HasField, "a timeout reads the fields of the machine and of its own state")
			p.forbidEvent(t.Expr, "a timeout")
		}
	}
}

// checkData checks that an expression reads its inputs field by field, and that
// each data field exists in all the states. It names only the first state that
// lacks one, with scope as the explanation.
func (p *pass) checkData(expr *model.Expr, states []*model.State, has func(s *model.State, field string) bool, scope string) {
	if bare := expr.BareInput(); bare != nil {
		p.fail(expr, bare.Pos(), source.TypeError, "%s cannot be used as a whole; write %s.NAME", bare.Name, bare.Name)
	}
	for _, sel := range expr.Reads(goexpr.Data) {
		field := p.m.Field(sel.Name)
		if field == nil {
			p.fail(expr, sel.Node.Sel.Pos(), source.UnknownName, "unknown field %q%s", sel.Name, cmp.Or(retiredHint(p.retired, sel.Name), p.didYouMean(sel.Name, p.m.Fields)))
		} else if i := slices.IndexFunc(states, func(s *model.State) bool { return !has(s, field.Text) }); i >= 0 {
			p.fail(expr, sel.Node.Sel.Pos(), source.UnknownName, "%s has no field %q: %s", describe(states[i]), field.Text, scope)
		}
	}
}

// checkArgs checks that each event has the arguments that an expression reads.
func (p *pass) checkArgs(expr *model.Expr, events []*model.Event) {
	for _, sel := range expr.Reads(goexpr.Event) {
		for _, event := range events {
			if model.FindField(event.Args, sel.Name) == nil {
				p.fail(expr, sel.Node.Sel.Pos(), source.UnknownName, "event %q has no argument %q%s", event.Text, sel.Name, cmp.Or(retiredHint(event.Retired, sel.Name), p.didYouMean(sel.Name, event.Args)))
			}
		}
	}
}

func (p *pass) forbidEvent(expr *model.Expr, what string) {
	for _, sel := range expr.Reads(goexpr.Event) {
		p.fail(expr, sel.Node.Pos(), source.UnknownName, "%s cannot read the event", what)
	}
}

// fail reports an error at a position inside an expression.
func (p *pass) fail(expr *model.Expr, pos token.Pos, rule source.Rule, format string, args ...any) {
	if !p.Full() {
		p.Errorf(expr.At(expr.Offset(pos)), rule, format, args...)
	}
	expr.Bad = true
}

// didYouMean suggests one of the fields, as an expression can write it.
func (p *pass) didYouMean(name string, fields []*model.Field) string {
	if p.Full() {
		return ""
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Text
		if !token.IsIdentifier(field.Text) && !token.IsKeyword(field.Text) {
			names[i] = field.Go
		}
	}
	return source.DidYouMean(name, names)
}
