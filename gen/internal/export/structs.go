package export

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
)

func (x *exporter) goStruct(t *types.Struct) *schema {
	s := object()
	for _, key := range keysOf(t) {
		value := key.quoted()
		if value == nil {
			value = x.goType(key.field.Type())
		}
		s.add(key.name, value.describe(x.docs[key.field.Pos()]), key.alwaysWritten())
	}
	return s
}

// A structKey is a member of a struct, or of one that it embeds, as encoding/json sees it.
type structKey struct {
	name    string
	field   *types.Var
	tagged  bool
	options []string
	// depth counts the embedded structs on the way to it, and behindPointer is whether one is a pointer.
	depth         int
	behindPointer bool
}

// keysOf returns the members that encoding/json writes. Of several with one name, that
// is the least deep or, among those, the one with a tag. If that leaves two, it is neither.
func keysOf(t *types.Struct) []structKey {
	all := candidates(t, structKey{}, nil)
	return slices.DeleteFunc(slices.Clone(all), func(k structKey) bool {
		rivals := 0
		for _, other := range all {
			if other.name == k.name && (other.depth < k.depth || other.depth == k.depth && (other.tagged || !k.tagged)) {
				rivals++
			}
		}
		return rivals > 1 // each is among its own
	})
}

// validTag matches the names that encoding/json takes from a tag.
var validTag = regexp.MustCompile(`^[\pL\p{Nd}!#$%&()*+\-./:;<=>?@\[\]^_{|}~ ]+$`)

// candidates returns the members of t, which is embedded in the outer structs at that place.
func candidates(t *types.Struct, place structKey, outer []*types.Struct) (keys []structKey) {
	if slices.Contains(outer, t) {
		return nil
	}
	for i := range t.NumFields() {
		k, tag := place, reflect.StructTag(t.Tag(i)).Get("json")
		words := strings.Split(tag, ",")
		k.field, k.name, k.options, k.tagged = t.Field(i), words[0], words[1:], validTag.MatchString(words[0])
		if !k.tagged {
			k.name = k.field.Name()
		}
		target := pointee(k.field.Type())
		inner, isStruct := target.Underlying().(*types.Struct)
		switch embeds := k.field.Embedded() && isStruct; {
		case tag == "-" || !k.field.Exported() && !embeds:
		case embeds && !k.tagged:
			k.depth, k.behindPointer = k.depth+1, k.behindPointer || target != k.field.Type()
			keys = append(keys, candidates(inner, k, append(outer, t))...)
		default:
			keys = append(keys, k)
		}
	}
	return keys
}

func (k structKey) alwaysWritten() bool {
	_, isStruct := k.field.Type().Underlying().(*types.Struct)
	array, isArray := k.field.Type().Underlying().(*types.Array)
	neverEmpty := isStruct || isArray && array.Len() > 0
	return !k.behindPointer && !slices.Contains(k.options, "omitzero") && (neverEmpty || !slices.Contains(k.options, "omitempty"))
}

// quoted returns the schema of a member that the option "string" puts in quotes, or else nil.
func (k structKey) quoted() *schema {
	t := pointee(k.field.Type())
	info, s := typecheck.BasicInfo(t), typed("string")
	switch {
	case !slices.Contains(k.options, "string") || marshaler(t) != nil:
		return nil
	case info&types.IsInteger != 0:
		s.Pattern = integerPattern(info)
	case info&types.IsBoolean != 0:
		s.Enum = []string{"true", "false"}
	case info&(types.IsFloat|types.IsString) == 0:
		return nil
	}
	if t != k.field.Type() {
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
