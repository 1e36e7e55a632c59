package gen

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/gen/internal/gopkg"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// declareTypesOnce leaves each type of a used spec to one of the machines: to that spec
// itself if it is among them, and else to the first that uses it.
func declareTypesOnce(machines []*model.Machine) {
	type origin struct{ file, name string }
	originOf := func(t *model.Type) origin {
		file, _ := filepath.Abs(t.Pos.File.Name) // without it, only the names are compared
		return origin{file, t.Go}
	}
	isUsed := func(t *model.Type) bool { return t.Pos.File.UsedAt.IsValid() }
	owners := map[origin]*model.Type{}
	for _, m := range machines {
		for _, t := range m.Types {
			if owners[originOf(t)] == nil || !isUsed(t) {
				owners[originOf(t)] = t
			}
		}
	}
	for i, m := range machines {
		trimmed := *m
		trimmed.Types = slices.DeleteFunc(slices.Clone(m.Types), func(t *model.Type) bool { return isUsed(t) && owners[originOf(t)] != t })
		machines[i] = &trimmed
	}
}

// dropDeclaredTypes leaves out each type of a used spec that an earlier run has generated
// into the package. One that differs from it is left to clash.
func dropDeclaredTypes(machines []*model.Machine, pkg *gopkg.Package) {
	for _, m := range machines {
		m.Types = slices.DeleteFunc(m.Types, func(t *model.Type) bool {
			return t.Pos.File.UsedAt.IsValid() && strings.HasSuffix(pkg.Declared[t.Go].Filename, "_fsm.go") && hasSameParts(t, pkg)
		})
	}
}

// hasSameParts compares the Go names of a struct's members, or of an enum's values.
func hasSameParts(t *model.Type, pkg *gopkg.Package) bool {
	var want, have []string
	for _, field := range t.Fields {
		want = append(want, field.Go)
	}
	for _, value := range t.Values {
		want = append(want, names.EnumValue(t, value))
	}
	for _, file := range pkg.Files {
		if pkg.Position(file.Pos()).Filename == pkg.Declared[t.Go].Filename {
			for n := range ast.Preorder(file) {
				have = append(have, partsIn(n, t.Go)...)
			}
		}
	}
	return slices.Equal(want, have)
}

// partsIn returns those that a declaration gives to the type of that name.
func partsIn(n ast.Node, typeName string) (parts []string) {
	switch n := n.(type) {
	case *ast.TypeSpec:
		if members, ok := n.Type.(*ast.StructType); ok && n.Name.Name == typeName {
			for _, member := range members.Fields.List {
				for _, name := range member.Names {
					parts = append(parts, name.Name)
				}
			}
		}
	case *ast.GenDecl:
		for _, spec := range n.Specs {
			if value, ok := spec.(*ast.ValueSpec); ok && n.Tok == token.CONST && value.Type != nil && types.ExprString(value.Type) == typeName {
				parts = append(parts, value.Names[0].Name)
			}
		}
	}
	return parts
}
