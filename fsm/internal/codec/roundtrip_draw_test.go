package codec

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"strconv"
	"time"
	_ "time/tzdata" // so that the zones below exist on every system

	"pgregory.net/rapid"
)

type (
	// hex is text only where encoding/json has its address.
	hex uint8
	// sealed shows nothing without its methods, and reads {} without an error.
	sealed struct{ n int }
	// label is written as text, byte for byte.
	label struct{ text string }
	// note has the usual pair of methods that hand on to encoding/json.
	note struct {
		Text string
		At   []time.Time
	}
	// upper is a string that is read as text, and so is a key that may not come back.
	upper string

	dated  struct{ time.Time }
	signed struct {
		time.Time
		By string
	}
	twins struct {
		Left
		Right
	}
	private struct {
		Open   int
		closed int
	}
)

func (h *hex) MarshalText() ([]byte, error) { return strconv.AppendUint(nil, uint64(*h), 16), nil }

func (h *hex) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 16, 8)
	*h = hex(n)
	return err
}

func (s *sealed) MarshalJSON() ([]byte, error) { return json.Marshal(map[string]int{"n": s.n}) }

func (s *sealed) UnmarshalJSON(src []byte) error {
	var members map[string]int
	err := json.Unmarshal(src, &members)
	s.n = members["n"]
	return err
}

func (l label) MarshalText() ([]byte, error) { return []byte(l.text), nil }

func (l *label) UnmarshalText(text []byte) error {
	l.text = string(text)
	return nil
}

type bareNote note

func (n note) MarshalJSON() ([]byte, error)    { return json.Marshal(bareNote(n)) }
func (n *note) UnmarshalJSON(src []byte) error { return json.Unmarshal(src, (*bareNote)(n)) }

func (u *upper) UnmarshalText(text []byte) error {
	*u = upper(fmt.Sprintf("%.1s", text))
	return nil
}

func zone(name string) *time.Location {
	location, err := time.LoadLocation(name)
	if err != nil {
		panic(err)
	}
	return location
}

var (
	berlin = zone("Europe/Berlin")
	zones  = []*time.Location{time.UTC, time.Local, berlin, zone("Africa/Monrovia"), zone("Asia/Kolkata"), time.FixedZone("", 3600), time.FixedZone("", -90)}
)

// A drawer draws types and their values. It notes whether it has drawn anything that may be refused.
type drawer struct {
	*rapid.T
	risky bool
}

func pick[T any](d *drawer, items ...T) T { return rapid.SampledFrom(items).Draw(d.T, "") }

// risk marks the draw as one that may be refused, if the condition holds.
func (d *drawer) risk(condition bool) { d.risky = d.risky || condition }

func (d *drawer) text() string {
	text := pick(d, "", "a", "é\"<\u2028", "\ufffd", `\ufffd`, "\x00", "b", "c", "caf\xe9")
	d.risk(text == "caf\xe9")
	return text
}

func (d *drawer) time() time.Time {
	year := pick(d, 1, 1850, 1971, 2030, 2099, 2100, 9998, 10000)
	d.risk(year > 9999)
	if year == 1 {
		return time.Time{}.In(pick(d, zones...))
	}
	return time.Date(year, pick(d, time.March, time.July), 20, 17, 0, 1, pick(d, 0, 1), pick(d, zones...))
}

