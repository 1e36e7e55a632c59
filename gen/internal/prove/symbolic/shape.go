package symbolic

import (
	"go/types"
	"math/big"
	"runtime"
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
)

// A kind says which terms stand for a value. All but a boolean, an integer and a struct with
// nothing hidden end with an identity, which stands for whatever is not followed.
type kind int

const (
	boolean    kind = iota
	integer         // its value
	instant         // nanoseconds since the zero time
	text            // its length; two that are not empty are equal if their identities are too
	collection      // its length, and whether it is set though empty
	pointer         // whether it is set, and its target if that is followed
	record          // each exported member
	handle          // whether an interface, a func or a channel is set
	opaque          // nothing
)

// A role is what one term of a value is.
type role int

const (
	isFlag role = iota
	isNumber
	isTime
	isLength
	isTextIdentity
	isIdentity
)

// A part describes one term of a value. A flag has no bounds.
type part struct {
	role      role
	low, high *big.Int
}

// A shape lays out the values of a Go type as a list of terms.
type shape struct {
	goType  types.Type
	kind    kind
	parts   []part
	members []member
}

// A member is one of a struct, or with no name the target of a pointer.
type member struct {
	name   string
	offset int
	*shape
}

// timesAreNear is the assumption that lets a time be added to.
const timesAreNear = "no time comes near the ends of the range of time.Time, billions of years away"

// mostParts is the size past which a struct inside another is not followed.
const mostParts = 200

var (
	// sizes are those of this computer, which runs the counterexamples.
	sizes = types.SizesFor("gc", runtime.GOARCH)

	flagPart     = part{role: isFlag}
	identityPart = part{isIdentity, new(big.Int), powerOfTwo(62)}
	// No computer that Go runs on has more than 2^48 bytes to allocate.
	lengthPart = part{isLength, new(big.Int), powerOfTwo(min(48, bitsOf(types.Typ[types.Int])-2))}
	// A time.Time counts seconds in 64 bits.
	timePart = part{isTime, new(big.Int).Neg(powerOfTwo(93)), powerOfTwo(93)}
)

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func bitsOf(t types.Type) int { return 8 * int(sizes.Sizeof(t)) }

func integerPart(t types.Type) part {
	low, end := new(big.Int), powerOfTwo(bitsOf(t))
	if typecheck.BasicInfo(t)&types.IsUnsigned == 0 {
		end = powerOfTwo(bitsOf(t) - 1)
		low.Neg(end)
	}
	return part{isNumber, low, new(big.Int).Sub(end, big.NewInt(1))}
}

// shapeOf returns the same shape for types that are identical.
func (s *System) shapeOf(t types.Type) *shape {
	t = types.Default(t)
	if known, ok := s.shapes.At(t).(*shape); ok {
		return known
	}
	made := &shape{goType: t, kind: opaque, parts: []part{identityPart}}
	switch info := typecheck.BasicInfo(t); {
	case info&types.IsBoolean != 0:
		made.kind, made.parts = boolean, []part{flagPart}
	case info&types.IsInteger != 0:
		made.kind, made.parts = integer, []part{integerPart(t)}
	case info&types.IsString != 0:
		made.kind, made.parts = text, []part{lengthPart, {isTextIdentity, identityPart.low, identityPart.high}}
	case typecheck.IsTime(t):
		made.kind, made.parts = instant, []part{timePart, identityPart}
	default:
		s.layOutComposite(made)
	}
	s.shapes.Set(t, made)
	return made
}

func (s *System) layOutComposite(made *shape) {
	switch t := made.goType.Underlying().(type) {
	case *types.Slice, *types.Map:
		made.kind, made.parts = collection, []part{lengthPart, flagPart, identityPart}
	case *types.Interface, *types.Signature, *types.Chan:
		made.kind, made.parts = handle, []part{flagPart, identityPart}
	case *types.Pointer:
		made.kind, made.parts = pointer, []part{flagPart}
		if !leadsTo(t.Elem(), t, map[types.Type]bool{}) {
			made.add("", s.shapeOf(t.Elem()))
		}
		made.parts = append(made.parts, identityPart)
	case *types.Struct:
		made.kind, made.parts = record, nil
		for field := range t.Fields() {
			if field.Exported() {
				made.add(field.Name(), s.shapeOf(field.Type()))
			}
		}
		if len(made.members) < t.NumFields() {
			made.parts = append(made.parts, identityPart)
		}
	}
}

// add follows a member, unless it is too large.
func (sh *shape) add(name string, inner *shape) {
	if len(inner.parts) <= mostParts {
		sh.members, sh.parts = append(sh.members, member{name, len(sh.parts), inner}), append(sh.parts, inner.parts...)
	}
}

// leadsTo reports whether a value of type t can hold a pointer, by way of structs and other pointers.
func leadsTo(t types.Type, goal *types.Pointer, seen map[types.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		return types.Identical(u, goal) || leadsTo(u.Elem(), goal, seen)
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return f.Exported() && leadsTo(f.Type(), goal, seen) })
	default:
		return false
	}
}

func (sh *shape) find(name string) (member, bool) {
	i := slices.IndexFunc(sh.members, func(m member) bool { return m.name == name })
	if i < 0 {
		return member{}, false
	}
	return sh.members[i], true
}

// isExact reports whether the terms decide if two values are equal.
func (sh *shape) isExact() bool {
	return !slices.ContainsFunc(sh.parts, func(p part) bool { return p.role == isIdentity })
}

// isLike reports whether the terms of one shape mean the same in another.
func (sh *shape) isLike(other *shape) bool {
	return sh.kind == other.kind && (sh.kind == boolean || sh.kind == text || types.IdenticalIgnoreTags(sh.goType.Underlying(), other.goType.Underlying()))
}
