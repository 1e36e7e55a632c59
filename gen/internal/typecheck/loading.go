package typecheck

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// No generated struct has the retired fields. So in the probe of a [model.LoadExpr], each field
// is a variable, which the probe of that field's type declares.

// nameVariables names those variables. It declares the ones of regions, which have no probe.
func (f *probeFile) nameVariables(exprs []model.LoadExpr) {
	f.variables = map[*model.Field]string{}
	for _, x := range exprs {
		for _, field := range append(x.Reads(), x.Target) {
			if field == nil || f.variables[field] != "" {
				continue
			}
			f.variables[field] = fmt.Sprintf("_%s_%d_", f.Machine.Go, len(f.variables))
			if field.IsMaintained() {
				fmt.Fprintf(&f.src, "var %s %s\n", f.variables[field], f.Names.FieldType(field))
			}
		}
	}
}

func (f *probeFile) addLoad(x model.LoadExpr) {
	hasNoType := func(field *model.Field) bool { return field != nil && !field.IsMaintained() && field.Type.Bad }
	if x.Bad || slices.ContainsFunc(append(x.Reads(), x.Target), hasNoType) {
		return
	}
	destination := "var _ bool"
	if x.Target != nil {
		destination = f.variables[x.Target]
	}
	f.write(&probe{use: use{expr: x.Expr}, Place: Place{Load: &x}}, "func _() { "+destination+" = ", "\n}\n")
}
