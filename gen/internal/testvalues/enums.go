package testvalues

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
)

// An enumFinder lists the enums among types and their parts.
type enumFinder struct {
	seen  map[types.Type]bool
	enums map[string][]string
}

func (e enumFinder) visit(t types.Type) {
	t = types.Unalias(t)
	if e.seen[t] {
		return
	}
	e.seen[t] = true
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if named, ok := t.(*types.Named); ok {
			if members := enumMembers(named); members != nil {
				e.enums[typecheck.TypeName(named)] = members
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
	texts = decimals(numbers)
	if len(texts) > 1 && typecheck.BasicInfo(t)&types.IsInteger != 0 {
		span := constant.BinaryOp(numbers[len(numbers)-1], token.SUB, numbers[0])
		if constant.Compare(span, token.EQL, constant.MakeInt64(int64(len(texts)-1))) {
			return texts
		}
	}
	return nil
}
