package export

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/jsonform"
	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
)

func (x *exporter) goStruct(t *types.Struct) *schema {
	s := object()
	for _, key := range jsonform.Keys(t) {
		value := quoted(key)
		if value == nil {
			value = x.goType(key.Type())
		}
		s.add(key.Text, value.describe(x.docs[key.Pos()]), key.AlwaysWritten())
	}
	return s
}

// quoted returns the schema of a member that the option "string" puts in quotes, or else nil.
func quoted(k jsonform.Key) *schema {
	t := jsonform.Pointee(k.Type())
	info, s := typecheck.BasicInfo(t), typed("string")
	switch {
	case !slices.Contains(k.Options, "string") || jsonform.Writer(t) != nil:
		return nil
	case info&types.IsInteger != 0:
		s.Pattern = integerPattern(info)
	case info&types.IsBoolean != 0:
		s.Enum = []string{"true", "false"}
	case info&(types.IsFloat|types.IsString) == 0:
		return nil
	}
	if t != k.Type() {
		return s.orNull()
	}
	return s
}

// goDocs returns the comments of types and of struct members, by the places of their names.
func goDocs(files []*ast.File) map[token.Pos]string {
	docs := map[token.Pos]string{}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.GenDecl:
				for _, spec := range node.Specs {
					if spec, ok := spec.(*ast.TypeSpec); ok && node.Lparen.IsValid() {
						docs[spec.Name.Pos()] = spec.Doc.Text()
					} else if ok {
						docs[spec.Name.Pos()] = node.Doc.Text()
					}
				}
			case *ast.Field:
				for _, name := range node.Names {
					docs[name.Pos()] = cmp.Or(node.Doc, node.Comment).Text()
				}
			}
		}
	}
	return docs
}
