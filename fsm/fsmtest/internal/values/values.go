// Package values chooses the values that a machine is tested with. For each
// field it has a short list of edge values, such as zero and the numbers on
// either side of a limit in the spec, and a way to draw others at random. It
// imports deep and rapid, and knows nothing of machines.
package values

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
)

// A Domain is the values that one field, argument or element can be given.
type Domain struct {
	Type reflect.Type
	// Edges has the edge values, the simplest first. It is never empty.
	Edges []reflect.Value
	// Partial reports that Edges has only some combinations of its parts' edges.
	Partial bool
	// Members has the domains of a struct's members, or nil for one that stays zero.
	Members []*Domain

	// random draws a value that need not be an edge. It is nil if there is none.
	random func(*Source) reflect.Value
	// admits rules out values that the type itself refuses. It may be nil.
	admits func(reflect.Value) bool
	// undrawable reports that no value of the type can be made but its zero.
	undrawable bool
	// unread reports that no expression reads any part of the value.
	unread bool
}

// A Source is the randomness of a draw.
type Source struct {
	*rand.Rand
	// EdgesOnly limits a draw to combinations of edges.
	EdgesOnly bool
	// Nearby is a struct whose numbers and strings a draw may repeat, for
	// conditions that compare one value with another.
	Nearby reflect.Value
}

// NewSource returns a Source that depends only on seed.
func NewSource(seed uint64) *Source { return &Source{Rand: rand.New(rand.NewPCG(seed, 0))} }

// OneIn is true once in n times.
func (s *Source) OneIn(n int) bool { return s.IntN(n) == 0 }

// seed is for rapid, whose Example takes an int. It is the same on all platforms.
func (s *Source) seed() int { return int(s.Int32()) }

// Pick returns one of items.
func Pick[T any](s *Source, items []T) T { return items[s.IntN(len(items))] }

// Draw returns an edge or a random value.
func (d *Domain) Draw(s *Source) reflect.Value {
	if d.random != nil && (d.Members != nil || !s.EdgesOnly && s.OneIn(2)) {
		if v := d.random(s); d.Admits(v) {
			return v
		}
	}
	return Pick(s, d.Edges)
}

// Vary returns v with some of its members drawn again.
func (d *Domain) Vary(s *Source, v reflect.Value) reflect.Value {
	if len(d.Members) == 0 {
		return d.Draw(s)
	}
	surely, others := s.IntN(len(d.Members)), s.OneIn(2)
	out := v
	for i, member := range d.Members {
		if member != nil && (i == surely || others && s.OneIn(2)) {
			out = With(out, i, member.Vary(s, v.Field(i)))
		}
	}
	if !d.Admits(out) {
		return v
	}
	return out
}

// With returns a copy of the struct v with another value for member i.
func With(v reflect.Value, i int, member reflect.Value) reflect.Value {
	out := as(v.Type(), v)
	out.Field(i).Set(member)
	return out
}

// Admits reports whether v, which has the domain's type, is a meaningful value.
func (d *Domain) Admits(v reflect.Value) bool { return d.admits == nil || d.admits(v) }

// A Hint is what a spec's expressions say about a field.
type Hint struct {
	// Read reports that an expression computes with it.
	Read bool
	// Nil reports that it is optional or compared with nil.
	Nil     bool
	Numbers []*big.Rat
	Strings []string
}

// Merge returns what h and other say together.
func (h Hint) Merge(other Hint) Hint {
	return Hint{h.Read || other.Read, h.Nil || other.Nil, slices.Concat(h.Numbers, other.Numbers), slices.Concat(h.Strings, other.Strings)}
}

// A Custom is a user's generator.
type Custom struct {
	Type    reflect.Type
	Example func(seed int) reflect.Value
	// Used is set once a domain has been made from it.
	Used bool
}

// A Builder makes domains. Its keys for fields are "Struct.Member".
type Builder struct {
	Hints map[string]Hint
	// Enums has the members of types, by [reflect.Type.String].
	Enums   map[string][]string
	ByField map[string]*Custom
	ByType  map[reflect.Type]*Custom
	Printer deep.Printer

	// Notes tell the user of values that were made up or left out. Problems are
	// reasons why the machine cannot be tested.
	Notes, Problems []string

	// enclosing has the types that contain the one being built, outermost first.
	enclosing []reflect.Type
	// reads counts the members so far that an expression or a property may read.
	// If building a domain does not raise it, the domain is unread.
	reads int
}

// A place is the field that a domain is built for, as "Struct.Member", and its hint.
type place struct {
	name string
	Hint
}

// Key returns the name of member i of the struct t.
func Key(t reflect.Type, i int) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name + "." + t.Field(i).Name
}

// Member returns the domain of member i of the struct t.
func (b *Builder) Member(t reflect.Type, i int) *Domain { return b.member(t, i, Hint{}) }

func (b *Builder) member(t reflect.Type, i int, inherited Hint) *Domain {
	return b.named(Key(t, i), t.Field(i).Type, inherited)
}

// Named is Member for a value of type t that no Go struct has.
func (b *Builder) Named(key string, t reflect.Type) *Domain { return b.named(key, t, Hint{}) }

