package values

import (
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// Random numbers are modest. At the ends of a type's range nearly every sum
// overflows, which says nothing about a spec; one that cares names the end.
var (
	randomInt   = rapid.Int64Range(-100_000, 100_000)
	randomFloat = rapid.Map(rapid.IntRange(-100_000, 100_000), func(n int) float64 { return float64(n) / 100 })
	randomText  = rapid.StringN(0, 12, -1)
)

// The longest values that are built because a constant may be a length.
const (
	longestText       = 1 << 20
	longestCollection = 1 << 17
)

// integers returns each number rounded down, with its neighbours.
func (h Hint) integers() []*big.Int {
	var out []*big.Int
	for _, number := range h.Numbers {
		floor := new(big.Int).Div(number.Num(), number.Denom())
		for _, offset := range []int64{-1, 0, 1} {
			out = append(out, new(big.Int).Add(floor, big.NewInt(offset)))
		}
	}
	slices.SortStableFunc(out, (*big.Int).CmpAbs)
	return out
}

// lengths returns those of integers that are from 2 to one past longest.
func (h Hint) lengths(longest int64) []int {
	var out []int
	for _, n := range h.integers() {
		if n.IsInt64() && n.Int64() >= 2 && n.Int64() <= longest+1 {
			out = append(out, int(n.Int64()))
		}
	}
	return slices.Compact(out)
}

// integer returns n as a t, if it fits.
func integer(t reflect.Type, n *big.Int) (reflect.Value, bool) {
	v := reflect.New(t).Elem()
	switch {
	case v.CanInt() && n.IsInt64() && !v.OverflowInt(n.Int64()):
		v.SetInt(n.Int64())
	case v.CanUint() && n.IsUint64() && !v.OverflowUint(n.Uint64()):
		v.SetUint(n.Uint64())
	default:
		return v, false
	}
	return v, true
}

func bigOf(v reflect.Value) *big.Int {
	if v.CanInt() {
		return big.NewInt(v.Int())
	}
	return new(big.Int).SetUint64(v.Uint())
}

func integers(t reflect.Type, h Hint) *Domain {
	unit := int64(1)
	if t == reflect.TypeFor[time.Duration]() {
		unit = int64(time.Second)
	}
	wanted := []*big.Int{big.NewInt(0), big.NewInt(unit)}
	if h.Read {
		wanted = append(wanted, big.NewInt(-unit), big.NewInt(2*unit))
	}
	d := &Domain{Type: t}
	for _, n := range append(wanted, h.integers()...) {
		if v, ok := integer(t, n); ok {
			d.Edges = append(d.Edges, v)
		}
	}
	edges := slices.Clone(d.Edges)
	d.random = func(s *Source) reflect.Value {
		n := big.NewInt(randomInt.Example(s.seed()) * unit)
		if !s.OneIn(3) {
			n = derived(s, slices.Concat(edges, nearby(s.Nearby, t)))
		}
		v, _ := integer(t, n)
		return v
	}
	return d
}

// derived returns a known number, or the sum, difference or quotient of two, give
// or take one. That reaches the boundary of a condition such as x+5 <= 100.
func derived(s *Source, known []reflect.Value) *big.Int {
	// The nearby values are last, and more likely to matter.
	a, b := bigOf(known[max(s.IntN(len(known)), s.IntN(len(known)))]), bigOf(Pick(s, known))
	switch operation := s.IntN(6); {
	case operation == 0:
		a.Add(a, b)
	case operation == 1:
		a.Sub(a, b)
	case operation == 2 && b.Sign() != 0:
		a.Quo(a, b)
	}
	return a.Add(a, big.NewInt(Pick(s, []int64{0, 0, -1, 1})))
}

// nearby returns the members of v, at any depth, that have the type t.
func nearby(v reflect.Value, t reflect.Type) []reflect.Value {
	switch {
	case !v.IsValid() || !v.CanInterface():
		return nil
	case v.Type() == t:
		return []reflect.Value{v}
	case v.Kind() != reflect.Struct:
		return nil
	}
	var found []reflect.Value
	for i := range v.NumField() {
		found = append(found, nearby(v.Field(i), t)...)
	}
	return found
}

func floats(t reflect.Type, h Hint) *Domain {
	wanted := []float64{0, 1}
	if h.Read {
		wanted = append(wanted, -1, 0.5)
	}
	for _, number := range h.Numbers {
		x, _ := number.Float64()
		switch {
		case x == 0:
			// The neighbours of zero overflow whatever is divided by them.
			wanted = append(wanted, -0.001, 0.001)
		case t.Kind() == reflect.Float32:
			wanted = append(wanted, float64(math.Nextafter32(float32(x), 0)), x, float64(math.Nextafter32(float32(x), float32(2*x))))
		default:
			wanted = append(wanted, math.Nextafter(x, 0), x, math.Nextafter(x, 2*x))
		}
	}
	d := listed(t, slices.DeleteFunc(wanted, func(x float64) bool { return math.IsInf(x, 0) || t.OverflowFloat(x) })...)
	d.random = func(s *Source) reflect.Value { return as(t, reflect.ValueOf(randomFloat.Example(s.seed()))) }
	return d
}

func texts(t reflect.Type, h Hint) *Domain {
	wanted := []string{"", "a"}
	if h.Read {
		wanted = append(wanted, "b")
	}
	constants := slices.DeleteFunc(slices.Clone(h.Strings), func(text string) bool { return !utf8.ValidString(text) })
	wanted = append(wanted, constants...)
	for _, n := range h.lengths(longestText) {
		wanted = append(wanted, strings.Repeat("a", n))
	}
	d := listed(t, wanted...)
	d.random = func(s *Source) reflect.Value {
		text := randomText.Example(s.seed())
		switch known, way := nearby(s.Nearby, t), s.IntN(4); {
		case way == 0 && len(known) > 0:
			// A move may have cut a rune in two, which no caller would.
			text = strings.ToValidUTF8(Pick(s, known).String(), "")
		case way == 1 && len(constants) > 0:
			// A constant may be a prefix or a suffix, of a text of a certain length.
			constant, rest := Pick(s, constants), Pick(s, wanted)
			rest = string([]rune(rest)[min(utf8.RuneCountInString(constant), utf8.RuneCountInString(rest)):])
			text = Pick(s, []string{constant + rest, rest + constant})
		case way == 2:
			// As many runes as some edge has bytes.
			text = strings.Repeat("é", len(Pick(s, wanted)))
		}
		return as(t, reflect.ValueOf(text))
	}
	return d
}

// enum has the members, and the zero value only if the spec may expect it.
func enum(t reflect.Type, members []string, h Hint) *Domain {
	d := &Domain{Type: t}
	for _, member := range members {
		if t.Kind() == reflect.String {
			d.Edges = append(d.Edges, as(t, reflect.ValueOf(member)))
		} else if n, ok := new(big.Int).SetString(member, 10); ok {
			v, _ := integer(t, n)
			d.Edges = append(d.Edges, v)
		}
	}
	if h.Nil || len(d.Edges) == 0 || t.Kind() == reflect.String && slices.Contains(h.Strings, "") {
		d.Edges = append(d.Edges, reflect.Zero(t))
	}
	return d
}
