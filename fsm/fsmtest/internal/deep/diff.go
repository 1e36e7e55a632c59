package deep

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"unicode/utf8"
)

// A Difference is the first place where two values disagree.
type Difference struct {
	// Path leads to the place, as in ".Items[2]".
	Path string
	A, B reflect.Value
	// Spare reports that the place is in a slice's array, beyond its length.
	Spare bool
}

// Changed compares a [Clone] with its original exactly, the spare capacity of
// slices included. It returns nil if they agree.
func Changed(clone, original reflect.Value) *Difference {
	return new(comparison).values(clone, original)
}

// Differs compares what two values of a type mean, as far as JSON can tell.
// It passes over members tagged "-", takes nil for empty, and uses a type's
// Equal method. It returns nil if they agree.
func Differs(a, b reflect.Value) *Difference {
	if Changed(a, b) == nil {
		return nil
	}
	return (&comparison{loose: true}).values(a, b)
}

type comparison struct {
	loose   bool
	visited map[[2]reference]bool
}

func (c *comparison) values(a, b reflect.Value) *Difference {
	if c.loose {
		if same, decided := meansTheSame(a, b); decided {
			return unless(same, a, b)
		}
	}
	if isHandle(a) || isHandle(b) {
		return unless(identity(a) == identity(b), a, b)
	}
	switch a.Kind() {
	case reflect.Struct:
		return c.members(a, b)
	case reflect.Slice, reflect.Array:
		return c.elements(a, b)
	case reflect.Map:
		return c.entries(a, b)
	case reflect.Pointer, reflect.Interface:
		if a.IsNil() || b.IsNil() || a.Elem().Type() != b.Elem().Type() {
			return unless(a.IsNil() && b.IsNil(), a, b)
		}
		if a.Kind() == reflect.Pointer && c.revisits(a, b) {
			return nil
		}
		return c.values(a.Elem(), b.Elem())
	case reflect.Float32, reflect.Float64:
		return unless(a.Float() == b.Float() || math.IsNaN(a.Float()) && math.IsNaN(b.Float()), a, b)
	default:
		return unless(a.Equal(b), a, b)
	}
}

func unless(same bool, a, b reflect.Value) *Difference {
	if same {
		return nil
	}
	return &Difference{A: a, B: b}
}

func (d *Difference) under(selector string) *Difference {
	d.Path = selector + d.Path
	return d
}

func identity(handle reflect.Value) uintptr {
	if handle.Kind() == reflect.Interface {
		handle = handle.Elem()
		if handle.Kind() != reflect.Pointer {
			return 0
		}
	}
	return handle.Pointer()
}

func (c *comparison) revisits(a, b reflect.Value) bool {
	pair := [2]reference{referenceOf(a), referenceOf(b)}
	if c.visited[pair] {
		return true
	}
	if c.visited == nil {
		c.visited = map[[2]reference]bool{}
	}
	c.visited[pair] = true
	return false
}

func (c *comparison) members(a, b reflect.Value) *Difference {
	for i := range a.NumField() {
		if c.loose && IsTransient(a.Type().Field(i)) {
			continue
		}
		if d := c.values(a.Field(i), b.Field(i)); d != nil {
			return d.under("." + a.Type().Field(i).Name)
		}
	}
	return nil
}

func (c *comparison) elements(a, b reflect.Value) *Difference {
	length := a.Len()
	if length != b.Len() {
		return unless(false, a, b)
	}
	if a.Kind() == reflect.Slice && !c.loose && a.Cap() == b.Cap() {
		a, b = a.Slice(0, a.Cap()), b.Slice(0, b.Cap())
	}
	if isBytes(a.Type()) && bytes.Equal(a.Bytes(), b.Bytes()) {
		return nil
	}
	for i := range a.Len() {
		if d := c.values(a.Index(i), b.Index(i)); d != nil {
			d.Spare = d.Spare || i >= length
			return d.under(fmt.Sprintf("[%d]", i))
		}
	}
	return nil
}

// entries reports the whole map as different, since the first key to differ
// would change from run to run.
func (c *comparison) entries(a, b reflect.Value) *Difference {
	if a.Len() != b.Len() || a.Len() == 0 || c.revisits(a, b) {
		return unless(a.Len() == b.Len(), a, b)
	}
	for key, value := range a.Seq2() {
		if other := b.MapIndex(key); !other.IsValid() || c.values(value, other) != nil {
			return unless(c.loose && sameJSON(a, b), a, b)
		}
	}
	return nil
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

// IsTransient reports whether a member is never saved.
func IsTransient(field reflect.StructField) bool { return field.Tag.Get("json") == "-" }

// meansTheSame decides for the values that Differs cannot compare part by part:
// those with an Equal method or hidden members, and those that JSON rewrites.
func meansTheSame(a, b reflect.Value) (same, decided bool) {
	t := a.Type()
	switch t.Kind() {
	case reflect.Interface, reflect.Func, reflect.Chan:
		if t.Implements(reflect.TypeFor[interface{ EventName() string }]()) {
			return false, false // a held event comes back as its own type
		}
		return sameJSON(a, b), true
	case reflect.Pointer:
		decided = a.IsNil() != b.IsNil() || isHandle(a)
		return decided && sameJSON(a, b), decided
	case reflect.String:
		if !utf8.ValidString(a.String()) {
			return string([]rune(a.String())) == string([]rune(b.String())), true
		}
	}
	if equal := a.MethodByName("Equal"); equal.IsValid() &&
		equal.Type() == reflect.FuncOf([]reflect.Type{t}, []reflect.Type{reflect.TypeFor[bool]()}, false) {
		return equal.Call([]reflect.Value{b})[0].Bool(), true
	}
	if t == reflect.TypeFor[json.RawMessage]() || t == reflect.TypeFor[json.Number]() || hidesMembers(t) {
		return sameJSON(a, b), true
	}
	return false, false
}

func hidesMembers(t reflect.Type) bool {
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if !field.IsExported() {
				return true
			}
		}
	}
	return false
}

// sameJSON is also true of two values that both have no JSON.
func sameJSON(a, b reflect.Value) bool {
	encode := func(v reflect.Value) []byte {
		// By address, for types whose MarshalJSON has a pointer receiver.
		p := reflect.New(v.Type())
		p.Elem().Set(v)
		text, _ := json.Marshal(p.Interface())
		return text
	}
	x, y := encode(a), encode(b)
	if bytes.Equal(x, y) {
		return true
	}
	// A struct in an interface comes back as a map, with its keys in another order.
	var p, q any
	return a.Kind() == reflect.Interface && json.Unmarshal(x, &p) == nil && json.Unmarshal(y, &q) == nil && reflect.DeepEqual(p, q)
}
