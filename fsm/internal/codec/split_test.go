package codec

import (
	"bytes"
	"encoding/json"
	"maps"
	"testing"
	"unicode/utf8"
)

func FuzzPairsAgreeWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{}`, `{ }`, `{"":0}`, `{"a":1,"a":2}`, ` { "a" : [ 1 , {"b":"]}"} ] ,` + "\r\n" + `"c\"\\":"\\", "\u00e9" : null } `,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		var want map[string]json.RawMessage
		if json.Unmarshal(src, &want) != nil || want == nil || !utf8.Valid(src) {
			return
		}
		got := map[string][]byte{}
		for key, value := range pairs(bytes.TrimSpace(src)) {
			got[string(key)] = value
		}
		if !maps.EqualFunc(got, want, func(a []byte, b json.RawMessage) bool { return bytes.Equal(a, b) }) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
