// Package testvalues works out from a spec's expressions which values its
// generated tests should try. It reads what typecheck has found.
package testvalues

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// Facts become the literal of fsmtest.Facts, which describes them.
type Facts struct {
	Given, Nil, DeadEnds []string
	ReadsHeld            bool
	Groups               []Group
	Enums                map[string][]string
}

// A Group becomes the literal of an fsmtest.Group.
type Group struct {
	Fields, Numbers, Strings []string
}

// Infer returns the facts of a spec that has no errors.
func Infer(s *typecheck.Spec) Facts {
	finder := enumFinder{seen: map[types.Type]bool{}, enums: map[string][]string{}}
	for _, t := range s.Types {
		finder.visit(t)
	}
	facts := Facts{Given: given(s), Groups: groups(s), Nil: comparedWithNil(s), Enums: finder.enums}
	for _, state := range s.Machine.States {
		if slices.Contains(state.Allow, source.DeadEnd) {
			facts.DeadEnds = append(facts.DeadEnds, state.Text)
		}
	}
	_, read := s.Machine.ReadOfHeld()
	facts.ReadsHeld = read.Node != nil
	return facts
}

// dataMember returns the name by which Facts refer to a data field.
func dataMember(s *typecheck.Spec, field *model.Field) string { return s.Names.Data + "." + field.Go }

// comparedWithNil lists the fields in which the spec expects nil.
func comparedWithNil(s *typecheck.Spec) []string {
	var fields []string
	for _, expr := range s.Exprs {
		for n := range ast.Preorder(expr.Syntax) {
			if pair, ok := n.(*ast.BinaryExpr); ok && (s.Info.Types[pair.X].IsNil() || s.Info.Types[pair.Y].IsNil()) {
				fields = append(fields, memberOf(ast.Unparen(pair.X), s.Info)+memberOf(ast.Unparen(pair.Y), s.Info))
			}
		}
	}
	slices.Sort(fields)
	return slices.DeleteFunc(slices.Compact(fields), func(field string) bool { return field == "" })
}

// given lists the fields of a new machine that its maker chooses. The others
// are those that moves build up. To start a counter anywhere but at zero would
// be to test a machine that no sequence of moves leads to.
func given(s *typecheck.Spec) []string {
	built := map[string]bool{}
	for _, fill := range s.Fills {
		built[fill.Field.Text] = true
	}
	for _, expr := range s.Exprs {
		if expr.Target != nil && !staysZero(expr.Syntax, dataMember(s, expr.Target), s.Info) {
			built[expr.Target.Text] = true
		}
	}
	var fields []string
	root := s.Machine.Root
	for _, state := range append([]*model.State{root}, model.Enter(root).WithoutRecords()...) {
		for _, field := range state.Fields {
			// Every way into a state supplies its fields, so the constructor's does too.
			required := state != root && !field.Optional
			if field.Start == nil && (required || !built[field.Text]) {
				fields = append(fields, dataMember(s, field))
			}
		}
	}
	return fields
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
