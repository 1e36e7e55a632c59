package codec

import (
	"bytes"
	"encoding/json"
	"iter"
)

// pairs yields the keys and raw values of an object, which must be valid JSON
// that starts with its brace. A map would hide a repeated key, and a
// json.Decoder's tokens cost a SQL store a fifth of its throughput.
func pairs(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func([]byte, []byte) bool) {
		for rest := object[1:]; len(rest) > 0; {
			var key, value []byte
			key, rest = cut(rest)
			if len(key) == 0 {
				return
			}
			value, rest = cut(rest)
			if !yield(unquote(key), value) {
				return
			}
		}
	}
}

// cut returns the value at the start of src, and what follows the colon, comma
// or brace that ends it.
func cut(src []byte) (value, rest []byte) {
	depth, quoted := 0, false
	for i := 0; ; i++ {
		switch c := src[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case depth == 0 && (c == ':' || c == ',' || c == '}'):
			return bytes.TrimSpace(src[:i]), src[i+1:]
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
}

func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // it is a valid string
	return []byte(text)
}
