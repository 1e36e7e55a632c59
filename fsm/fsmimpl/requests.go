package fsmimpl

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/fsmkit/fsmkit/fsm/internal/codec"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// A struct's UnmarshalJSON cannot tell a request from what was stored, and accepts an earlier
// form. So ParseEvent looks for those first.

// checkArguments refuses arguments with a struct that has a retired member, or lacks one
// that has a backfill.
func (c *changeIndex) checkArguments(event any, fields []Field, src []byte) error {
	if len(c.structs) == 0 || !json.Valid(src) {
		return nil
	}
	return c.checkMembers(&Struct{Zero: event, Fields: fields}, "argument", src)
}

func (c *changeIndex) checkMembers(described *Struct, noun string, src []byte) error {
	pairs, ok := codec.Split(src)
	if !ok {
		return nil
	}
	for _, field := range described.Changes.Retired {
		if i := pairs.Index(&field); i >= 0 {
			return fmt.Errorf("unknown %s %q", noun, sentinel.Shorten(string(pairs[i].Key)))
		}
	}
	for _, backfill := range described.Changes.Backfills {
		if field := fieldNamed(described.Fields, backfill.Field); field != nil && pairs.Index(field) < 0 {
			return fmt.Errorf("missing %s %q", noun, field.Name)
		}
	}
	for member, field := range described.Fields {
		if i := pairs.Index(&field); i >= 0 {
			if err := c.checkValue(reflect.TypeOf(described.Zero).Field(member).Type, pairs[i].Value); err != nil {
				return fmt.Errorf("%s %q: %w", noun, field.Name, sentinel.ShortenError(err))
			}
		}
	}
	return nil
}

// checkValue looks into the spec's structs, and into pointers, slices, arrays and maps of them.
func (c *changeIndex) checkValue(t reflect.Type, src []byte) error {
	if described := c.structs[t]; described != nil {
		return c.checkMembers(described, "field", src)
	}
	var items []json.RawMessage
	switch {
	case t.Name() != "":
	case t.Kind() == reflect.Pointer:
		items = append(items, src)
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		_ = json.Unmarshal(src, &items) // decoding refuses what is not a list
	case t.Kind() == reflect.Map:
		pairs, _ := codec.Split(src)
		for _, pair := range pairs {
			items = append(items, pair.Value)
		}
	}
	for _, item := range items {
		if err := c.checkValue(t.Elem(), item); err != nil {
			return err
		}
	}
	return nil
}
