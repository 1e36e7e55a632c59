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
func (o Object) Append(dst []byte, v reflect.Value) ([]byte, error) {
	w := newWriter(dst)
	w.WriteByte('{')
	first := true
	for _, m := range o.members {
		if m.Transient {
			continue
		}
		if !first {
			w.WriteByte(',')
		}
		first = false
		if err := w.member(m.Name, v.Field(m.index)); err != nil {
			return nil, fmt.Errorf("%s %q: %w", o.noun, m.Name, err)
		}
	}
	w.WriteByte('}')
	return w.Bytes(), nil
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
	w := newWriter(dst)
	_ = w.value(s) // every string can be encoded
	return w.Bytes()
}

type writer struct {
	*bytes.Buffer
	encoder *json.Encoder
}

func newWriter(dst []byte) writer {
	w := writer{Buffer: bytes.NewBuffer(dst)}
	w.encoder = json.NewEncoder(w.Buffer)
	// Escaping would rewrite the bytes of a json.RawMessage.
	w.encoder.SetEscapeHTML(false)
	return w
}

func (w writer) member(name string, v reflect.Value) error {
	if err := checkType(v.Type()); err != nil {
		return err
	}
	if err := w.value(name); err != nil {
		return err
	}
	w.WriteByte(':')
	// By address, for types whose MarshalJSON has a pointer receiver.
	if err := w.value(v.Addr().Interface()); err != nil {
		if IsUnset(v) {
			return w.value(nil)
		}
		return err
	}
	// After encoding, which has refused a value with a cycle.
	return checkValue(v)
}

func (w writer) value(v any) error {
	if err := w.encoder.Encode(v); err != nil {
		return err
	}
	w.Truncate(w.Len() - len("\n"))
	return nil
}
