package export

import (
	"cmp"
	"go/types"
	"strconv"

	"github.com/fsmkit/fsmkit/gen/internal/jsonform"
	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
)

// goType is what encoding/json writes for a value of type t whose address it has.
func (x *exporter) goType(t types.Type) *schema {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return x.structure(t)
	}
	if s := cmp.Or(standard(named), x.declaredBySpec(named)); s != nil {
		return s
	}
	return x.define(x.keyOf(named), func() *schema {
		if x.isGenerated(named) && jsonform.Writer(named) != nil {
			return x.declaredByOtherSpec(named)
		}
		return x.structure(named).describe(x.docs[named.Obj().Pos()])
	})
}

// keyOf returns the name of a type, with that of its package if it is imported. A
// number tells apart packages of one name, and the instances of a generic type.
func (x *exporter) keyOf(t *types.Named) string {
	if key, ok := x.keys.At(t).(string); ok {
		return key
	}
	name := t.Obj().Name()
	if t.Obj().Pkg() != x.spec.Package {
		name = t.Obj().Pkg().Name() + "." + name
	}
	key := name
	for i := 2; x.defined[key]; i++ {
		key = name + "-" + strconv.Itoa(i)
	}
	x.keys.Set(t, key)
	return key
}

// standard returns the schema of a type of the standard library whose declaration
// does not show its JSON, or else nil.
func standard(t *types.Named) *schema {
	switch t.Obj().Pkg().Path() + "." + t.Obj().Name() {
	case "time.Time":
		// The format also allows a lower-case t or z, and a leap second, which Go refuses.
		return &schema{Type: kinds{"string"}, Format: "date-time", Pattern: "T[0-9:]{6}[0-5][0-9.:+Z-]+$"}
	case "time.Duration":
		return typed("integer").describe("In nanoseconds.")
	case "encoding/json.RawMessage", "encoding/json/jsontext.Value":
		return &schema{}
	case "encoding/json.Number":
		return typed("number")
	case "math/big.Int":
		return typed("integer")
	case "log/slog.Level":
		return typed("string")
	default:
		return nil
	}
}

// structure is goType by the methods and the underlying type of t, whatever its name.
func (x *exporter) structure(t types.Type) *schema {
	switch method, embedded := jsonform.Writer(t), jsonform.WrittenAs(t); {
	case !jsonform.HasForm(t):
		return nothing()
	case method == nil:
	case embedded != nil && !types.IsInterface(embedded.Type()):
		return x.goType(jsonform.Pointee(embedded.Type()))
	case method.Obj().Name() == "MarshalText":
		return typed("string")
	default:
		return (&schema{}).describe("Whatever the MarshalJSON method of " + typecheck.TypeName(t) + " writes.")
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return basic(u)
	case *types.Pointer:
		return x.goType(u.Elem()).orNull()
	case *types.Slice:
		if elem, ok := u.Elem().Underlying().(*types.Basic); ok && elem.Kind() == types.Byte && jsonform.Writer(u.Elem()) == nil {
			return &schema{Type: kinds{"string", "null"}, ContentEncoding: "base64"}
		}
		return &schema{Type: kinds{"array", "null"}, Items: x.goType(u.Elem())}
	case *types.Array:
		return &schema{Type: kinds{"array"}, Items: x.goType(u.Elem()), MinItems: new(u.Len()), MaxItems: new(u.Len())}
	case *types.Map:
		return x.goMap(u)
	case *types.Struct:
		return x.goStruct(u)
	default:
		if u.(*types.Interface).Empty() {
			return &schema{}
		}
		return typed("null") // no other value can be read back, so none is written
	}
}

func basic(t *types.Basic) *schema {
	switch info := t.Info(); {
	case info&types.IsBoolean != 0:
		return typed("boolean")
	case info&types.IsString != 0:
		return typed("string")
	case info&types.IsFloat != 0:
		return typed("number")
	}
	s := typed("integer")
	// The bounds of 64 bits are left out: a tool that reads them as floats would move them.
	bits := map[types.BasicKind]int{types.Int8: 8, types.Uint8: 8, types.Int16: 16, types.Uint16: 16, types.Int32: 32, types.Uint32: 32}[t.Kind()]
	switch unsigned := t.Info()&types.IsUnsigned != 0; {
	case unsigned && bits == 0:
		s.Minimum = new(int64)
	case unsigned:
		s.Minimum, s.Maximum = new(int64), new(int64(1)<<bits-1)
	case bits != 0:
		s.Minimum, s.Maximum = new(int64(-1)<<(bits-1)), new(int64(1)<<(bits-1)-1)
	}
	return s
}

func (x *exporter) goMap(t *types.Map) *schema {
	s, info := &schema{Type: kinds{"object", "null"}}, typecheck.BasicInfo(t.Key())
	switch {
	case x.isGenerated(t.Key()) && info != 0:
		s.PropertyNames = x.goType(t.Key())
	case info&types.IsInteger != 0 && jsonform.Marshaler(t.Key(), "MarshalText") == nil:
		s.PropertyNames = &schema{Pattern: integerPattern(info)}
	}
	s.Additional = &schema{} // for values whose methods may be passed over
	if jsonform.Lost(t) == "" {
		s.Additional = x.goType(t.Elem())
	}
	return s
}

func integerPattern(info types.BasicInfo) string {
	if info&types.IsUnsigned != 0 {
		return "^[0-9]+$"
	}
	return "^-?[0-9]+$"
}
