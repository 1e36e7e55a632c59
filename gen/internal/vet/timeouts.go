package vet

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/gopkg"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// warnNestedTimeouts warns of a field that holds a machine with a timeout.
// Instances and stores keep clocks only for the machine that they are given.
func warnNestedTimeouts(s *typecheck.Spec, timed *timedMachines, report *source.Report) {
	for _, state := range s.Machine.RootAndStates() {
		for _, field := range state.Fields {
			if s.Types[field] == nil || state.Allows(source.NestedTimeout) {
				continue
			}
			if inner := timed.find(s.Types[field], map[types.Type]bool{}); inner != nil {
				report.Warnf(field.Pos, source.NestedTimeout, "field %q holds the machine %s, whose timeouts never fire inside another; "+
					"give this machine the timeout, or keep that one in an instance or a store of its own", field.Text, inner.Name())
			}
		}
	}
}

// timedMachines tells which types are machines with a timeout.
type timedMachines struct {
	pkg *gopkg.Package
	// known has the machines met so far, and whether they have one.
	known map[types.Object]bool
}

func newTimedMachines(pkg *gopkg.Package, specs []*typecheck.Spec) *timedMachines {
	timed := &timedMachines{pkg, map[types.Object]bool{}}
	for _, s := range specs {
		timed.known[s.Package.Scope().Lookup(s.Names.Type)] = slices.ContainsFunc(s.Machine.RootAndStates(),
			func(state *model.State) bool { return len(state.Timeouts) > 0 })
	}
	return timed
}

// find returns a machine with a timeout that t is or holds, or nil.
func (m *timedMachines) find(t types.Type, seen map[types.Type]bool) types.Object {
	t = types.Unalias(t)
	if seen[t] {
		return nil
	}
	seen[t] = true
	if named, ok := t.(*types.Named); ok && isMachine(named) {
		if m.hasTimeout(named.Obj()) {
			return named.Obj()
		}
		return nil
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for member := range u.Fields() {
			if !member.Exported() {
				continue
			}
			if found := m.find(member.Type(), seen); found != nil {
				return found
			}
		}
	case interface{ Elem() types.Type }:
		return m.find(u.Elem(), seen)
	}
	return nil
}

func isMachine(t *types.Named) bool {
	members, ok := t.Underlying().(*types.Struct)
	return ok && members.NumFields() > 1 && members.Field(0).Name() == names.StateField && members.Field(1).Name() == names.VersionField
}

// hasTimeout looks in the file of a machine that an earlier run generated, since
// its type does not show it. The Table that it gives the runtime does.
func (m *timedMachines) hasTimeout(machine types.Object) bool {
	if timed, ok := m.known[machine]; ok {
		return timed
	}
	m.known[machine] = false
	if file := m.pkg.FileOf(machine); file != nil {
		for n := range ast.Preorder(file) {
			if literal, ok := n.(*ast.CompositeLit); ok && isTable(literal.Type) && hasKey(literal, "Timeouts") {
				m.known[machine] = true
			}
		}
	}
	return m.known[machine]
}

func isTable(goType ast.Expr) bool {
	name, ok := goType.(*ast.SelectorExpr)
	return ok && name.Sel.Name == "Table"
}

func hasKey(literal *ast.CompositeLit, key string) bool {
	for n := range ast.Preorder(literal) {
		if pair, ok := n.(*ast.KeyValueExpr); ok && types.ExprString(pair.Key) == key {
			return true
		}
	}
	return false
}
