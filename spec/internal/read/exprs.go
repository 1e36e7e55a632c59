package read

import (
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
func (r *reader) expr(n *node) *model.Expr { return r.goSource(n, "expression") }
