package codec

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strconv"
	"time"
	"unicode/utf8"
)

// Most fields are strings, integers, bools and times, or are nil. A store reads and writes each
// several times in a move, and encoding/json spends most of that time on setting up. The
// functions here give the same result for the easy cases, and leave it all the others.

// isPlain reports whether encoding/json treats t by its kind alone.
func isPlain(t reflect.Type) bool { return traitsOf(t).plain }

// isPlainNil reports whether v is a nil slice or map whose JSON is null.
func isPlainNil(v reflect.Value) bool {
	switch t := v.Type(); t.Kind() {
	case reflect.Slice:
		return v.IsNil() && (t == reflect.TypeFor[json.RawMessage]() || isPlain(t))
	case reflect.Map:
		return v.IsNil() && t.Key() == reflect.TypeFor[string]() && isPlain(t)
	default:
		return false
	}
}

// appendPlain appends v, if that is easy.
func appendPlain(dst []byte, v reflect.Value) (_ []byte, ok bool) {
	switch {
	case isPlainNil(v):
		return append(dst, null...), true
	case v.Type() == timeType:
		return appendPlainTime(dst, v)
	case !isPlain(v.Type()):
		return dst, false
	case v.Kind() == reflect.String:
		return appendPlainString(dst, v.String())
	case v.Kind() == reflect.Bool:
		return strconv.AppendBool(dst, v.Bool()), true
	case v.CanInt():
		return strconv.AppendInt(dst, v.Int(), 10), true
	case v.CanUint():
		return strconv.AppendUint(dst, v.Uint(), 10), true
	}
	return dst, false
}

func appendPlainTime(dst []byte, v reflect.Value) (_ []byte, ok bool) {
	t, _ := reflect.TypeAssert[time.Time](v)
	out, err := t.AppendText(append(dst, '"'))
	if err != nil || offsetSeconds(t) != 0 {
		return dst, false
	}
	return append(out, '"'), true
}

func appendPlainString(dst []byte, s string) (_ []byte, ok bool) {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c >= utf8.RuneSelf || c == '"' || c == '\\' {
			return dst, false
		}
	}
	return append(append(append(dst, '"'), s...), '"'), true
}

// decodePlain sets the zero value v from the valid JSON in src, if that is easy.
func decodePlain(src []byte, v reflect.Value) (ok bool) {
	switch {
	case src[0] == 'n':
		return isPlainNil(v)
	case !isPlain(v.Type()):
	case v.Kind() == reflect.String:
		ok = src[0] == '"' && bytes.IndexByte(src, '\\') < 0 && utf8.Valid(src)
		if ok {
			v.SetString(string(src[1 : len(src)-1]))
		}
	case v.Kind() == reflect.Bool:
		ok = src[0] == 't' || src[0] == 'f'
		if ok {
			v.SetBool(src[0] == 't')
		}
	case v.CanInt():
		n, err := strconv.ParseInt(string(src), 10, v.Type().Bits())
		ok = err == nil
		if ok {
			v.SetInt(n)
		}
	case v.CanUint():
		n, err := strconv.ParseUint(string(src), 10, v.Type().Bits())
		ok = err == nil
		if ok {
			v.SetUint(n)
		}
	}
	return ok
}
