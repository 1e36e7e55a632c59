package symbolic

import (
	"go/ast"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A site is a part of an expression that can panic or wrap.
type site struct {
	rule source.Rule
	pos  source.Pos
	// text is the part, and fault what can go wrong with it.
	text, fault string
}

// risks collects what can go wrong while the expressions of a step are evaluated, in their order.
type risks struct {
	sites []site
	// when has the condition on which it does go wrong at each site.
	when map[site]*smt.Term
	// panics is the condition that any of them has panicked.
	panics  *smt.Term
	guessed []guessUse
}

// A guessUse is a value that is not followed, and the condition that it is computed.
type guessUse struct {
	value
	when *smt.Term
}

func (s *System) newRisks() *risks { return &risks{when: map[site]*smt.Term{}, panics: s.False} }

// risk notes that a part of the expression goes wrong on a condition, if it is reached.
func (e evaluator) risk(rule source.Rule, n ast.Expr, fault string, condition *smt.Term) {
	if rule == source.Overflow && e.allowsOverflow || condition.IsFalse() {
		return
	}
	r, n := e.risks, e.inSpec(n)
	at := site{rule, e.expr.PosOf(n), e.quote(n), fault}
	if r.when[at] == nil {
		r.sites, r.when[at] = append(r.sites, at), e.False
	}
	r.when[at] = e.Or(r.when[at], e.And(e.reached, e.Not(r.panics), condition))
	if rule == source.Panic {
		r.panics = e.Or(r.panics, e.And(e.reached, condition))
	}
}
