package spec

import (
	"go/token"
	"strconv"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

// badExpr stands in for an expression or a type whose error has been reported.
func badExpr(at source.Pos) *model.Expr {
	blank, _ := goexpr.Parse("_")
	return &model.Expr{Expr: blank, Pos: at, Bad: true}
}

// goSource reads a Go type or expression.
func (r *reader) goSource(n *node, noun string) *model.Expr {
	switch {
	case n.Kind == yamltree.Bad:
	case n.Kind != yamltree.Scalar:
		r.Errorf(n.Pos, source.NeedsQuotes, "want a Go %s, but YAML reads this as a list or a map; if it is Go, quote it: %s", noun, yamltree.Quote(n.Written()))
	case n.IsEmpty() && n.Anchored():
		r.Errorf(n.Pos, source.NeedsQuotes, "YAML reads a leading & as an anchor; quote the value: %s", yamltree.Quote(n.Written()))
	case n.IsEmpty():
		r.Errorf(n.Pos, source.BadValue, "the Go %s is missing", noun)
	case len(n.Text) > maxExprBytes:
		r.Errorf(n.Pos, source.Limit, "a Go %s is at most %d KiB long; move it into a function", noun, maxExprBytes>>10)
	default:
		parsed, err := goexpr.Parse(strings.TrimSpace(n.Text))
		if err == nil && noun == "type" {
			err = parsed.CheckType()
		}
		if err == nil {
			return &model.Expr{Expr: parsed, Pos: n.TextPos, Quoted: n.Quoted}
		}
		r.Errorf(n.TextPos.Within(strings.TrimSpace(n.Text), err.Offset), source.Syntax, "not a Go %s: %s%s", noun, err.Message, stringHint(n, noun))
	}
	return badExpr(n.Pos)
}

// stringHint is for text that does not parse, and may be meant as a string.
func stringHint(n *node, noun string) string {
	if noun != "value" || strings.Contains(n.Text, goexpr.Data+".") || strings.Contains(n.Text, goexpr.Event+".") {
		return ""
	}
	if _, err := time.ParseDuration(n.Text); err == nil {
		return "; a Go duration is written like 5 * time.Second"
	}
	return "; a Go string is written " + yamltree.Quote(strconv.Quote(n.Text))
}

// expr reads a guard, an invariant or a duration.
func (r *reader) expr(n *node) *model.Expr { return r.checkInputs(r.goSource(n, "expression")) }

// value reads an entry of set.
func (r *reader) value(n *node) *model.Expr { return r.checkInputs(r.goSource(n, "value")) }

func (r *reader) checkInputs(expr *model.Expr) *model.Expr {
	if bare := expr.BareInput(); bare != nil {
		r.fail(expr, bare.Pos(), source.TypeError, "%s cannot be used as a whole; write %s.NAME", bare.Name, bare.Name)
	}
	return expr
}

// fail reports an error at a position inside an expression.
func (r *reader) fail(expr *model.Expr, pos token.Pos, rule source.Rule, format string, args ...any) {
	if !r.Full() {
		r.Errorf(expr.At(expr.Offset(pos)), rule, format, args...)
	}
	expr.Bad = true
}

// checkData checks that the fields an expression reads exist in a state. If one
// exists only elsewhere, scope explains the rule.
func (r *reader) checkData(expr *model.Expr, in *model.State, scope string) {
	for _, sel := range expr.Reads(goexpr.Data) {
		switch field := model.FindField(r.m.Fields, sel.Name); {
		case r.Full():
			expr.Bad = true
		case field == nil:
			r.fail(expr, sel.Node.Sel.Pos(), source.UnknownName, "unknown field %q%s", sel.Name, source.DidYouMean(sel.Name, spellings(r.m.Fields)))
		case !in.HasField(field.Text):
			r.fail(expr, sel.Node.Sel.Pos(), source.UnknownName, "%s has no field %q: %s", describe(in), field.Text, scope)
		}
	}
}

// checkArgs checks that an event has the arguments that an expression reads.
func (r *reader) checkArgs(expr *model.Expr, event *model.Event) {
	for _, sel := range expr.Reads(goexpr.Event) {
		if model.FindField(event.Args, sel.Name) == nil {
			r.fail(expr, sel.Node.Sel.Pos(), source.UnknownName, "event %q has no argument %q%s", event.Text, sel.Name, source.DidYouMean(sel.Name, spellings(event.Args)))
		}
	}
}

func (r *reader) forbidEvent(expr *model.Expr, what string) {
	for _, sel := range expr.Reads(goexpr.Event) {
		r.fail(expr, sel.Node.Pos(), source.UnknownName, "%s cannot read the event", what)
	}
}

// spellings returns a way to write each field in an expression.
func spellings(fields []*model.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		if names[i] = field.Text; !token.IsIdentifier(field.Text) && !token.IsKeyword(field.Text) {
			names[i] = field.Go
		}
	}
	return names
}

func describe(s *model.State) string {
	if s.IsRoot() {
		return "the machine"
	}
	return "state " + strconv.Quote(s.Text)
}
