package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/jsonform"
	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// checkCopyable refuses a field that would keep a machine from being copied.
func checkCopyable(field *model.Field, t types.Type, report *source.Report) {
	if holdsLock(t, map[types.Type]bool{}) {
		report.Errorf(field.Type.Pos, source.TypeError, "%s holds a lock and must not be copied, but machines and events are; use a pointer", field.Type.Text)
	}
}

// holdsLock follows go vet's copylocks.
func holdsLock(t types.Type, seen map[types.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch u := t.Underlying().(type) {
	case *types.Array:
		return holdsLock(u.Elem(), seen)
	case *types.Struct:
		if locks(jsonform.Method(t, "Lock")) && locks(jsonform.Method(t, "Unlock")) && types.NewMethodSet(t).Lookup(nil, "Lock") == nil {
			return true
		}
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(member *types.Var) bool { return holdsLock(member.Type(), seen) })
	default:
		return false
	}
}

// locks reports whether a method has the signature of sync.Locker's. That of an
// event named lock does not.
func locks(method *types.Selection) bool {
	return method != nil && types.Identical(method.Type(), types.NewSignatureType(nil, nil, nil, nil, nil, false))
}

// checkPointers refuses a new value that points into the machine's own memory,
// which later moves overwrite and copies must not share. Lending it to a
// function is fine.
func checkPointers(expr *typecheck.Expr, info *types.Info, report *source.Report) {
	ast.PreorderStack(expr.Syntax, nil, func(n ast.Node, stack []ast.Node) bool {
		var target ast.Expr
		mend := "write new(…) around the value"
		switch n := n.(type) {
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				target = n.X
			}
		case *ast.SliceExpr:
			if is[*types.Array](info.TypeOf(n.X)) {
				target, mend = n.X, "wrap it in slices.Clone"
			}
		}
		if target != nil && isInMachine(target, info) && (len(stack) == 0 || !borrows(stack[len(stack)-1], n, info)) {
			report.Errorf(expr.PosOf(n), source.TypeError, "this points into the machine, which its copies must not share; %s", mend)
		}
		return true
	})
}

// borrows reports whether parent is a call that need not keep its argument arg.
// Conversions, new and append are known to keep theirs, unless they copy from it.
func borrows(parent, arg ast.Node, info *types.Info) bool {
	call, ok := parent.(*ast.CallExpr)
	if !ok {
		return false
	}
	fun := info.Types[call.Fun]
	if fun.IsType() {
		return typecheck.BasicInfo(fun.Type)&types.IsString != 0 || is[*types.Array](fun.Type)
	}
	name, _ := ast.Unparen(call.Fun).(*ast.Ident)
	if !fun.IsBuiltin() || name == nil {
		return true
	}
	spread := call.Ellipsis.IsValid() && arg == call.Args[len(call.Args)-1]
	return name.Name != "new" && (name.Name != "append" || spread)
}

// isInMachine reports whether x is a data field, or a part of one that no pointer
// or slice leads to.
func isInMachine(x ast.Expr, info *types.Info) bool {
	switch x := ast.Unparen(x).(type) {
	case *ast.Ident:
		return x.Name == goexpr.Data
	case *ast.SelectorExpr:
		return is[*types.Struct](info.TypeOf(x.X)) && isInMachine(x.X, info)
	case *ast.IndexExpr:
		return is[*types.Array](info.TypeOf(x.X)) && isInMachine(x.X, info)
	default:
		return false
	}
}

// is reports whether t's underlying type is of a kind.
func is[Kind types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(Kind)
	return ok
}
