package emit

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// ruledOut reports whether a guard has just tested the very same thing, which
// is common and would cost the method its inlining.
func (m *mover) ruledOut(broken condition, invariant *model.Expr, guards []model.Guard) bool {
	return m.callsOnlyLen(invariant) && slices.ContainsFunc(guards, func(guard model.Guard) bool {
		return slices.Equal(broken.snippet, m.fails(guard.If, m.inputs).snippet)
	})
}

// keptByLiterals reports whether a step sets every field that an invariant reads
// to a literal, and those keep it. The check would be dead code.
func (m *mover) keptByLiterals(invariant *model.Invariant, step *model.Step) bool {
	literals := inputs{next: map[*model.Field]string{}}
	for _, assign := range step.Assigns {
		if assign.Expr == nil || !slices.Contains(invariant.Fields, assign.Field) || !m.typed.Expr(assign.Expr, m.event).Exact {
			continue
		}
		// Exact literals are ints and strings. With its type, one that overflows
		// in the invariant is an error here, and so keeps the check.
		if literal, ok := assign.Expr.Node.(*ast.BasicLit); ok {
			literals.next[assign.Field] = strings.ToLower(literal.Kind.String()) + "(" + literal.Value + ")"
		}
	}
	var src strings.Builder
	for _, p := range m.translate(invariant.Expr, literals).whole() {
		if p.path != "" {
			return false
		}
		src.WriteString(p.text)
	}
	// Any other field, and any name from the package, is undefined here.
	result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, src.String())
	return err == nil && result.Value != nil && constant.BoolVal(result.Value) && m.callsOnlyLen(invariant.Expr)
}

func (m *mover) callsOnlyLen(expr *model.Expr) bool {
	for n := range ast.Preorder(expr.Node) {
		if call, ok := n.(*ast.CallExpr); ok && !m.translate(expr, m.inputs).isLength(call) {
			return false
		}
	}
	return true
}
