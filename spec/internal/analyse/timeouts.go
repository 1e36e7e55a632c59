package analyse

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// timeoutArguments reports a timeout whose event needs an argument.
func timeoutArguments(p *pass) {
	for _, t := range p.m.Timeouts() {
		if i := slices.IndexFunc(t.Event.Args, func(arg *model.Field) bool { return !arg.Optional && !arg.Now }); i >= 0 {
			p.Errorf(t.EventPos, source.BadTimeout, "event %q has arguments, which a timeout cannot give; make %q optional", t.Event.Text, t.Event.Args[i].Text)
		}
	}
}

// sharedTimeoutEvents reports timeouts of one event in states that are in different regions.
// Every region is offered an event, so whichever came first would fire both.
func sharedTimeoutEvents(p *pass) {
	// If any two owners of an event are apart, two that follow each other are.
	lastOwner := map[*model.Event]*model.State{}
	for s, t := range p.m.Timeouts() {
		if other := lastOwner[t.Event]; other != nil && model.Apart(other, s) {
			p.Errorf(t.EventPos, source.BadTimeout, "states %q and %q can be active together, and each has a timeout that fires %q, so the earlier one would end both waits; give them different events",
				other.Text, s.Text, t.Event.Text)
		}
		lastOwner[t.Event] = s
	}
}

// zeroTimeouts warns of "after: 0s", which reads as "at once" and means "never".
func zeroTimeouts(p *pass) {
	for s, t := range p.m.Timeouts() {
		zero := t.Expr == nil && t.Fixed == 0 || t.Expr != nil && isZero(t.Expr.Node)
		if t.TextPos.IsValid() && zero && !t.At && !s.Allows(source.ZeroTimeout) {
			p.Warnf(t.TextPos, source.ZeroTimeout, "a duration of zero means no timeout, so this one never fires; remove it, or write 1ns to fire at once")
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
// refused when it is due. With regions, it is enough that one of them takes it.
func unhandledTimeouts(p *pass) {
	for s, t := range p.m.Timeouts() {
		if !t.EventPos.IsValid() {
			continue
		}
		accepts := func(leaf *model.State) bool { return leaf.Cell(t.Event) != nil && !leaf.Cell(t.Event).Refusable() }
		for _, leaf := range s.Leaves() {
			switch cell := leaf.Cell(t.Event); {
			case leaf.Finishes() || leaf.Accompanied(accepts):
				continue
			case cell == nil:
				p.Errorf(t.EventPos, source.BadTimeout, "the timeout covers state %q, which has no row for %q; add one, with ignore: true if nothing is to happen there", leaf.Text, t.Event.Text)
			default:
				p.Errorf(t.EventPos, source.BadTimeout, "the timeout covers state %q, where a guard can refuse %q; add a last row without a guard", leaf.Text, t.Event.Text)
			}
			break
		}
	}
}
