// Package jsonform knows what encoding/json makes of a Go type, and what it loses.
// Of the compiler, it imports only typecheck.
package jsonform

import (
	"cmp"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
)

// Lost describes the part of t that JSON cannot bring back, or is empty.
func Lost(t types.Type) string { return lost(t, true, map[[2]any]bool{}) }

// lost is told whether encoding/json has the value's address. It has none in a map,
// and so passes over a method with a pointer receiver.
func lost(t types.Type, hasAddress bool, seen map[[2]any]bool) string {
	name, method := typecheck.TypeName(t), Writer(t)
	switch embedded := WrittenAs(t); {
	case !HasForm(t), method != nil && Method(t, "UnmarshalJSON") == nil && Method(t, "UnmarshalText") == nil:
		return name
	case embedded != nil && t.Underlying().(*types.Struct).NumFields() > 1:
		return "the rest of " + name + ", which is encoded as its embedded " + embedded.Name()
	case method != nil && !hasAddress && Marshaler(t, method.Obj().Name()) == nil:
		return name + " in a map, where its JSON methods need a pointer"
	case method != nil || seen[[2]any{t, hasAddress}]:
		return ""
	}
	seen[[2]any{t, hasAddress}] = true
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for _, k := range members(u, Key{}, nil) {
			// An optional part, such as a URL's user, is refused only when it is there.
			switch optional := k.behindPointer || Pointee(k.Type()) != k.Type(); {
			case k.isPrivate() && !k.behindPointer:
				return "the unexported field " + k.Name() + " of " + name
			case !optional:
				if part := lost(k.Type(), hasAddress, seen); part != "" {
					return part
				}
			}
		}
	case *types.Interface:
		if !u.Empty() {
			return name
		}
	case *types.Map:
		return cmp.Or(lost(u.Key(), false, seen), lost(u.Elem(), false, seen))
	case *types.Array:
		return lost(u.Elem(), hasAddress, seen)
	case interface{ Elem() types.Type }:
		return lost(u.Elem(), true, seen)
	}
	return ""
}

// HasForm reports whether encoding/json can write t, whatever its parts are.
func HasForm(t types.Type) bool {
	written := true
	switch u := t.Underlying().(type) {
	case *types.Basic:
		written = u.Info()&types.IsComplex == 0 && u.Kind() != types.UnsafePointer
	case *types.Map:
		written = typecheck.BasicInfo(u.Key())&(types.IsString|types.IsInteger) != 0 || Marshaler(u.Key(), "MarshalText") != nil
	case *types.Chan, *types.Signature:
		written = false
	}
	return written || Writer(t) != nil
}

// Method looks for an exported method of t or of a pointer to it.
func Method(t types.Type, name string) *types.Selection {
	return types.NewMethodSet(types.NewPointer(t)).Lookup(nil, name)
}

// Writer returns the method by which a value of type t encodes itself, or nil.
func Writer(t types.Type) *types.Selection {
	return cmp.Or(Marshaler(types.NewPointer(t), "MarshalJSON"), Marshaler(types.NewPointer(t), "MarshalText"))
}

// Marshaler returns the method of that name, if t has it with the signature of a marshaler.
func Marshaler(t types.Type, name string) *types.Selection {
	method := types.NewMethodSet(t).Lookup(nil, name)
	if method == nil || method.Type().(*types.Signature).Params().Len() != 0 || method.Type().(*types.Signature).Results().Len() != 2 {
		return nil
	}
	return method
}

// WrittenAs returns the embedded member that gives a struct its [Writer], or nil.
func WrittenAs(t types.Type) *types.Var {
	if method := Writer(t); method != nil && len(method.Index()) > 1 {
		return t.Underlying().(*types.Struct).Field(method.Index()[0])
	}
	return nil
}

// Pointee returns what t points to if it is a pointer without a name, and else t.
func Pointee(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// A Key is a member of a struct, or of one that it embeds, as encoding/json sees it.
type Key struct {
	*types.Var
	Text    string
	Tagged  bool
	Options []string
	// depth counts the embedded structs on the way to it, and behindPointer is whether one is a pointer.
	depth         int
	behindPointer bool
}

// Keys returns the members that encoding/json writes. Of several with one name, that
// is the least deep or, among those, the one with a tag. If that leaves two, it is neither.
func Keys(t *types.Struct) []Key {
	all := slices.DeleteFunc(members(t, Key{}, nil), Key.isPrivate)
	return slices.DeleteFunc(slices.Clone(all), func(k Key) bool {
		rivals := 0
		for _, other := range all {
			if other.Text == k.Text && (other.depth < k.depth || other.depth == k.depth && (other.Tagged || !k.Tagged)) {
				rivals++
			}
		}
		return rivals > 1 // each is among its own
	})
}

func (k Key) isPrivate() bool { return !k.Exported() && k.embedded() == nil }

// embedded returns the struct that k embeds, or nil.
func (k Key) embedded() *types.Struct {
	if inner, ok := Pointee(k.Type()).Underlying().(*types.Struct); ok && k.Embedded() {
		return inner
	}
	return nil
}

// validTag matches the names that encoding/json takes from a tag.
var validTag = regexp.MustCompile(`^[\pL\p{Nd}!#$%&()*+\-./:;<=>?@\[\]^_{|}~ ]+$`)

// members returns those of t, which is embedded in the outer structs at that place.
func members(t *types.Struct, place Key, outer []*types.Struct) (keys []Key) {
	if slices.Contains(outer, t) {
		return nil
	}
	for i := range t.NumFields() {
		k, tag := place, reflect.StructTag(t.Tag(i)).Get("json")
		words := strings.Split(tag, ",")
		k.Var, k.Text, k.Options, k.Tagged = t.Field(i), words[0], words[1:], validTag.MatchString(words[0])
		if !k.Tagged {
			k.Text = k.Name()
		}
		switch {
		case tag == "-" || k.Name() == "_":
		case k.embedded() != nil && !k.Tagged:
			k.depth, k.behindPointer = k.depth+1, k.behindPointer || Pointee(k.Type()) != k.Type()
			keys = append(keys, members(k.embedded(), k, append(outer, t))...)
		default:
			keys = append(keys, k)
		}
	}
	return keys
}

// AlwaysWritten reports whether the key is there whatever the value is.
func (k Key) AlwaysWritten() bool {
	_, isStruct := k.Type().Underlying().(*types.Struct)
	array, isArray := k.Type().Underlying().(*types.Array)
	neverEmpty := isStruct || isArray && array.Len() > 0
	return !k.behindPointer && !slices.Contains(k.Options, "omitzero") && (neverEmpty || !slices.Contains(k.Options, "omitempty"))
}
