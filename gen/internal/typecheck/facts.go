package typecheck

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/fsmkit/fsmkit/gen/internal/emit"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// learn records what the emitter needs to know, and reports what is wrong
// although Go would accept it.
func (f *probeFile) learn(info *types.Info, report *source.Report) {
	facts := emit.Facts{Uses: map[emit.Use]emit.UseFacts{}, Zeros: map[*model.Field]string{}}
	fieldTypes := map[*model.Field]types.Type{}
	for _, p := range f.probes {
		if p.fill != nil || p.expr().Bad {
			continue
		}
		subject := p.subject
		if p.field != nil {
			if t := info.TypeOf(subject); t != nil {
				fieldTypes[p.field], facts.Zeros[p.field] = t, zeroOf(t)
				checkCopyable(p.field, t, report)
			}
			continue
		}
		value := info.Types[subject]
		use := emit.UseFacts{Constant: value.Value != nil || value.IsNil(), Floats: hasFloats(subject, info), NamedBool: p.isNamedBool(info)}
		if want := fieldTypes[p.target]; want != nil {
			f.checkPointers(p, info, report)
			own := ownType(subject, info)
			use.Exact = own != nil && types.Identical(own, want)
		}
		facts.Uses[p.use] = use
		if p.isDuration && value.Value != nil && value.Value.String() != "0" && !mentionsNamedType(subject, info) {
			report.Errorf(p.use.Expr.Pos, source.BadTimeout, "a plain number counts nanoseconds; multiply it by a unit such as time.Second")
		}
	}
	facts.Tests = f.testFacts(info, fieldTypes)
	f.unit.Facts = facts
	warnUnsavable(f.unit.Machine, fieldTypes, report)
}

// unchecked returns the types and expressions that the checker gave no type.
func (f *probeFile) unchecked(info *types.Info) []*model.Expr {
	var exprs []*model.Expr
	for _, p := range f.probes {
		if p.fill != nil || f.unit.Machine.Broken {
			continue
		}
		if t := info.TypeOf(p.subject); t == nil || t.Underlying() == types.Typ[types.Invalid] {
			exprs = append(exprs, p.expr())
		}
	}
	return exprs
}

// fieldType returns the type of a data field, or nil if it has none.
func (f *probeFile) fieldType(field *model.Field, pkg *types.Package) types.Type {
	if data := pkg.Scope().Lookup(f.unit.Names.Data); data != nil {
		if member, _, _ := types.LookupFieldOrMethod(data.Type(), false, pkg, field.Go); member != nil {
			return member.Type()
		}
	}
	return nil
}

func basicInfo(t types.Type) types.BasicInfo {
	if t != nil {
		if basic, ok := t.Underlying().(*types.Basic); ok {
			return basic.Info()
		}
	}
	return 0
}

// isString is false for a named string, such as an enum.
func isString(t types.Type) bool { return t != nil && types.Identical(t, types.Typ[types.String]) }

func zeroOf(t types.Type) string {
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return ""
	}
	switch info := basicInfo(t); {
	case info&types.IsBoolean != 0:
		return "false"
	case info&types.IsString != 0:
		return `""`
	case info&types.IsNumeric != 0:
		return "0"
	default:
		return "nil"
	}
}

func hasFloats(expr ast.Expr, info *types.Info) bool {
	for n := range ast.Preorder(expr) {
		if part, ok := n.(ast.Expr); ok && basicInfo(info.Types[part].Type)&types.IsFloat != 0 {
			return true
		}
	}
	return false
}

// ownType returns the type that "x := expr" would give x, or nil if unsure. The
// checker records the type that an untyped expression takes from its context,
// so those are worked out here.
func ownType(expr ast.Expr, info *types.Info) types.Type {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.BasicLit:
		return map[token.Token]types.Type{token.INT: types.Typ[types.Int], token.STRING: types.Typ[types.String]}[expr.Kind]
	case *ast.Ident:
		return objectType(info.Uses[expr])
	case *ast.SelectorExpr:
		if _, ok := info.Uses[expr.Sel].(*types.Const); ok {
			return objectType(info.Uses[expr.Sel])
		}
	case *ast.UnaryExpr:
		if expr.Op != token.AND && expr.Op != token.ARROW {
			return ownType(expr.X, info)
		}
	case *ast.BinaryExpr:
		return binaryType(expr, info)
	case *ast.CallExpr:
		if info.Types[expr].Value != nil && !info.Types[expr.Fun].IsType() {
			return nil // min(1, 2) is untyped
		}
	}
	return info.TypeOf(expr)
}

func objectType(object types.Object) types.Type {
	if object == nil {
		return nil
	}
	return types.Default(object.Type())
}

func binaryType(expr *ast.BinaryExpr, info *types.Info) types.Type {
	switch {
	case expr.Op.Precedence() == token.EQL.Precedence():
		return types.Typ[types.Bool]
	case info.Types[expr].Value != nil:
		return nil
	case expr.Op != token.SHL && expr.Op != token.SHR && info.Types[expr.X].Value != nil:
		return ownType(expr.Y, info)
	default:
		return ownType(expr.X, info)
	}
}

// mentionsNamedType reports whether a constant expression has a part that is not
// a plain number.
func mentionsNamedType(expr ast.Expr, info *types.Info) bool {
	for n := range ast.Preorder(expr) {
		if id, ok := n.(*ast.Ident); ok && info.Uses[id] != nil {
			if _, named := types.Unalias(info.Uses[id].Type()).(*types.Named); named {
				return true
			}
		}
	}
	return false
}
