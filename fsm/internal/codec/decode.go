package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
)

var null = []byte("null")

// IsNull reports whether src is JSON's null.
func IsNull(src []byte) bool { return bytes.Equal(bytes.TrimSpace(src), null) }

// Decode reads the JSON object in src into v, an addressable zero struct.
// After an error v is partly filled.
func (o Object) Decode(src []byte, v reflect.Value) error {
	decoder := json.NewDecoder(bytes.NewReader(src))
	decoder.DisallowUnknownFields()
	if open, err := decoder.Token(); err != nil {
		return malformed(err)
	} else if open != json.Delim('{') {
		return errors.New("want a JSON object")
	}
	seen := make([]bool, len(o.members))
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return malformed(err)
		}
		key, _ := token.(string)
		i := slices.IndexFunc(o.members, func(m member) bool { return m.Name == key || slices.Contains(m.Was, key) })
		if i < 0 {
			return fmt.Errorf("unknown %s %q", o.noun, key)
		}
		if seen[i] {
			return fmt.Errorf("%s %q is given twice", o.noun, o.members[i].Name)
		}
		seen[i] = true
		if err := o.members[i].decode(decoder, src, v); errors.Is(err, io.EOF) {
			return malformed(err)
		} else if err != nil {
			return fmt.Errorf("%s %q: %w", o.noun, key, err)
		}
	}
	if _, err := decoder.Token(); err != nil {
		return malformed(err)
	}
	if len(bytes.TrimSpace(src[decoder.InputOffset():])) > 0 {
		return errors.New("malformed JSON: text follows the object")
	}
	for i, m := range o.members {
		if o.complete && !seen[i] && !m.Optional && !m.Transient {
			return fmt.Errorf("missing %s %q", o.noun, m.Name)
		}
	}
	return nil
}

// decode reads the value that follows the member's key.
func (m member) decode(decoder *json.Decoder, src []byte, parent reflect.Value) error {
	v := parent.Field(m.index)
	if !bytes.HasPrefix(bytes.TrimLeft(src[decoder.InputOffset():], ": \t\r\n"), null) {
		return decoder.Decode(v.Addr().Interface())
	}
	// Left to encoding/json, null would pass for any number or string, and a
	// nil json.RawMessage would come back as four bytes.
	if err := decoder.Decode(new(struct{})); err != nil {
		return err
	}
	if zero, _ := json.Marshal(v.Addr().Interface()); !IsNull(zero) && !m.Optional && !m.Transient {
		return fmt.Errorf("null is not a value of type %s", v.Type())
	}
	return nil
}

func malformed(err error) error {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("malformed JSON: %w", err)
}
