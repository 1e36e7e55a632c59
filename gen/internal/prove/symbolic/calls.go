package symbolic

import (
	"go/ast"
	"go/types"
	"math/big"
	"time"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/proveimpl/script"
	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// deepestHelper is how many helpers, each called by the one before, are followed.
const deepestHelper = 8

func (e evaluator) callOf(n *ast.CallExpr) value {
	if e.spec.Info.Types[n.Fun].IsType() {
		return e.conversion(n)
	}
	if len(n.Args) == 1 {
		if _, passesSeveral := e.spec.Info.TypeOf(n.Args[0]).(*types.Tuple); passesSeveral {
			return e.skip(n)
		}
	}
	switch callee := typeutil.Callee(e.spec.Info, n).(type) {
	case *types.Builtin:
		return e.builtin(n, callee.Name())
	case *types.Func:
		return e.function(n, callee)
	default:
		operands := e.operands(append([]ast.Expr{n.Fun}, n.Args...)...)
		if e.isNilFollowed(operands[0]) {
			e.risk(source.Panic, n, "can call a nil function", e.Not(e.isSet(operands[0])))
		}
		return e.guess(n, "call", operands...)
	}
}

// operands evaluates those of some expressions that are values, and not types or nil.
func (e evaluator) operands(exprs ...ast.Expr) (values []value) {
	for _, n := range exprs {
		if known := e.spec.Info.Types[n]; known.IsNil() {
			values = append(values, e.zero(e.shapeOf(types.Universe.Lookup("any").Type())))
		} else if known.IsValue() {
			values = append(values, e.value(n))
		}
	}
	return values
}

func (e evaluator) conversion(n *ast.CallExpr) value {
	want := e.shapeAt(n)
	if e.spec.Info.Types[n.Args[0]].IsNil() {
		return e.zero(want)
	}
	x := e.value(n.Args[0])
	isBytes := func(sh *shape) bool {
		return types.Identical(sh.goType.Underlying(), types.NewSlice(types.Typ[types.Byte]))
	}
	switch {
	case x.kind == integer && want.kind == integer:
		return e.wrapped(n, want, x.term())
	case x.isLike(want) || types.IsInterface(want.goType):
		return e.assignable(want, x)
	case x.kind == text && isBytes(want):
		return want.of(x.term(), e.True, e.identityOf("bytes", x))
	case isBytes(x.shape) && want.kind == text:
		return want.of(x.term(), e.guessPart(n, "string", x))
	default:
		return e.guess(n, "conversion", x)
	}
}

func (e evaluator) builtin(n *ast.CallExpr, name string) value {
	sh, args := e.shapeAt(n), e.operands(n.Args...)
	switch {
	case name == "len" && e.length(args[0]) != nil:
		return sh.of(e.length(args[0]))
	case (name == "min" || name == "max") && sh.kind == integer:
		best := args[0].term()
		for _, other := range args[1:] {
			isBetter := e.Less(other.term(), best)
			if name == "max" {
				isBetter = e.Less(best, other.term())
			}
			best = e.If(isBetter, other.term(), best)
		}
		return sh.of(best)
	case name == "append":
		added := e.Int(len(args) - 1)
		if n.Ellipsis.IsValid() {
			added = e.Int(0)
			if !e.spec.Info.Types[n.Args[1]].IsNil() {
				added = args[1].term()
			}
		}
		return sh.of(e.Add(args[0].term(), added), e.isSet(args[0]), e.identityOf(sourceOf(n), args...))
	case name == "new" && len(args) == 1:
		return e.pointerTo(sh, args[0])
	default:
		return e.guess(n, name, args...)
	}
}

// function evaluates the call of a function or a method that is named.
func (e evaluator) function(n *ast.CallExpr, callee *types.Func) value {
	signature, exprs := callee.Signature(), n.Args
	var params []*types.Var
	if selector, ok := ast.Unparen(n.Fun).(*ast.SelectorExpr); ok && signature.Recv() != nil {
		params = append(params, signature.Recv())
		if !e.spec.Info.Types[selector.X].IsType() {
			exprs = append([]ast.Expr{selector.X}, exprs...)
		}
	}
	args := e.operands(exprs...)
	if len(exprs) > len(n.Args) {
		args[0] = e.receiver(n, args[0], signature.Recv().Type())
	}
	// A method may be promoted, or take the address of its receiver.
	isPlain := len(params) == 0 || types.Identical(args[0].goType, params[0].Type())
	if isPlain && len(args) > 0 && len(params) > 0 {
		if result, ok := e.timeMethod(n, callee, args); ok {
			return result
		}
	}
	body := e.onlyResult(callee)
	if !isPlain || body == nil || e.depth == deepestHelper {
		e.noteHiddenPanics(n, n.Fun, args...)
		return e.guess(n, sourceOf(calleeOf(n, len(params) > 0))+" "+callee.FullName()+" "+spread(n), args...)
	}
	inner := e
	inner.call, inner.params, inner.depth = e.inSpec(n), map[types.Object]value{}, e.depth+1
	for param := range signature.Params().Variables() {
		params = append(params, param)
	}
	for i, param := range params {
		inner.params[param] = e.zero(e.shapeOf(param.Type()))
		if !e.spec.Info.Types[exprs[i]].IsNil() {
			inner.params[param] = e.assignable(e.shapeOf(param.Type()), args[i])
		}
	}
	return inner.as(e.shapeAt(n), body)
}

// receiver returns what a method that wants some type is given when it is called on v.
func (e evaluator) receiver(n *ast.CallExpr, v value, want types.Type) value {
	switch {
	case !e.isNilFollowed(v):
	case v.kind == pointer && !types.Identical(v.goType, want):
		return e.target(n, v, e.shapeOf(v.goType.Underlying().(*types.Pointer).Elem()))
	case types.IsInterface(v.goType):
		e.risk(source.Panic, n, "can call a method of nil", e.Not(e.isSet(v)))
	}
	return v
}

// isNilFollowed reports whether v can be nil by its type, and is not a guess. A call through
// a guess, such as a variable of the package, is taken not to panic.
func (s *System) isNilFollowed(v value) bool {
	return (v.kind == pointer || v.kind == handle) && s.guesses[v.term()] == nil
}

// calleeOf returns what a call names, with any type arguments but without a receiver.
func calleeOf(n *ast.CallExpr, isMethod bool) ast.Expr {
	if isMethod {
		return ast.Unparen(n.Fun).(*ast.SelectorExpr).Sel
	}
	return n.Fun
}

func spread(n *ast.CallExpr) string {
	if n.Ellipsis.IsValid() {
		return "..."
	}
	return ""
}

// onlyResult returns the expression that is all the body of one of the package's functions, or nil.
func (s *System) onlyResult(callee *types.Func) ast.Expr {
	declaration, signature := s.helpers[callee.Pos()], callee.Signature()
	if declaration == nil || len(declaration.Body.List) != 1 || signature.Variadic() || signature.TypeParams().Len()+signature.RecvTypeParams().Len() > 0 || callee.Origin() != callee {
		return nil
	}
	if statement, ok := declaration.Body.List[0].(*ast.ReturnStmt); ok && len(statement.Results) == 1 {
		return statement.Results[0]
	}
	return nil
}

// timeMethod follows those of package time that put times in order, or add to them.
func (e evaluator) timeMethod(n *ast.CallExpr, callee *types.Func, args []value) (value, bool) {
	sh, t := e.shapeAt(n), args[0].term
	other := func() *smt.Term { return args[1].term() }
	switch callee.FullName() {
	case "(time.Time).Before":
		return sh.of(e.Less(t(), other())), true
	case "(time.Time).After":
		return sh.of(e.Less(other(), t())), true
	case "(time.Time).Equal":
		return sh.of(e.Equal(t(), other())), true
	case "(time.Time).Compare":
		return sh.of(e.If(e.Less(t(), other()), e.Int(-1), e.If(e.Less(other(), t()), e.Int(1), e.Int(0)))), true
	case "(time.Time).IsZero":
		return sh.of(e.Equal(t(), e.Int(0))), true
	case "(time.Time).Add":
		e.assume(timesAreNear)
		return sh.of(e.Add(t(), other()), args[0].identity()), true
	case "(time.Time).Sub":
		between, least, most := e.Sub(t(), other()), e.Big(sh.parts[0].low), e.Big(sh.parts[0].high)
		return sh.of(e.If(e.Less(between, least), least, e.If(e.Less(most, between), most, between))), true
	case "(time.Time).UTC", "(time.Time).Local":
		return sh.of(t(), e.identityOf(callee.Name(), args[0])), true
	case "(time.Time).Unix":
		e.assume(timesAreNear)
		return sh.of(e.Div(e.Sub(t(), e.Big(script.Nanoseconds(time.Unix(0, 0)))), e.Big(big.NewInt(int64(time.Second))))), true
	case "(time.Duration).Nanoseconds":
		return sh.of(t()), true
	default:
		return value{}, false
	}
}
