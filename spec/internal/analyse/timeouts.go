package analyse

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// timeouts yields every timeout with the state, or the root, that owns it.
func timeouts(m *model.Machine) iter.Seq2[*model.State, *model.Timeout] {
	return func(yield func(*model.State, *model.Timeout) bool) {
		for _, s := range m.RootAndStates() {
			if s.Timeout != nil && !yield(s, s.Timeout) {
				return
			}
		}
	}
}

// timeoutArguments reports a timeout whose event has arguments.
func timeoutArguments(p *pass) {
	for _, t := range timeouts(p.m) {
		if len(t.Event.Args) > 0 {
			p.Errorf(t.EventPos, source.BadTimeout, "event %q has arguments, which a timeout cannot give", t.Event.Text)
		}
	}
}

// zeroTimeouts warns of "after: 0s", which reads as "at once" and means "never".
func zeroTimeouts(p *pass) {
	for s, t := range timeouts(p.m) {
		zero := t.After == nil && t.Fixed == 0 || t.After != nil && isZero(t.After.Node)
		if t.AfterPos.IsValid() && zero && !s.Allows(source.ZeroTimeout) {
			p.Warnf(t.AfterPos, source.ZeroTimeout, "a duration of zero means no timeout, so this one never fires; remove it, or write 1ns to fire at once")
		}
	}
}

// isZero recognises a zero that is written out in Go, as in 0 * time.Second or
// time.Duration(0). A named constant may be a setting, and is left alone.
func isZero(expr ast.Expr) bool {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.BasicLit:
		return expr.Value == "0"
	case *ast.BinaryExpr:
		return expr.Op == token.MUL && (isZero(expr.X) || isZero(expr.Y))
	case *ast.CallExpr:
		return types.ExprString(expr.Fun) == "time.Duration" && len(expr.Args) == 1 && isZero(expr.Args[0])
	default:
		return false
	}
}

// unhandledTimeouts reports the first leaf in which a timeout's event can be
// refused when it is due.
func unhandledTimeouts(p *pass) {
	for s, t := range timeouts(p.m) {
		if !t.EventPos.IsValid() {
			continue
		}
		for _, leaf := range s.Leaves() {
			switch cell := leaf.Cell(t.Event); {
			case leaf.Final:
				continue
			case cell == nil:
				p.Errorf(t.EventPos, source.BadTimeout, "the timeout covers state %q, which has no row for %q", leaf.Text, t.Event.Text)
			case cell.Refusable():
				p.Errorf(t.EventPos, source.BadTimeout, "the timeout covers state %q, where a guard can refuse %q; add a last row without a guard", leaf.Text, t.Event.Text)
			default:
				continue
			}
			break
		}
	}
}
