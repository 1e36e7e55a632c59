package fsmimpl

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/internal/codec"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// A storedObject is a JSON object on its way to today's form.
type storedObject struct {
	pairs   codec.Pairs
	changed bool
	// computed has the JSON of each backfill so far, which several others may read.
	computed map[*Backfill][]byte
}

// A fieldReader returns the JSON of a field: as it was stored, or else from its backfill, or else nil.
type fieldReader func(name string) ([]byte, error)

// get returns nil for a field that the object lacks.
func (o *storedObject) get(field *Field) []byte {
	if i := o.pairs.Index(field); i >= 0 {
		return o.pairs[i].Value
	}
	return nil
}

func (o *storedObject) add(name string, value []byte) {
	o.pairs, o.changed = append(o.pairs, codec.Pair{Key: []byte(name), Value: value}), true
}

// set replaces the value of a field, or adds it.
func (o *storedObject) set(field *Field, value []byte) {
	if i := o.pairs.Index(field); i >= 0 {
		o.pairs[i].Value, o.changed = value, true
	} else {
		o.add(field.Name, value)
	}
}

// drop removes a field, but not a repeat of it, which decoding then refuses.
func (o *storedObject) drop(field *Field) {
	if i := o.pairs.Index(field); i >= 0 {
		o.pairs, o.changed = slices.Delete(o.pairs, i, i+1), true
	}
}

// json returns the object, which was made from src.
func (o *storedObject) json(src []byte) []byte {
	if !o.changed {
		return src
	}
	return o.pairs.Join()
}

// fill adds the fields that the object lacks and that have a backfill. Those of retired
// fields are evaluated only when they are read.
func (o *storedObject) fill(changes FieldChanges, field func(name string) *Field, read fieldReader) error {
	for i, backfill := range changes.Backfills {
		if o.get(field(backfill.Field)) != nil || fieldNamed(changes.Retired, backfill.Field) != nil {
			continue
		}
		value, err := o.compute(&changes.Backfills[i], read)
		if err != nil {
			return err
		}
		o.add(backfill.Field, value)
	}
	return nil
}

func (o *storedObject) compute(backfill *Backfill, read fieldReader) (encoded []byte, err error) {
	if known, ok := o.computed[backfill]; ok {
		return known, nil
	}
	value, err := evaluate(backfill.Value, backfill.Reads, read)
	if err == nil {
		encoded, err = codec.EncodeValue(value)
	}
	if err != nil {
		return nil, fmt.Errorf("the backfill of %q: %w", backfill.Field, err)
	}
	if o.computed == nil {
		o.computed = map[*Backfill][]byte{}
	}
	o.computed[backfill] = encoded
	return encoded, nil
}

// evaluate calls the func of a [Backfill] or of a [Choice].
func evaluate(function any, reads []string, read fieldReader) (reflect.Value, error) {
	f, arguments := reflect.ValueOf(function), make([]reflect.Value, len(reads))
	for i, name := range reads {
		src, err := read(name)
		if err != nil {
			return reflect.Value{}, err
		}
		arguments[i] = reflect.New(f.Type().In(i)).Elem()
		if src == nil {
			continue
		}
		if err := codec.DecodeValue(src, arguments[i]); err != nil {
			return reflect.Value{}, fmt.Errorf("field %q: %w", name, sentinel.ShortenError(err))
		}
	}
	return f.Call(arguments)[0], nil
}

func fieldNamed(fields []Field, name string) *Field {
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return &fields[i]
	}
	return nil
}

// update returns an event's arguments, or a struct, in today's form. It leaves what is not
// a JSON object for decoding to refuse.
func (c FieldChanges) update(fields []Field, src []byte) ([]byte, error) {
	if len(c.Retired)+len(c.Backfills) == 0 || !json.Valid(src) {
		return src, nil
	}
	pairs, ok := codec.Split(src)
	if !ok {
		return src, nil
	}
	o := &storedObject{pairs: pairs}
	field := func(name string) *Field {
		if live := fieldNamed(fields, name); live != nil {
			return live
		}
		return fieldNamed(c.Retired, name)
	}
	var read fieldReader
	read = func(name string) ([]byte, error) {
		value, i := o.get(field(name)), slices.IndexFunc(c.Backfills, func(b Backfill) bool { return b.Field == name })
		if value != nil || i < 0 {
			return value, nil
		}
		return o.compute(&c.Backfills[i], read)
	}
	if err := o.fill(c, field, read); err != nil {
		return nil, err
	}
	for i := range c.Retired {
		o.drop(&c.Retired[i])
	}
	return o.json(src), nil
}

// LoadStruct is UnmarshalStruct for a type that has a backfill or a retired member.
func LoadStruct[T any](t *Table, src []byte, v *T) error {
	t.once.Do(t.index)
	described := t.changes.structs[reflect.TypeFor[T]()]
	src, err := described.Changes.update(described.Fields, src)
	if err != nil {
		return err
	}
	return UnmarshalStruct(described.Fields, src, v)
}