func (b *Builder) named(key string, t reflect.Type, inherited Hint) *Domain {
	at, before := place{key, b.Hints[key].Merge(inherited)}, b.reads
	custom := b.ByField[key]
	if at.Read || custom != nil {
		b.reads++
	}
	if custom == nil {
		d := b.domain(t, at)
		d.unread = b.reads == before
		return d
	}
	custom.Used = true
	if !custom.Type.AssignableTo(t) {
		add(&b.Problems, "the generator for %s draws %s, but the field is %s", key, b.Printer.Type(custom.Type), b.Printer.Type(t))
		return onlyZero(t)
	}
	return custom.Domain(t)
}

func (b *Builder) domain(t reflect.Type, at place) *Domain {
	if custom := b.ByType[t]; custom != nil {
		b.reads++
		return custom.Domain(t)
	}
	if first := slices.Index(b.enclosing, t); first >= 0 && slices.Contains(b.enclosing[first+1:], t) {
		return onlyZero(t) // A recursive type stops at its third level.
	}
	b.enclosing = append(b.enclosing, t)
	defer func() { b.enclosing = b.enclosing[:len(b.enclosing)-1] }()

	if d := b.wellKnown(t, at); d != nil {
		return d.distinct()
	}
	d := b.byKind(t, at).distinct()
	if encodesItself(t) && !d.undrawable && Lossy(t) == nil {
		return b.surviving(d, at)
	}
	return d
}

func (b *Builder) byKind(t reflect.Type, at place) *Domain {
	switch zero := reflect.Zero(t); {
	case len(b.Enums[t.String()]) > 0:
		return enum(t, b.Enums[t.String()], at.Hint)
	case t.Kind() == reflect.Bool:
		return listed(t, false, true)
	case zero.CanInt() || zero.CanUint():
		return integers(t, at.Hint)
	case zero.CanFloat():
		return floats(t, at.Hint)
	case zero.CanComplex():
		return listed(t, 0i, 1+1i)
	}
	switch t.Kind() {
	case reflect.String:
		return texts(t, at.Hint)
	case reflect.Struct:
		return b.structs(t, at)
	case reflect.Pointer:
		return b.pointers(t, at)
	case reflect.Slice, reflect.Array:
		return b.sequences(t, at)
	case reflect.Map:
		return b.maps(t, at)
	default:
		return b.standIn(t, at)
	}
}

// Domain returns the values of c, as the type t. Its edges are all of the
// generator's values if it seems to have few, and otherwise the first several.
func (c *Custom) Domain(t reflect.Type) *Domain {
	const samples, most, some = 128, 16, 8
	c.Used = true
	d := &Domain{Type: t, random: func(s *Source) reflect.Value { return as(t, c.Example(s.seed())) }}
	for seed := range samples {
		d.Edges = append(d.Edges, as(t, c.Example(seed)))
	}
	d.distinct()
	if len(d.Edges) > most {
		d.Edges = d.Edges[:some]
	}
	return d
}

// cannotDraw names a type that stays zero. That is a problem if a result
// depends on it.
func (b *Builder) cannotDraw(t reflect.Type, at place) *Domain {
	name := b.Printer.Type(t)
	if at.Read {
		add(&b.Problems, "cannot draw %s for %s, which an expression reads; give a generator with fsmtest.Type or fsmtest.Field", name, at.name)
	} else {
		add(&b.Notes, "cannot draw %s for %s, so it is left zero; no expression reads it", name, at.name)
	}
	return undrawable(t)
}

func add(list *[]string, format string, args ...any) {
	if line := fmt.Sprintf(format, args...); !slices.Contains(*list, line) {
		*list = append(*list, line)
	}
}

func onlyZero(t reflect.Type) *Domain {
	return &Domain{Type: t, Edges: []reflect.Value{reflect.Zero(t)}}
}

func undrawable(t reflect.Type) *Domain {
	d := onlyZero(t)
	d.undrawable = true
	return d
}

func listed[T any](t reflect.Type, items ...T) *Domain {
	d := &Domain{Type: t}
	for _, item := range items {
		d.Edges = append(d.Edges, as(t, reflect.ValueOf(item)))
	}
	return d
}

// as returns a new variable of type t that holds v, or zero if v is invalid.
func as(t reflect.Type, v reflect.Value) reflect.Value {
	out := reflect.New(t).Elem()
	if v.IsValid() {
		out.Set(v.Convert(t))
	}
	return out
}

// Distinct removes the repeats from items, in place and keeping their order.
func Distinct(items []reflect.Value) []reflect.Value {
	seen := map[uint64]bool{}
	return slices.DeleteFunc(items, func(v reflect.Value) bool {
		sum, _ := deep.Hash(v)
		repeated := seen[sum]
		seen[sum] = true
		return repeated
	})
}

func (d *Domain) distinct() *Domain {
	d.Edges = Distinct(d.Edges)
	return d
}

// typical returns an edge that is not the simplest, if there is one.
func (d *Domain) typical() reflect.Value { return d.Edges[min(1, len(d.Edges)-1)] }
