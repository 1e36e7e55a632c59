// Package vet reports what Go would accept in a spec but a machine must not have:
// a value that cannot be copied or saved, an expression that reads the clock. It
// reads what typecheck has found, and changes nothing.
package vet

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/gopkg"
	"github.com/fsmkit/fsmkit/gen/internal/jsonform"
	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// Specs checks all the specs of one package.
func Specs(pkg *gopkg.Package, specs []*typecheck.Spec, report *source.Report) {
	impure := findImpureHelpers(pkg.Files, specs[0].Info)
	timed := newTimedMachines(pkg, specs)
	for _, s := range specs {
		for field := range s.Machine.Declarations() {
			if t := s.Types[field]; t != nil {
				checkCopyable(field, t, report)
				checkIndexable(field, t, report)
				checkNow(field, t, report)
			}
		}
		for _, expr := range s.Exprs {
			if expr.Target != nil {
				checkPointers(expr, s.Info, report)
			}
			if expr.TimeoutOf != nil {
				checkUnit(expr, s.Info, report)
			}
			warnImpure(expr, s.Info, impure, report)
		}
		warnUnsavable(s.Machine, s.Types, report)
		warnNestedTimeouts(s, timed, report)
	}
}

// warnUnsavable warns of fields that MarshalJSON will refuse.
func warnUnsavable(m *model.Machine, fieldTypes map[*model.Field]types.Type, report *source.Report) {
	check := func(fields []*model.Field, allowed bool) {
		for _, field := range fields {
			t := fieldTypes[field]
			if allowed || field.Transient || t == nil {
				continue
			}
			if lost := jsonform.Lost(t); lost != "" {
				report.Warnf(field.Pos, source.UnsavableField, "JSON cannot bring back %s, so saving %q will fail; change its type, or mark it transient", lost, field.Text)
			}
		}
	}
	for _, t := range m.Types {
		check(t.Fields, false)
	}
	for _, s := range m.RootAndStates() {
		check(s.Fields, s.Allows(source.UnsavableField))
	}
	for _, event := range m.Events {
		check(event.Args, slices.Contains(event.Allow, source.UnsavableField))
	}
}

// checkIndexable refuses an index on a field whose values stores cannot match.
func checkIndexable(field *model.Field, t types.Type, report *source.Report) {
	isPlain := typecheck.BasicInfo(t)&(types.IsString|types.IsInteger|types.IsBoolean) != 0
	if field.Indexed && !isPlain && !typecheck.IsTime(t) && t.Underlying() != types.Typ[types.Invalid] {
		report.Errorf(field.Type.Pos, source.TypeError, "a field with an index is a string, an integer, a bool, an enum or a time.Time, and not %s; index a field that set derives from it", field.Type.Text)
	}
}

// checkNow refuses an argument that cannot hold the time that it asks for.
func checkNow(field *model.Field, t types.Type, report *source.Report) {
	if field.Now && !typecheck.IsTime(t) && t.Underlying() != types.Typ[types.Invalid] {
		report.Errorf(field.Type.Pos, source.TypeError, "an argument with now is a time.Time, and not %s", field.Type.Text)
	}
}

// checkUnit refuses a duration that is a bare number.
func checkUnit(expr *typecheck.Expr, info *types.Info, report *source.Report) {
	if value := info.Types[expr.Syntax].Value; value != nil && value.String() != "0" && !mentionsNamedType(expr.Syntax, info) {
		report.Errorf(expr.Pos, source.BadTimeout, "a plain number counts nanoseconds; multiply it by a unit such as time.Second")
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
