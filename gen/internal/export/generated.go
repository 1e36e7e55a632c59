package export

import (
	"cmp"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/gen/internal/jsonform"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
)

// isGenerated reports whether t is declared by this spec, or in the file of another.
func (x *exporter) isGenerated(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && x.inGeneratedFile(named.Obj())
}

// inGeneratedFile goes by a file's name and by the definition that it declares, since
// an imported package comes without its comments.
func (x *exporter) inGeneratedFile(object types.Object) bool {
	fileOf := func(object types.Object) string { return x.pkg.Position(object.Pos()).Filename }
	file := fileOf(object)
	if !strings.HasSuffix(file, "_fsm.go") {
		return file == fileOf(x.spec.Package.Scope().Lookup(x.n.Type))
	}
	scope := object.Pkg().Scope()
	return slices.ContainsFunc(scope.Names(), func(name string) bool {
		other := scope.Lookup(name)
		return fileOf(other) == file && strings.HasPrefix(other.Type().String(), "*"+names.FSM+".Definition[")
	})
}

// isStateOrMachine tells those from the other generated types by a method that only they have.
func (x *exporter) isStateOrMachine(t types.Type) bool {
	return x.isGenerated(t) && types.NewMethodSet(t).Lookup(nil, "IsFinal") != nil
}

// startsUnset reports whether the zero value of t has no JSON, because it holds a state or a machine.
func (x *exporter) startsUnset(t types.Type) bool {
	if jsonform.Writer(t) != nil {
		embedded := jsonform.WrittenAs(t)
		return x.isStateOrMachine(t) || embedded != nil && x.startsUnset(jsonform.Pointee(embedded.Type()))
	}
	switch u := t.Underlying().(type) {
	case *types.Array:
		return u.Len() > 0 && x.startsUnset(u.Elem())
	case *types.Struct:
		return slices.ContainsFunc(jsonform.Keys(u), func(k jsonform.Key) bool { return k.AlwaysWritten() && x.startsUnset(k.Type()) })
	default:
		return false
	}
}

// declaredByOtherSpec is as much as Go's declarations show of a generated type with a marshaler.
func (x *exporter) declaredByOtherSpec(t *types.Named) *schema {
	members, isStruct := t.Underlying().(*types.Struct)
	switch {
	case typecheck.BasicInfo(t)&types.IsString != 0:
		return generatedEnum(x.enumValues(t))
	case !isStruct:
		return x.structure(t)
	case x.isStateOrMachine(t):
		return typed("object").describe("A machine, which has a schema of its own.")
	}
	s, keys := object(), jsonform.Keys(members)
	if slices.ContainsFunc(keys, func(k jsonform.Key) bool { return !k.Tagged }) {
		return x.structure(t) // a history's record, or a name that no tag can hold
	}
	for _, key := range keys {
		s.add(key.Text, x.fieldValue(key.Type()), key.AlwaysWritten())
	}
	return s
}

// enumValues returns those of the constants that were generated with t, in the order of its spec.
func (x *exporter) enumValues(t *types.Named) []string {
	var constants []*types.Const
	scope := t.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && types.Identical(c.Type(), t) && x.inGeneratedFile(c) {
			constants = append(constants, c)
		}
	}
	slices.SortFunc(constants, func(a, b *types.Const) int { return cmp.Compare(a.Pos(), b.Pos()) })
	var texts []string
	for _, c := range constants {
		texts = append(texts, constant.StringVal(c.Val()))
	}
	return texts
}
