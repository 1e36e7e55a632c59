package codec

import (
	"bytes"
	"encoding"
	"errors"
	"reflect"
	"unicode/utf8"
)

var errNotUTF8 = errors.New("it has text that is not UTF-8, which JSON cannot hold")

// checkText refuses v if encoding/json has replaced bytes of its text. That leaves an
// escape in the JSON, but so can raw JSON that v holds, so the escape is only a hint.
func checkText(v reflect.Value, encoded []byte) error {
	if bytes.Contains(encoded, []byte(`\ufffd`)) && hasInvalidText(v, new(visited)) {
		return errNotUTF8
	}
	return nil
}

func hasInvalidText(v reflect.Value, seen *visited) bool {
	if seen.again(v) {
		return false
	}
	if v.CanInterface() && has(v.Type(), textWriter) {
		text, _ := addressable(v).Addr().Interface().(encoding.TextMarshaler).MarshalText()
		return !utf8.Valid(text)
	}
	switch v.Kind() {
	case reflect.String:
		return !utf8.ValidString(v.String())
	case reflect.Pointer, reflect.Interface:
		return !v.IsNil() && hasInvalidText(v.Elem(), seen)
	case reflect.Struct:
		for field, member := range v.Fields() {
			// A type's own method may write an unexported string.
			isWritten := isVisible(field) || member.Kind() == reflect.String && !isSkipped(field)
			if isWritten && hasInvalidText(member, seen) {
				return true
			}
		}
	case reflect.Map, reflect.Slice, reflect.Array:
		for key, item := range v.Seq2() {
			if hasInvalidText(key, seen) || hasInvalidText(item, seen) {
				return true
			}
		}
	}
	return false
}
