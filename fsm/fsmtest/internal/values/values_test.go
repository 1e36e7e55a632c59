package values

import (
	"encoding/json"
	"math"
	"math/big"
	"net"
	"net/netip"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
)

type (
	colour string
	opaque struct{ _ int }
	tree   struct{ Children []tree }
)

func newBuilder() *Builder {
	return &Builder{Enums: map[string][]string{"values.colour": {"red", "green"}}, Printer: deep.NewPrinter(reflect.TypeFor[tree]())}
}

func read(numbers ...int64) Hint {
	h := Hint{Read: true}
	for _, n := range numbers {
		h.Numbers = append(h.Numbers, big.NewRat(n, 1))
	}
	return h
}

func edges[T any](h Hint) []T {
	var out []T
	for _, edge := range newBuilder().domain(reflect.TypeFor[T](), place{"T.F", h}).Edges {
		out = append(out, edge.Interface().(T))
	}
	return out
}

func check[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEdgesHaveConstantsAndTheirNeighbours(t *testing.T) {
	check(t, edges[int](Hint{}), 0, 1)
	check(t, edges[int](read(10000)), 0, 1, -1, 2, 9999, 10000, 10001)
	check(t, edges[uint8](read(255, -7)), 0, 1, 2, 254, 255)
	check(t, edges[float64](read(8)), 0, 1, -1, 0.5, math.Nextafter(8, 0), 8, math.Nextafter(8, 9))
	check(t, edges[string](Hint{Read: true, Strings: []string{"x", "\xff"}, Numbers: read(3).Numbers}), "", "a", "b", "x", "aa", "aaa", "aaaa")
	check(t, edges[colour](read(3)), "red", "green")
	check(t, edges[colour](Hint{Strings: []string{""}}), "red", "green", "")
}

func TestConstantsAreLengthsToo(t *testing.T) {
	for _, goType := range []reflect.Type{reflect.TypeFor[[]int](), reflect.TypeFor[map[string]bool](), reflect.TypeFor[json.RawMessage]()} {
		d := newBuilder().domain(goType, place{"T.F", read(50)})
		for _, n := range []int{0, 49, 50, 51} {
			if !slices.ContainsFunc(d.Edges, func(v reflect.Value) bool { return v.Len() == n }) {
				t.Errorf("no %v has length %d", goType, n)
			}
		}
	}
}

func TestEveryValueSurvivesJSON(t *testing.T) {
	type all struct {
		Raw    json.RawMessage
		Number json.Number
		Time   time.Time
		Float  float32
		Text   string
		Any    any
		IP     net.IP
		Addr   netip.Addr
		URL    *url.URL
		Big    *big.Int
		Tree   tree
		Map    map[colour][2]uint16
	}
	b, h := newBuilder(), read(5, math.MaxInt64)
	h.Strings = []string{"null", "{ }", "é"}
	d := b.domain(reflect.TypeFor[all](), place{"T.F", h})
	source, drawn := NewSource(1), slices.Clone(d.Edges)
	for range 300 {
		drawn = append(drawn, d.Draw(source))
	}
	for _, v := range drawn {
		if !Survives(v) {
			t.Fatalf("%s does not", b.Printer.Value(v))
		}
	}
	for i, member := range d.Members {
		if len(member.Edges) < 2 {
			t.Errorf("%s has only one value", d.Type.Field(i).Name)
		}
	}
}

func TestNearbyTextIsRepeatedAsValidText(t *testing.T) {
	d, source := texts(reflect.TypeFor[string](), Hint{}), NewSource(1)
	source.Nearby = reflect.ValueOf(struct{ Cut string }{"token\xc3"})
	drawn := map[string]bool{}
	for range 200 {
		drawn[d.Draw(source).String()] = true
	}
	if !drawn["token"] || drawn["token\xc3"] {
		t.Errorf("got %v", drawn)
	}
}

func TestWhatCannotBeDrawnIsNamed(t *testing.T) {
	for _, goType := range []reflect.Type{reflect.TypeFor[opaque](), reflect.TypeFor[[]*opaque](), reflect.TypeFor[map[int]opaque]()} {
		b := newBuilder()
		b.domain(goType, place{name: "T.Unread"})
		b.domain(goType, place{"T.Read", read()})
		if len(b.Notes) != 1 || !strings.HasPrefix(b.Notes[0], "cannot draw opaque for T.Unread") ||
			len(b.Problems) != 1 || !strings.HasPrefix(b.Problems[0], "cannot draw opaque for T.Read") {
			t.Errorf("%v: got %q and %q", goType, b.Notes, b.Problems)
		}
	}
}

func TestASampleHasEveryEdge(t *testing.T) {
	type three struct{ A, B, C int }
	member := integers(reflect.TypeFor[int](), read(10, 20, 30))
	members, n := []*Domain{member, member, member}, len(member.Edges)
	if d := Struct(reflect.TypeFor[three](), members, n*n*n); d.Partial || len(d.Edges) != n*n*n {
		t.Errorf("got %d of %d combinations", len(d.Edges), n*n*n)
	}
	d := Struct(reflect.TypeFor[three](), members, 10)
	for i := range members {
		for _, edge := range member.Edges {
			if !d.Partial || !slices.ContainsFunc(d.Edges, func(v reflect.Value) bool { return v.Field(i).Equal(edge) }) {
				t.Errorf("member %d is never %v", i, edge)
			}
		}
	}
}
