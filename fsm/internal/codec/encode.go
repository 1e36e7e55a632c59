package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// Append appends the addressable struct v to dst as a JSON object.
func (o Object) Append(dst []byte, v reflect.Value) (_ []byte, err error) {
	dst = append(dst, '{')
	first := true
	for _, m := range o.members {
		if m.Transient || m.OmitZero && v.Field(m.index).IsZero() {
			continue
		}
		if !first {
			dst = append(dst, ',')
		}
		first = false
		if dst, err = appendValue(append(AppendString(dst, m.Name), ':'), v.Field(m.index)); err != nil {
			return nil, fmt.Errorf("%s %q: %w", o.noun, m.Name, err)
		}
	}
	return append(dst, '}'), nil
}

// IsUnset reports whether v is zero and holds a state or a machine. Those have no
// JSON of their own while they are zero, so a field like that is saved as null.
func IsUnset(v reflect.Value) bool {
	if !v.IsZero() {
		return false
	}
	_, err := json.Marshal(reflect.New(v.Type()).Interface())
	return errors.Is(err, sentinel.ErrUnset)
}

// AppendString appends s to dst as a JSON string.
func AppendString(dst []byte, s string) []byte {
	dst, ok := appendPlainString(dst, s)
	if !ok {
		dst, _ = appendJSON(dst, s) // every string can be encoded
	}
	return dst
}

func appendValue(dst []byte, v reflect.Value) ([]byte, error) {
	if out, ok := appendPlain(dst, v); ok {
		return out, nil
	}
	traits := traitsOf(v.Type())
	if traits.lost {
		// Even while the field is nil, so that the mistake shows on the first save.
		return nil, cannotRestore(v.Type().String())
	}
	// By address, for types whose MarshalJSON has a pointer receiver.
	out, err := appendJSON(dst, v.Addr().Interface())
	if err != nil {
		if IsUnset(v) {
			return append(dst, null...), nil
		}
		return nil, err
	}
	// These come after encoding, which has refused a value with a cycle.
	if err := checkText(v, out[len(dst):]); err != nil || !traits.doubtful {
		return out, err
	}
	respelled, err := tryLoading(v, out[len(dst):])
	if respelled.IsValid() {
		return appendJSON(dst, respelled.Addr().Interface())
	}
	return out, err
}

func appendJSON(dst []byte, v any) ([]byte, error) {
	out := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(out)
	// Escaping would rewrite the bytes of a json.RawMessage.
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	return out.Bytes()[:out.Len()-len("\n")], nil
}
