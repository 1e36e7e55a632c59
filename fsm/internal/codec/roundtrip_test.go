package codec

import (
	"bytes"
	"encoding/json"
	"math/big"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "github.com/fsmkit/fsmkit/internal/testkit/seeded"
)

// onHost calls f as on a host with that TZ. No test of this package is parallel.
func onHost(location *time.Location, f func()) {
	_ = time.Local.String() // it is loaded on first use
	before := *time.Local
	defer func() { *time.Local = before }()
	*time.Local = *location
	f()
}

var hosts = []*time.Location{berlin, zone("Etc/UTC")}

// A judge says whether two values are equal. It shares no code with the comparison under test.
type judge struct {
	// bothLoaded is whether both come from one JSON, and so must agree on their zones too.
	bothLoaded bool
	// retyped is whether the second has been converted from what an interface held.
	retyped bool
}

func (j judge) equal(a, b reflect.Value) bool {
	if a.Kind() == reflect.Interface {
		return j.equalInside(a.Interface(), b.Interface())
	}
	switch first := a.Interface().(type) {
	case time.Time:
		second := b.Interface().(time.Time)
		if j.bothLoaded {
			return first.String() == second.String() && first.Location() != time.Local && second.Location() != time.Local
		}
		return first.Equal(second)
	case big.Int:
		return first.Cmp(new(b.Interface().(big.Int))) == 0
	case json.RawMessage:
		return reflect.DeepEqual(convert(first, anyType).Interface(), convert(b.Interface(), anyType).Interface())
	case netip.Addr, sealed, label, private:
		return a.Equal(b)
	}
	switch a.Kind() {
	case reflect.Pointer:
		return a.IsNil() == b.IsNil() && (a.IsNil() || j.equal(a.Elem(), b.Elem()))
	case reflect.Struct:
		for i := range a.NumField() {
			if !j.equal(a.Field(i), b.Field(i)) {
				return false
			}
		}
		return true
	case reflect.Slice, reflect.Array, reflect.Map:
		for key, item := range a.Seq2() {
			if !j.contains(b, key, item) {
				return false
			}
		}
		return a.Len() == b.Len()
	default:
		return a.Equal(b)
	}
}

func (j judge) contains(v, key, item reflect.Value) bool {
	for otherKey, otherItem := range v.Seq2() {
		if j.equal(key, otherKey) && j.equal(item, otherItem) {
			return true
		}
	}
	return false
}

// equalInside converts what came back to the type that was sent, as a program would.
func (j judge) equalInside(a, b any) bool {
	if _, isFloat := a.(float64); a == nil || j.bothLoaded || isFloat && !j.retyped {
		return reflect.DeepEqual(a, b)
	}
	converted := convert(b, reflect.TypeOf(a))
	return converted.IsValid() && judge{retyped: true}.equal(reflect.ValueOf(a), converted)
}

// convert takes a value through JSON to another type. It returns the invalid Value if that fails.
func convert(value any, to reflect.Type) reflect.Value {
	encoded, _ := json.Marshal(value)
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	converted := reflect.New(to)
	if decoder.Decode(converted.Interface()) != nil {
		return reflect.Value{}
	}
	return converted.Elem()
}

var oneField = Struct([]Field{{Name: "f"}})

func holder(t reflect.Type) reflect.Value {
	return reflect.New(reflect.StructOf([]reflect.StructField{{Name: "F", Type: t}})).Elem()
}

func TestAValueComesBackEqualOnEveryHostOrIsRefused(t *testing.T) {
	var kept, refused int
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			if tryOneValue(&drawer{T: t}) {
				kept++
			} else {
				refused++
			}
		}
	})
	t.Log(kept, "values came back, and", refused, "were refused")
	if refused == 0 || kept < 2*refused {
		t.Error("the draws are lopsided")
	}
}

func tryOneValue(d *drawer) (kept bool) {
	sent := holder(d.goType(pick(d, 3, 2, 1)))
	var saved []byte
	var err error
	onHost(pick(d, hosts...), func() {
		sent.Field(0).Set(d.value(sent.Field(0).Type(), true))
		saved, err = oneField.Append(nil, sent)
	})
	if err != nil {
		if !d.risky {
			d.Fatalf("%#v is refused for no reason: %v", sent, err)
		}
		return false
	}
	var loaded []reflect.Value
	for _, host := range hosts {
		back := holder(sent.Field(0).Type())
		onHost(host, func() { err = oneField.Decode(saved, back) })
		if err != nil || !(judge{}).equal(sent, back) {
			d.Fatalf("%#v is saved as %s, and in %s comes back as %#v (%v)", sent, saved, host, back, err)
		}
		loaded = append(loaded, back)
	}
	if !(judge{bothLoaded: true}).equal(loaded[0], loaded[1]) {
		d.Fatalf("%s depends on the host: %#v and %#v", saved, loaded[0], loaded[1])
	}
	return true
}

func load[T any](t *testing.T, src string) T {
	t.Helper()
	var v struct{ F T }
	if err := oneField.Decode([]byte(`{"f":`+src+`}`), reflect.ValueOf(&v).Elem()); err != nil {
		t.Fatal(err)
	}
	return v.F
}

func TestALoadedDateAddsUpTheSameOnEveryHost(t *testing.T) {
	for _, host := range hosts {
		onHost(host, func() {
			later := load[time.Time](t, `"2099-03-20T17:00:00+01:00"`).AddDate(0, 0, 30)
			if got := later.Format(time.RFC3339); got != "2099-04-19T17:00:00+01:00" {
				t.Errorf("in %s, 30 days later is %s", host, got)
			}
		})
	}
}

func TestTheZeroTimeStaysZeroInAnyZone(t *testing.T) {
	saved, err := EncodeValue(reflect.ValueOf(time.Time{}.In(berlin)))
	if err != nil || !load[time.Time](t, string(saved)).IsZero() {
		t.Errorf("it is saved as %s (%v)", saved, err)
	}
}

func TestOnlyALargeIntegerInAnInterfaceIsNoFloat(t *testing.T) {
	got := load[[]any](t, `[1, 9007199254740992, 9007199254740993, 0.10000000000000001, 1e20]`)
	if want := []any{1.0, float64(1 << 53), json.Number("9007199254740993"), 0.1, 1e20}; !slices.Equal(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestTextThatIsNotUTF8IsNotRead(t *testing.T) {
	const src = "[\"caf\xe9\"]"
	err := DecodeValue([]byte(src), reflect.ValueOf(new([]string)).Elem())
	if err == nil || !strings.Contains(err.Error(), "not UTF-8") {
		t.Errorf("got %v", err)
	}
	if raw := load[json.RawMessage](t, src); string(raw) != src {
		t.Errorf("raw JSON is read as %q", raw)
	}
}

// A family's methods give it a cycle that its JSON does not have.
type family struct {
	Born time.Time
	Self *family
}

func (f family) MarshalJSON() ([]byte, error) { return []byte(`"\ufffd"`), nil }

func (f *family) UnmarshalJSON([]byte) error {
	f.Self = f
	return nil
}

func TestACycleBehindATypesOwnMethodsIsNoTrouble(t *testing.T) {
	if err := encode(load[*family](t, `"a"`)); err != nil {
		t.Error(err)
	}
}
