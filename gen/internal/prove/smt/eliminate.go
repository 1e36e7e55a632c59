package smt

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// An Eliminator is a z3 process that removes quantifiers.
type Eliminator struct{ *Solver }

// StartEliminator starts one, which ends with ctx or with Close.
func StartEliminator(ctx context.Context) Eliminator { return Eliminator{start(ctx)} }

// Eliminate returns a condition without the variables in some and all. It holds where there are
// values of some for which t holds, whatever the values of all. It is nil if z3 cannot find one.
func (s Eliminator) Eliminate(b *Builder, limit time.Duration, some, all []*Term, t *Term) *Term {
	reader := termReader{b, map[string]*Term{}, map[*sexpr]*Term{}}
	isFree := func(part *Term) bool { return part.IsVariable() || !part.isLinear() }
	isBound, isLinear := map[*Term]bool{}, true
	var declarations strings.Builder
	Walk(map[*Term]bool{}, func(part *Term) {
		isBound[part] = slices.Contains(some, part) || slices.Contains(all, part) || slices.ContainsFunc(part.args, func(arg *Term) bool { return isBound[arg] })
		isLinear = isLinear && (part.isLinear() || !isBound[part])
		if isFree(part) && !isBound[part] {
			reader.variables[part.name(0)] = part
			declarations.WriteString(part.declaration(0))
		}
	}, t)
	if !isLinear {
		return nil
	}
	body := withLets(t.name(0), isFree, t)
	if len(all) > 0 {
		body = call("forall", binders(all), call("=>", allInBounds(all), body))
	}
	s.send("(push) %s (assert %s)", declarations.String(), call("exists", binders(some), call("and", allInBounds(some), body)))
	tactic := fmt.Sprintf("(or-else (try-for (then simplify qe2) %d) skip)", max(limit.Milliseconds(), 1))
	answer := s.ask(limit, call("apply", tactic)).expand(map[string]*sexpr{})
	s.pushed = true
	if answer.head() != "goals" || len(answer.list) != 2 {
		return nil
	}
	formulas := answer.list[1].list[1:]
	end := slices.IndexFunc(formulas, func(e *sexpr) bool { return e.atom == ":precision" })
	if end < 0 || formulas[end+1].atom != "precise" {
		return nil
	}
	return reader.term(&sexpr{list: append([]*sexpr{{atom: "and"}}, formulas[:end]...)})
}

// A termReader makes terms of z3's answers.
type termReader struct {
	*Builder
	variables map[string]*Term
	read      map[*sexpr]*Term
}

// term returns nil for anything that it does not know, such as a quantifier.
func (r termReader) term(e *sexpr) *Term {
	if t, known := r.read[e]; known {
		return t
	}
	switch n := e.constant(); {
	case e.atom == "true" || e.atom == "false":
		return r.Bool(e.atom == "true")
	case n != nil:
		return r.Big(n)
	case len(e.list) == 0:
		return r.variables[e.atom]
	}
	var args []*Term
	for _, item := range e.list[1:] {
		args = append(args, r.term(item))
	}
	r.read[e] = nil
	if !slices.Contains(args, nil) {
		r.read[e] = r.operation(e.head(), args)
	}
	return r.read[e]
}

func (r termReader) operation(op string, args []*Term) *Term {
	folded := map[string]func(x, y *Term) *Term{"+": r.Add, "-": r.Sub, "*": r.Mul}
	switch {
	case op == "and":
		return r.And(args...)
	case op == "or":
		return r.Or(args...)
	case op == "not":
		return r.Not(args[0])
	case op == "ite":
		return r.If(args[0], args[1], args[2])
	case op == "-" && len(args) == 1:
		return r.Neg(args[0])
	case folded[op] != nil:
		result := args[0]
		for _, arg := range args[1:] {
			result = folded[op](result, arg)
		}
		return result
	case len(args) != 2:
		return nil
	}
	switch x, y := args[0], args[1]; {
	case op == "=":
		return r.Equal(x, y)
	case op == "=>":
		return r.Implies(x, y)
	case op == "<=":
		return r.AtMost(x, y)
	case op == ">=":
		return r.AtMost(y, x)
	case op == "<":
		return r.Less(x, y)
	case op == ">":
		return r.Less(y, x)
	case op == "div" && y.low.Sign() > 0:
		return r.Div(x, y)
	case op == "mod" && y.low.Sign() > 0:
		return r.Mod(x, y)
	default:
		return nil
	}
}
