package deep

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

type locked struct {
	Mutex sync.Mutex
	N     int
}

type sample struct {
	Map     map[string][]int
	Slice   []int
	Next    *sample
	Any     any
	Array   [1]*int
	Err     error
	Locked  *locked
	Float   float64
	Skipped int `json:"-"`
	hidden  map[int]int
}

func newSample() sample {
	ring := &sample{}
	ring.Next = ring
	return sample{
		Map: map[string][]int{"a": {1}, "b": nil}, Slice: make([]int, 1, 2), Next: ring, Any: []int{1},
		Array: [1]*int{new(1)}, Err: io.EOF, Locked: &locked{}, Float: math.NaN(), hidden: map[int]int{},
	}
}

func TestACloneShowsEveryWrite(t *testing.T) {
	for path, write := range map[string]func(sample){
		".Map":        func(s sample) { s.Map["a"][0]++ },
		".Slice[0]":   func(s sample) { s.Slice[0]++ },
		".Slice[1]":   func(s sample) { s.Slice[:2][1]++ },
		".Next.Float": func(s sample) { s.Next.Next.Float++ },
		".Any[0]":     func(s sample) { s.Any.([]int)[0]++ },
		".Array[0]":   func(s sample) { *s.Array[0]++ },
		".hidden":     func(s sample) { s.hidden[1] = 1 },
	} {
		s := newSample()
		v := reflect.ValueOf(s)
		clone := Clone(v)
		before, _ := Hash(v)
		if same, _ := Hash(clone); Changed(clone, v) != nil || same != before {
			t.Fatalf("a clone differs at once: %+v", Changed(clone, v))
		}
		write(s)
		spare := path == ".Slice[1]"
		if d := Changed(clone, v); d == nil || d.Path != path || d.Spare != spare {
			t.Errorf("%s: got %+v", path, d)
		}
		if after, _ := Hash(v); (after == before) != spare {
			t.Errorf("%s: the hash went from %d to %d", path, before, after)
		}
	}
}

func TestHandlesAreShared(t *testing.T) {
	s := newSample()
	clone := Clone(reflect.ValueOf(s))
	s.Locked.N++
	if got := clone.Interface().(sample); !errors.Is(got.Err, io.EOF) || got.Locked != s.Locked || Changed(clone, reflect.ValueOf(s)) != nil {
		t.Errorf("got %+v", got)
	}
}

func TestACloneOfAnInternedValueIsEqual(t *testing.T) {
	addr := netip.MustParseAddr("192.0.2.1")
	if got := Clone(reflect.ValueOf(addr)).Interface(); got != addr {
		t.Errorf("got %v", got)
	}
}

func TestDiffers(t *testing.T) {
	now := time.Now()
	for _, c := range []struct {
		a, b any
		same bool
	}{
		{[]int(nil), []int{}, true},
		{map[int]int(nil), map[int]int{}, true},
		{now, now.Round(0).In(time.FixedZone("", 3600)), true},
		{now, now.Add(1), false},
		{json.RawMessage(`{ }`), json.RawMessage(`{}`), true},
		{json.RawMessage(`1`), json.RawMessage(`2`), false},
		{"a\xc3", "a\uFFFD", true},
		{"a", "b", false},
		{[]any{1}, []any{1.0}, true},
		{[]any{struct{ B, A int }{}}, []any{map[string]any{"A": 0.0, "B": 0.0}}, true},
		{[]any{1}, []any{"1"}, false},
		{new(big.Int).Sub(big.NewInt(1), big.NewInt(1)), new(big.Int), true},
		{big.NewInt(1), big.NewInt(2), false},
		{&locked{N: 1}, &locked{N: 1}, true},
		{&locked{N: 1}, &locked{N: 2}, false},
		{new(0), (*int)(nil), false},
		{sample{Skipped: 1}, sample{}, true},
	} {
		if d := Differs(reflect.ValueOf(c.a), reflect.ValueOf(c.b)); (d == nil) != c.same {
			t.Errorf("%#v and %#v: got %+v", c.a, c.b, d)
		}
	}
}

func TestPrinter(t *testing.T) {
	p := NewPrinter(reflect.TypeFor[sample]())
	for want, v := range map[string]any{
		`sample{Any: 1, Err: errors.New("EOF")}`:                 sample{Any: 1, Err: io.EOF},
		`[]interface {}{uint8(2), float64(1), "a", nil}`:         []any{uint8(2), 1.0, "a", nil},
		`new(sample{Slice: []int{1, 2}})`:                        &sample{Slice: []int{1, 2}},
		`map[string]*int64{"a": new(int64(1)), "b": nil}`:        map[string]*int64{"b": nil, "a": new(int64(1))},
		`json.RawMessage("\"" + strings.Repeat("a", 99) + "\"")`: json.RawMessage(`"` + strings.Repeat("a", 99) + `"`),
		`slices.Repeat([]bool{true}, 100)`:                       slices.Repeat([]bool{true}, 100),
		`time.Date(2030, time.January, 2, 0, 0, 0, 0, time.UTC)`: time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC),
		`new(big.Int{} /* in fact 5 */)`:                         big.NewInt(5),
		`[]func(){nil /* in fact not nil */}`:                    []func(){func() {}},
	} {
		if got := p.Value(reflect.ValueOf(v)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
