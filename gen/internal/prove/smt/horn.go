package smt

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"time"
)

// A Rule is one way in which some variables can change.
type Rule struct {
	When *Term
	// Next has the new value of each variable.
	Next []*Term
}

// A Reach asks whether variables that start as zero can come to where Goal holds. Any other
// variable in its terms takes a new value each time.
type Reach struct {
	Variables []*Term
	Rules     []Rule
	Goal      *Term
}

const relation = "reached"

// Solve asks z3's engine for Horn clauses. If the goal is possible, it also returns the values
// of the variables after each rule on the way. That path may not be real if it multiplies or
// divides by a variable of more than a byte, since the engine takes only linear arithmetic.
func (r Reach) Solve(ctx context.Context, limit time.Duration) (Answer, [][]*big.Int, error) {
	s := start(ctx)
	defer s.Close()
	s.send("(set-option :produce-proofs true) (set-logic HORN)")
	// These would leave steps or variables out of the proof, from which the path is read.
	for _, option := range []string{"slice", "inline_linear", "inline_eager", "subsumption_checker", "compress_unbound"} {
		s.send("(set-option :fp.xform.%s false)", option)
	}
	var sorts, zeros []string
	for _, v := range r.Variables {
		zero := Term{low: v.low, value: new(big.Int)}
		sorts, zeros = append(sorts, v.sort()), append(zeros, zero.name(0))
	}
	s.send("(declare-fun %s %s Bool)", relation, call("", sorts...))
	s.send("(assert %s)", call(relation, zeros...))
	for _, rule := range r.Rules {
		s.send("(assert %s)", r.clause(rule.When, call(relation, names(0, rule.Next)...), rule.Next))
	}
	s.send("(assert %s)", r.clause(r.Goal, "false", nil))
	// The clauses can all hold only if the goal is out of reach.
	switch s.checkSat(limit) {
	case Possible:
		return Impossible, nil, nil
	case Impossible:
		if path := pathIn(s.ask(limit, "(get-proof)").expand(map[string]*sexpr{})); len(path) > 0 {
			return Possible, path[1:], nil
		}
	}
	return Unknown, nil, s.err
}

// clause returns the formula that head follows from a condition on variables that are reached.
func (r Reach) clause(when *Term, head string, inHead []*Term) string {
	terms := slices.Concat(r.Variables, inHead, []*Term{when})
	isFree := func(t *Term) bool { return t.IsVariable() || !t.isLinear() }
	body := []string{call(relation, names(0, r.Variables)...), when.name(0)}
	var free []*Term
	var helpers []string
	Walk(map[*Term]bool{}, func(t *Term) {
		if isFree(t) {
			free, body = append(free, t), append(body, t.linearFacts())
			if !t.IsVariable() && t.args[1].width() <= widestExact {
				declared, fact := t.exactFacts()
				helpers, body = append(helpers, declared...), append(body, fact)
			}
		}
	}, terms...)
	implication := call("=>", call("and", append(body, allInBounds(free))...), head)
	return call("forall", binders(free, helpers...), withLets(implication, isFree, terms...))
}

// linearFacts returns what linear arithmetic can say of a product, a quotient or a remainder.
func (t *Term) linearFacts() string {
	if t.IsVariable() {
		return "true"
	}
	result, x, y := t.name(0), t.args[0].name(0), t.args[1].name(0)
	switch t.op {
	case "mod":
		return call("and", call("<", result, y), call("=>", call("<=", "0", x), call("<=", result, x)))
	case "div":
		return call("ite", call("<=", "0", x), call("<=", "0", result, x), call("<=", x, result, "(- 1)"))
	default:
		isZero := call("=", call("=", result, "0"), call("or", call("=", x, "0"), call("=", y, "0")))
		grows := call("=>", call("and", call("<", "0", x), call("<", "0", y)), call("and", call("<=", x, result), call("<=", y, result)))
		return call("and", isZero, grows)
	}
}

// widestExact is the most bits of a second operand for which exactFacts is worth its size.
const widestExact = 10

// exactFacts returns a linear formula that defines a product, a quotient or a remainder, by the
// bits of its second operand. It also returns the binders of the variables that it adds.
func (t *Term) exactFacts() (helpers []string, fact string) {
	result, x, y := t.name(0), t.args[0].name(0), t.args[1]
	factor := map[string]string{"*": x, "div": result, "mod": result + "_quotient"}[t.op]
	var bits, products []string
	for i := range y.width() {
		bit, weight := fmt.Sprintf("%s_bit%d", result, i), big.NewInt(1<<i)
		if i == y.width()-1 {
			weight.Neg(weight)
		}
		helpers = append(helpers, call(bit, "Bool"))
		bits, products = append(bits, call("ite", bit, numeral(weight), "0")), append(products, call("ite", bit, call("*", numeral(weight), factor), "0"))
	}
	product := call("+", products...)
	switch t.op {
	case "*":
		fact = call("=", result, product)
	case "div":
		fact = call("and", call("<=", product, x), call("<", x, call("+", product, y.name(0))))
	default:
		helpers, fact = append(helpers, call(factor, "Int")), call("=", x, call("+", product, result))
	}
	return helpers, call("and", call("=", y.name(0), call("+", bits...)), fact)
}

// pathIn returns the values that a proof shows to be reached, the earliest first.
func pathIn(proof *sexpr) (path [][]*big.Int) {
	seen := map[*sexpr]bool{}
	var visit func(e *sexpr)
	visit = func(e *sexpr) {
		if seen[e] || e.head() == "forall" {
			return
		}
		seen[e] = true
		for _, item := range e.list {
			visit(item)
		}
		if e.head() != relation {
			return
		}
		var values []*big.Int
		for _, arg := range e.list[1:] {
			values = append(values, arg.constant())
		}
		isSame := func(x, y *big.Int) bool { return x.Cmp(y) == 0 }
		if !slices.Contains(values, nil) && (path == nil || !slices.EqualFunc(values, path[len(path)-1], isSame)) {
			path = append(path, values)
		}
	}
	visit(proof)
	return path
}
