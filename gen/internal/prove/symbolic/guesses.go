package symbolic

import (
	"fmt"
	"go/ast"
	"go/printer"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// An Unfollowed is a part of an expression that is taken to be any value of its type.
type Unfollowed struct {
	Pos  source.Pos
	Text string
	// end is where it ends in its expression, which starts at start.
	start, end token.Pos
}

// A guess is what is known of a variable that stands for something unfollowed.
type guess struct {
	// operands are the terms on which the true value depends.
	operands []*smt.Term
	// about is nil for a variable that only tells one unfollowed value from another.
	about *Unfollowed
}

// sameAnswer returns any value of a shape. Expressions are pure, so it is the same one whenever
// an operation has the same operands.
func (s *System) sameAnswer(operation string, sh *shape, operands ...value) value {
	var key strings.Builder
	var terms []*smt.Term
	fmt.Fprintf(&key, "%q %p", operation, sh)
	for _, operand := range operands {
		fmt.Fprintf(&key, " %p", operand.shape)
		for _, t := range operand.terms {
			fmt.Fprintf(&key, " %d", t.ID())
		}
		terms = append(terms, operand.terms...)
	}
	answer, known := s.answers[key.String()]
	if !known {
		answer = s.anyValue(sh)
		s.answers[key.String()] = answer
		for _, t := range answer.terms {
			s.guesses[t] = &guess{operands: terms}
		}
	}
	return answer
}

// identityOf returns the identity of the result of an operation.
func (s *System) identityOf(operation string, operands ...value) *smt.Term {
	return s.sameAnswer(operation, s.shapeOf(types.Typ[types.Float64]), operands...).identity()
}

// guess returns some value for a part of an expression that cannot be followed.
func (e evaluator) guess(n ast.Expr, operation string, operands ...value) value {
	sh := e.shapeAt(n)
	if sh.kind == boolean {
		sh = e.shapeOf(types.Typ[types.Bool])
	}
	return value{e.shapeAt(n), e.guessAs(sh, n, operation, operands...).terms}
}

func (e evaluator) guessAs(sh *shape, n ast.Expr, operation string, operands ...value) value {
	if condition, then, otherwise := split(operands); condition != nil && e.splits > 0 {
		first, second := e.when(condition), e.when(e.Not(condition))
		first.splits, second.splits = e.splits/4, e.splits-1
		return e.choose(condition, first.guessAs(sh, n, operation, then...), second.guessAs(sh, n, operation, otherwise...))
	}
	answer, about := e.sameAnswer(operation, sh, operands...), e.unfollowedAt(n)
	for _, t := range answer.terms {
		e.guesses[t].about = about
	}
	e.risks.guessed = append(e.risks.guessed, guessUse{answer, e.reached})
	return answer
}

// mostSplits is about how many rows of one event can set a field, for an invariant on it to be
// recognised in their guards.
const mostSplits = 16

// split returns a condition on which some values choose between two, and what they are on either
// side of it. So valid(data.x), after a row has set x to event.x, is the valid(event.x) of its guard.
func split(values []value) (condition *smt.Term, then, otherwise []value) {
	for _, v := range values {
		first, second := value{v.shape, slices.Clone(v.terms)}, value{v.shape, slices.Clone(v.terms)}
		for i, t := range v.terms {
			if on, yes, no := t.Choice(); on != nil && (condition == nil || on == condition) {
				condition, first.terms[i], second.terms[i] = on, yes, no
			}
		}
		then, otherwise = append(then, first), append(otherwise, second)
	}
	return condition, then, otherwise
}

// guessPart returns the identity of a string whose length is known.
func (e evaluator) guessPart(n ast.Expr, operation string, operands ...value) *smt.Term {
	return e.guessAs(e.shapeOf(types.Typ[types.Float64]), n, operation, operands...).identity()
}

// skip is guess for a part that is not looked into, such as a function literal.
func (e evaluator) skip(n ast.Expr) value {
	inputs := e.inputsIn(n)
	e.noteHiddenPanics(n, n, inputs...)
	operation := sourceOf(n)
	if id, ok := n.(*ast.Ident); ok {
		operation = fmt.Sprintf("%s %p", id.Name, e.spec.Info.Uses[id])
	}
	return e.guess(n, operation, inputs...)
}

// inputsIn returns the fields, the arguments and the parameters that n reads.
func (e evaluator) inputsIn(n ast.Node) (inputs []value) {
	for inner := range ast.Preorder(n) {
		if v, ok := e.read(inner); ok {
			inputs = append(inputs, v)
		}
	}
	return inputs
}

func sourceOf(n ast.Node) string {
	var out strings.Builder
	_ = printer.Fprint(&out, token.NewFileSet(), n) // A strings.Builder never fails.
	return out.String()
}

// inSpec returns n if the spec has it, and else the call of the helper that it is in.
func (e evaluator) inSpec(n ast.Expr) ast.Expr {
	if e.call != nil {
		return e.call
	}
	return n
}

// longestQuote is the most characters of an expression that a message has.
const longestQuote = 60

// quote returns a part of the spec's expression, on one line.
func (e evaluator) quote(n ast.Expr) string {
	words := []rune(strings.Join(strings.Fields(e.expr.TextOf(n)), " "))
	if len(words) > longestQuote {
		return string(words[:longestQuote-3]) + "..."
	}
	return string(words)
}

func (e evaluator) unfollowedAt(n ast.Expr) *Unfollowed {
	n = e.inSpec(n)
	if e.unfollowed[n] == nil {
		e.unfollowed[n] = &Unfollowed{e.expr.PosOf(n), e.quote(n), n.Pos(), n.End()}
	}
	return e.unfollowed[n]
}

// outermost returns those of some parts that are not inside another, each once, in file order.
func outermost(parts []*Unfollowed) (kept []Unfollowed) {
	slices.SortFunc(parts, func(a, b *Unfollowed) int {
		if a.start != b.start {
			return int(a.start - b.start)
		}
		return int(b.end - a.end)
	})
	end, seen := token.NoPos, map[source.Pos]bool{}
	for _, part := range parts {
		if part.start >= end && !seen[part.Pos] {
			kept = append(kept, *part)
		}
		end, seen[part.Pos] = max(end, part.end), true
	}
	return kept
}

// noteHiddenPanics notes that n may panic, if some code of it that is not followed could.
func (e evaluator) noteHiddenPanics(n ast.Expr, code ast.Node, inputs ...value) {
	if e.canPanic(code) {
		if e.event != nil {
			// A function literal can be called with any of the arguments.
			inputs = append(inputs, e.args)
		}
		panics := e.guessAs(e.shapeOf(types.Typ[types.Bool]), n, fmt.Sprint("panics at ", n.Pos()), inputs...)
		e.risk(source.Panic, n, "can panic", panics.term())
	}
}

// canPanic reports whether some code, or a function of the package that it names, divides by
// a variable, indexes, slices, asserts a type or calls panic.
func (s *System) canPanic(code ast.Node) bool {
	found, known := s.panicky[code]
	if known {
		return found
	}
	seen := map[ast.Node]bool{code: true}
	for queue := []ast.Node{code}; len(queue) > 0 && !found; queue = queue[1:] {
		ast.PreorderStack(queue[0], nil, func(n ast.Node, stack []ast.Node) bool {
			found = found || isRisky(s.spec.Info, n, stack)
			if id, ok := n.(*ast.Ident); ok && s.spec.Info.Uses[id] != nil {
				if helper := s.helpers[s.spec.Info.Uses[id].Pos()]; helper != nil && !seen[helper] {
					seen[helper], queue = true, append(queue, helper)
				}
			}
			// A method's receiver has been evaluated, and so is not hidden.
			selector, isSelector := n.(*ast.SelectorExpr)
			if isSelector && n == code {
				queue = append(queue, selector.Sel)
			}
			return !isSelector || n != code
		})
	}
	s.panicky[code] = found
	return found
}

func isRisky(info *types.Info, n ast.Node, stack []ast.Node) bool {
	divides := func(op token.Token, divisor ast.Expr) bool {
		return slices.Contains([]token.Token{token.QUO, token.REM, token.QUO_ASSIGN, token.REM_ASSIGN}, op) &&
			info.Types[divisor].Value == nil && typecheck.BasicInfo(info.TypeOf(divisor))&types.IsInteger != 0
	}
	switch n := n.(type) {
	case *ast.BinaryExpr:
		return divides(n.Op, n.Y)
	case *ast.AssignStmt:
		return divides(n.Tok, n.Rhs[0])
	case *ast.SliceExpr:
		return n.Low != nil || n.High != nil
	case *ast.TypeAssertExpr:
		_, hasOK := info.TypeOf(n).(*types.Tuple)
		return n.Type != nil && !hasOK
	case *ast.Ident:
		return info.Uses[n] == types.Universe.Lookup("panic")
	case *ast.IndexExpr:
		if !info.Types[n.Index].IsValue() {
			return false
		}
		_, isMap := info.TypeOf(n.X).Underlying().(*types.Map)
		return !isMap && !slices.ContainsFunc(stack, func(outer ast.Node) bool {
			loop, ok := outer.(*ast.RangeStmt)
			return ok && loop.Key != nil && sourceOf(loop.Key) == sourceOf(n.Index) && sourceOf(loop.X) == sourceOf(n.X)
		})
	default:
		return false
	}
}
