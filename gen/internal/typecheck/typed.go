package typecheck

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A Spec is a machine with the Go types of its fields and expressions. What has
// a type error is left out.
type Spec struct {
	Machine *model.Machine
	Names   *names.Machine
	// Package is the output package, and Info describes its syntax and that of Exprs.
	Package *types.Package
	Info    *types.Info
	// Types has the type of each of the machine's declarations.
	Types map[*model.Field]types.Type
	Exprs []*Expr
	Fills []Fill

	byUse map[use]*Expr
}

// An Expr is an expression with its types. One that reads the event has an Expr
// for each event of its row.
type Expr struct {
	*model.Expr
	Place
	// Syntax is the expression with Go names for the fields.
	Syntax ast.Expr

	// Constant reports a constant or nil.
	Constant bool
	// Exact reports that a variable declared with := would have Target's type.
	Exact bool
	// Floats reports that it has floating-point parts, so NaN is possible.
	Floats bool
	// NamedBool reports a condition of a type such as "type Flag bool".
	NamedBool bool

	probe *probe
}

// A Place says what an expression is for.
type Place struct {
	// Row is set for a guard and for an entry of set, and Target for the latter and for a start.
	Row    *model.Row
	Target *model.Field
	// State is set for a start and for an invariant, and is the one that declares it.
	State *model.State
	// TimeoutOf is set for the duration or the instant of a state's timeout.
	TimeoutOf *model.State
	// Load is set for a backfill, and for a condition that loading evaluates.
	Load *model.LoadExpr
}

// A Fill is an event's argument that fills the data field of the same name.
type Fill struct {
	Event *model.Event
	model.Assign
}

// A use is an expression, with the event that it is evaluated for if it reads one.
type use struct {
	expr  *model.Expr
	event *model.Event
}

func useOf(expr *model.Expr, event *model.Event) use {
	if len(expr.Reads(goexpr.Event)) == 0 {
		return use{expr: expr}
	}
	return use{expr, event}
}

// Expr returns an expression as it is evaluated for an event, which may be nil.
func (s *Spec) Expr(expr *model.Expr, event *model.Event) *Expr {
	if typed := s.byUse[use{expr, event}]; typed != nil {
		return typed
	}
	return s.byUse[use{expr: expr}]
}

// PosOf returns the place in the spec of a part of Syntax.
func (e *Expr) PosOf(n ast.Node) source.Pos { return e.At(e.offsetOf(n.Pos())) }

// TextOf returns a part of Syntax as the spec has it.
func (e *Expr) TextOf(n ast.Node) string { return e.Text[e.offsetOf(n.Pos()):e.offsetOf(n.End())] }

func (e *Expr) offsetOf(pos token.Pos) int {
	return e.probe.textOffset(e.probe.anchors[0].file + int(pos-e.Syntax.Pos()))
}

// typed collects what the type checker has found out about the probes.
func (f *probeFile) typed(pkg *types.Package, info *types.Info) *Spec {
	s := &Spec{
		Machine: f.Machine, Names: f.Names, Package: pkg, Info: info,
		Types: map[*model.Field]types.Type{}, byUse: map[use]*Expr{},
	}
	for _, p := range f.probes {
		switch {
		case p.fill != nil:
			s.Fills = append(s.Fills, *p.fill)
		case p.failed:
		case p.field != nil:
			if t := info.TypeOf(p.subject); t != nil {
				s.Types[p.field] = t
			}
		default:
			value, own, want := info.Types[p.subject], ownType(p.subject, info), s.Types[p.Target]
			expr := &Expr{
				Expr: p.use.expr, Place: p.Place, Syntax: p.subject, probe: p,
				Constant:  value.Value != nil || value.IsNil(),
				Exact:     own != nil && want != nil && types.Identical(own, want),
				Floats:    hasFloats(p.subject, info),
				NamedBool: p.isNamedBool(info),
			}
			s.Exprs, s.byUse[p.use] = append(s.Exprs, expr), expr
		}
	}
	return s
}

// BasicInfo returns the kind of a boolean, numeric or string type, and else zero.
func BasicInfo(t types.Type) types.BasicInfo {
	if t != nil {
		if basic, ok := t.Underlying().(*types.Basic); ok {
			return basic.Info()
		}
	}
	return 0
}

// IsTime reports whether t is time.Time.
func IsTime(t types.Type) bool { return types.TypeString(types.Unalias(t), nil) == "time.Time" }

// TypeName returns t as Go code outside its package would write it.
func TypeName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

func hasFloats(expr ast.Expr, info *types.Info) bool {
	for n := range ast.Preorder(expr) {
		if part, ok := n.(ast.Expr); ok && BasicInfo(info.Types[part].Type)&types.IsFloat != 0 {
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
