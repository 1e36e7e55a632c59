package typecheck

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/emit"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// testFacts works out what the generated tests need to choose values.
func (f *probeFile) testFacts(info *types.Info, fieldTypes map[*model.Field]types.Type) emit.TestFacts {
	if f.unit.Machine.Broken {
		return emit.TestFacts{}
	}
	finder := enumFinder{seen: map[types.Type]bool{}, enums: map[string][]string{}}
	for _, t := range fieldTypes {
		finder.visit(t)
	}
	return emit.TestFacts{Given: f.given(info), Groups: f.groups(info), Nil: f.comparedWithNil(info), Enums: finder.enums}
}

// comparedWithNil lists the fields in which the spec expects nil.
func (f *probeFile) comparedWithNil(info *types.Info) []string {
	var fields []string
	for n := range ast.Preorder(f.syntax) {
		if comparison, ok := n.(*ast.BinaryExpr); ok && (info.Types[comparison.X].IsNil() || info.Types[comparison.Y].IsNil()) {
			fields = append(fields, memberOf(ast.Unparen(comparison.X), info)+memberOf(ast.Unparen(comparison.Y), info))
		}
	}
	slices.Sort(fields)
	return slices.DeleteFunc(slices.Compact(fields), func(field string) bool { return field == "" })
}

// given lists the fields of a new machine that its maker chooses. The others
// are those that moves build up. To start a counter anywhere but at zero would
// be to test a machine that no sequence of moves leads to.
func (f *probeFile) given(info *types.Info) []string {
	m := f.unit.Machine
	built := map[string]bool{}
	for _, p := range f.probes {
		switch {
		case p.fill != nil:
			built[p.fill.Field.Text] = true
		case p.target != nil && !p.expr().Bad && !staysZero(p.subject, f.unit.Names.Data+"."+p.target.Go, info):
			built[p.target.Text] = true
		}
	}
	var given []string
	for i, field := range m.Root.InitialLeaf().ActiveFields() {
		// Every way into a state supplies its fields, so the constructor's does too.
		if required := i >= len(m.Root.Fields) && !field.Optional; required || !built[field.Text] {
			given = append(given, f.unit.Names.Data+"."+field.Go)
		}
	}
	return given
}

// staysZero reports whether a field's new value only clears it, scales it or
// uses it up, all of which make sense only if it starts as something.
func staysZero(value ast.Expr, field string, info *types.Info) bool {
	value = ast.Unparen(value)
	if known := info.Types[value]; known.IsNil() {
		return true
	} else if known.Value != nil {
		return slices.Contains([]string{"0", `""`, "false"}, known.Value.ExactString())
	}
	is := func(part ast.Expr) bool { return memberOf(ast.Unparen(part), info) == field }
	switch value := value.(type) {
	case *ast.BinaryExpr:
		return is(value.X) && slices.Contains([]token.Token{token.SUB, token.MUL, token.QUO, token.SHL, token.SHR}, value.Op) ||
			is(value.Y) && value.Op == token.MUL
	case *ast.SliceExpr:
		return is(value.X)
	case *ast.CallExpr:
		stays := func(arg ast.Expr) bool { return staysZero(arg, field, info) }
		switch types.ExprString(value.Fun) {
		case "min":
			return slices.ContainsFunc(value.Args, stays)
		case "max":
			return !slices.ContainsFunc(value.Args, func(arg ast.Expr) bool { return !stays(arg) })
		}
	}
	return is(value)
}

// An enumFinder lists the enums among types and their parts.
type enumFinder struct {
	seen  map[types.Type]bool
	enums map[string][]string
}

func (e enumFinder) visit(t types.Type) {
	if t = types.Unalias(t); e.seen[t] {
		return
	}
	e.seen[t] = true
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if named, ok := t.(*types.Named); ok {
			if members := enumMembers(named); members != nil {
				e.enums[typeName(named)] = members
			}
		}
	case *types.Struct:
		for member := range u.Fields() {
			if member.Exported() {
				e.visit(member.Type())
			}
		}
	case *types.Map:
		e.visit(u.Key())
		e.visit(u.Elem())
	case interface{ Elem() types.Type }:
		e.visit(u.Elem())
	}
}

// enumMembers returns the constants of t if they look like all of its values:
// strings, or a run of integers. A limit or a unit does not make an enum, and an
// unexported constant of an exported type tends to count the members.
func enumMembers(t *types.Named) []string {
	var texts []string
	var numbers []constant.Value
	scope := t.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && types.Identical(c.Type(), t) && (c.Exported() || !t.Obj().Exported()) {
			switch c.Val().Kind() {
			case constant.String:
				texts = append(texts, constant.StringVal(c.Val()))
			case constant.Int:
				numbers = append(numbers, c.Val())
			}
		}
	}
	slices.Sort(texts)
	texts = slices.Compact(texts)
	if parses := types.NewMethodSet(types.NewPointer(t)).Lookup(nil, "UnmarshalText") != nil; len(texts) > 1 || len(texts) == 1 && parses {
		return texts
	}
	if texts = decimals(numbers); len(texts) > 1 && basicInfo(t)&types.IsInteger != 0 {
		span := constant.BinaryOp(numbers[len(numbers)-1], token.SUB, numbers[0])
		if constant.Compare(span, token.EQL, constant.MakeInt64(int64(len(texts)-1))) {
			return texts
		}
	}
	return nil
}
