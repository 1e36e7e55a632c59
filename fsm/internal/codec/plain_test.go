package codec

import (
	"bytes"
	"encoding/json"
	"math"
	"net"
	"reflect"
	"testing"
	"time"
)

func TestTheEasyCasesAgreeWithEncodingJSON(t *testing.T) {
	values := []any{
		"", "plain <&> text\x7f", `a "quote"`, "é\u2028", "\xff", "\n", true, false, 0, int8(-128), uint64(math.MaxUint64), uintptr(1), time.Second,
		time.Time{}, time.Unix(1, 20).In(time.FixedZone("", 3600)),
		1.5, json.Number("1"), net.IP(nil), json.RawMessage(nil), []byte(nil), []int(nil), []int{}, map[string]int(nil), (*int)(nil),
	}
	sources := []string{`null`, `true`, `false`, `0`, `-0`, `-1`, `128`, `1.0`, `1e2`, `18446744073709551615`, `""`, `"é"`, "\"\xff\"", `"a\nb"`, `"1"`, `[]`, `{}`}
	var written, read int
	for _, value := range values {
		var want bytes.Buffer
		encoder := json.NewEncoder(&want)
		encoder.SetEscapeHTML(false)
		if got, ok := appendPlain(nil, reflect.ValueOf(value)); ok {
			if written++; encoder.Encode(value) != nil || string(got)+"\n" != want.String() {
				t.Errorf("%#v is written as %s, want %s", value, got, &want)
			}
		}
		for _, src := range sources {
			got, want := reflect.New(reflect.TypeOf(value)), reflect.New(reflect.TypeOf(value))
			if !decodePlain([]byte(src), got.Elem()) {
				continue
			}
			if read++; (member{Field: &Field{}}).decode([]byte(src), want.Elem()) != nil || !reflect.DeepEqual(got.Interface(), want.Interface()) {
				t.Errorf("%s is read as %#v, want %#v", src, got.Elem(), want.Elem())
			}
		}
	}
	if written < 10 || read < 30 {
		t.Errorf("only %d values were written and %d read", written, read)
	}
}