// leaf draws a value of the given type, if that is one that is not built of others.
func (d *drawer) leaf(zero any) (value any, ok bool) {
	switch zero.(type) {
	case bool:
		return pick(d, true, false), true
	case string:
		return d.text(), true
	case int64:
		return pick[int64](d, 0, -1, 1<<53, 1<<53+1, 1152921504606847000, math.MinInt64), true
	case uint64:
		return pick[uint64](d, 0, 7, math.MaxUint64), true
	case float64:
		return pick(d, 0, 0.1, -3, 1<<60, 1e20, 1e300), true
	case json.Number:
		number := pick[json.Number](d, "1", "1.5", "9007199254740993", "0.12345678901234567890123")
		d.risk(len(number) > 20)
		return number, true
	case json.RawMessage:
		return json.RawMessage(pick(d, `1`, `{"a":["\ufffd"]}`, `[9007199254740993]`)), true
	case []byte:
		return []byte(pick(d, "", "\xff")), true
	case time.Time:
		return d.time(), true
	case big.Int:
		return *new(big.Int).Lsh(big.NewInt(pick[int64](d, 0, 1, -3)), 70), true
	case netip.Addr:
		return pick(d, netip.Addr{}, netip.IPv6Loopback()), true
	case hex:
		return pick[hex](d, 0, 255), true
	case sealed:
		return sealed{pick(d, 0, 1)}, true
	case label:
		return label{d.text()}, true
	case note:
		return note{d.text(), []time.Time{time.Date(2099, time.March, 20, 17, 0, 0, 0, pick(d, zones[:3]...))}}, true
	case upper:
		text := pick[upper](d, "a", "ab")
		d.risk(text == "ab")
		return text, true
	case dated:
		return dated{d.time()}, true
	case signed:
		value := signed{d.time(), pick(d, "", "someone")}
		d.risk(value.By != "")
		return value, true
	case twins:
		value := twins{Left{pick(d, 0, 1)}, Right{}}
		d.risk(value != twins{})
		return value, true
	case private:
		value := private{1, pick(d, 0, 1)}
		d.risk(value.closed != 0)
		return value, true
	}
	return nil, false
}

var (
	anyType = reflect.TypeFor[any]()
	keys    = []any{"", int64(0), time.Time{}, netip.Addr{}, label{}, upper("")}
	leaves  = append([]any{false, uint64(0), 0.0, json.Number(""), json.RawMessage{}, []byte{}, big.Int{}, hex(0), sealed{}, note{}, dated{}, signed{}, twins{}, private{}}, keys...)
)

func (d *drawer) goType(depth int) reflect.Type {
	if depth == 0 {
		return reflect.TypeOf(pick(d, leaves...))
	}
	switch pick(d, "any", "pointer", "slice", "array", "map", "struct", "leaf") {
	case "any":
		return anyType
	case "pointer":
		return reflect.PointerTo(d.goType(depth - 1))
	case "slice":
		return reflect.SliceOf(d.goType(depth - 1))
	case "array":
		return reflect.ArrayOf(2, d.goType(depth-1))
	case "map":
		return reflect.MapOf(reflect.TypeOf(pick(d, keys...)), d.goType(depth-1))
	case "struct":
		tag := pick[reflect.StructTag](d, ``, `json:"b,omitempty"`, `json:",omitzero"`, `json:",string"`, `json:"A"`)
		first, second := d.goType(depth-1), d.goType(depth-1)
		d.risk(tag == `json:"A"` || tag == `json:",string"` && (has(second, textReader) || second.Implements(textReader)))
		d.risk(tag == `json:",omitzero"` && (second.Kind() == reflect.Pointer || second == reflect.TypeFor[signed]())) // by the IsZero of a time
		return reflect.StructOf([]reflect.StructField{{Name: "A", Type: first}, {Name: "B", Type: second, Tag: tag}})
	default:
		return d.goType(0)
	}
}

// value draws one of type t. hasAddress is whether encoding/json will have its address.
func (d *drawer) value(t reflect.Type, hasAddress bool) reflect.Value {
	v := reflect.New(t).Elem()
	if value, ok := d.leaf(v.Interface()); ok {
		switch value.(type) {
		case big.Int, hex, sealed:
			d.risk(!hasAddress)
		}
		return addressable(reflect.ValueOf(value))
	}
	switch kind := t.Kind(); {
	case kind == reflect.Struct:
		for field, member := range v.Fields() {
			member.Set(d.value(field.Type, hasAddress))
		}
	case kind == reflect.Array:
		for _, item := range v.Seq2() {
			item.Set(d.value(t.Elem(), hasAddress))
		}
	case pick(d, 1, 2, 3, 0) == 0: // it stays nil
	case kind == reflect.Interface:
		v.Set(d.value(d.goType(pick(d, 0, 1, 2)), false))
	case kind == reflect.Pointer:
		v.Set(d.value(t.Elem(), true).Addr())
		encoded, _ := json.Marshal(v.Interface())
		d.risk(IsNull(encoded))
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(t, 0, 2))
		for range pick(d, 1, 2, 0) {
			v.Set(reflect.Append(v, d.value(t.Elem(), true)))
		}
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range pick(d, 1, 2, 0) {
			v.SetMapIndex(d.value(t.Key(), false), d.value(t.Elem(), false))
		}
		d.risk(t.Key() == timeType && v.Len() > 1) // two zones may give one text
	}
	return v
}
