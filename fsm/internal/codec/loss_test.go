package codec

import (
	"math/big"
	"reflect"
	"strings"
	"testing"
	"time"
)

type (
	Left   struct{ ID int }
	Right  struct{ ID int }
	oneWay struct{ N int }
)

func (oneWay) MarshalText() ([]byte, error) { return []byte("key"), nil }

func encode[T any](value T) error {
	_, err := Struct([]Field{{Name: "f"}}).Append(nil, reflect.ValueOf(&struct{ F T }{value}).Elem())
	return err
}

func TestHiddenMembersAreNotLost(t *testing.T) {
	type stamp struct {
		time.Time
		By string
	}
	type both struct {
		Left
		Right
	}
	type extended struct {
		Left
		Name string
	}
	for name, test := range map[string]struct {
		err  error
		want string
	}{
		"beside a marshaler":   {encode([]stamp{{time.Unix(1, 0), "someone"}}), "the field By of"},
		"of one name":          {encode(both{Left{1}, Right{2}}), "the field ID of"},
		"key without a reader": {encode(map[oneWay]int{{1}: 1}), "cannot bring back map["},
		"value in a map":       {encode(map[string]big.Int{"a": *big.NewInt(1)}), "cannot bring back map[string]big.Int"},
		"pointer to nil":       {encode(new([]int)), "cannot bring back this *[]int"},
		"text that is not":     {encode("caf\xe9"), "not UTF-8"},
		"nothing to lose":      {encode(stamp{Time: time.Unix(1, 0)}), ""},
		"nothing hidden":       {encode(extended{Left{1}, "name"}), ""},
	} {
		if (test.err == nil) != (test.want == "") || test.err != nil && !strings.Contains(test.err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, test.err, test.want)
		}
	}
}

func TestAnArrayTakesNoMoreThanFits(t *testing.T) {
	var v struct{ Pair [2]int }
	err := Struct([]Field{{Name: "pair"}}).Decode([]byte(`{"pair":[1,2,3]}`), reflect.ValueOf(&v).Elem())
	if err == nil || !strings.Contains(err.Error(), "3 values do not fit in [2]int") {
		t.Errorf("got %v", err)
	}
}

func TestANowArgumentMayBeMissing(t *testing.T) {
	for _, src := range []string{`{}`, `{"at":null}`} {
		var v struct{ At time.Time }
		for _, now := range []bool{true, false} {
			err := Arguments([]Field{{Name: "at", Now: now}}).Decode([]byte(src), reflect.ValueOf(&v).Elem())
			if (err == nil) != now {
				t.Errorf("%s with Now %v: got %v", src, now, err)
			}
		}
	}
}
