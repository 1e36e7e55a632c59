package fsmimpl

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"

	"github.com/fsmkit/fsmkit/fsm/internal/codec"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
)

// MarshalMachine returns the JSON form of a machine. data points to its fields.
func (t *Table) MarshalMachine(state uint16, version uint64, data any) ([]byte, error) {
	if !t.has(state) {
		return nil, sentinel.Explain(sentinel.ErrUnset, t.Name+": cannot encode a zero value, only a machine made by its constructor")
	}
	t.once.Do(t.index)
	out := append(make([]byte, 0, 256), `{"state":`...)
	out = codec.AppendString(out, t.States[state].Name)
	out = strconv.AppendUint(append(out, `,"version":`...), version, 10)
	out, err := t.appendData(append(out, `,"data":`...), t.data, state, reflect.ValueOf(data).Elem())
	if err != nil {
		return nil, fmt.Errorf("%s: encoding state %s: %w", t.Name, t.States[state].Name, err)
	}
	return append(out, '}'), nil
}

// appendData appends the fields that exist in a state. l is nil unless the machine is a [Chart].
func (t *Table) appendData(out []byte, l *layout, state uint16, data reflect.Value) ([]byte, error) {
	if l == nil {
		return t.saved[state].Append(out, data)
	}
	marked, err := t.activeFields(l, state, data)
	if err != nil {
		return nil, err
	}
	return l.object.Only(marked).Append(out, data)
}

// decodeData is the reverse of appendData. src may be nil.
func (t *Table) decodeData(src []byte, l *layout, state uint16, data reflect.Value) error {
	if src == nil {
		src = []byte("{}")
	}
	if l == nil {
		return t.saved[state].DecodeValid(src, data)
	}
	// Which fields there may be depends on those of the regions.
	if err := l.object.DecodeValid(src, data); err != nil {
		return err
	}
	marked, err := t.activeFields(l, state, data)
	if err != nil {
		return err
	}
	return l.object.Only(marked).CheckKeys(src)
}

// envelope is the outer object of a machine's JSON form.
type envelope struct {
	State   string
	Version uint64
	Data    json.RawMessage
}

var envelopeObject = codec.Keys([]Field{{Name: "state"}, {Name: "version", Optional: true}, {Name: "data", Optional: true}})

// UnmarshalMachine sets m to the machine in src, or leaves it alone. As
// encoding/json expects, null does nothing.
func UnmarshalMachine[M any, S ~uint16, D any](t *Table, src []byte, m *M, restore func(S, uint64, D) (M, error)) error {
	var data D
	state, version, err := t.decodeMachine(src, &data)
	if err != nil || state == 0 {
		return err
	}
	restored, err := restore(S(state), version, data)
	if err == nil {
		*m = restored
	}
	return err
}

// decodeMachine fills the struct that data points to. The state is zero if src is null.
func (t *Table) decodeMachine(src []byte, data any) (state uint16, version uint64, err error) {
	if codec.IsNull(src) {
		return 0, 0, nil
	}
	var stored envelope
	if err := envelopeObject.Decode(src, reflect.ValueOf(&stored).Elem()); err != nil {
		return 0, 0, fmt.Errorf("%s: decoding: %w", t.Name, err)
	}
	state, fields, err := t.loadData("", stored.State, stored.Data)
	if err != nil || fields == nil {
		return state, stored.Version, err
	}
	if err := t.decodeData(fields, t.data, state, reflect.ValueOf(data).Elem()); err != nil {
		return 0, 0, fmt.Errorf("%s: decoding the data of state %s: %w", t.Name, stored.State, err)
	}
	return state, stored.Version, nil
}

// A storedRecord is the JSON form of a history's record.
type storedRecord struct {
	State string
	Data  json.RawMessage
}

var recordObject = codec.Keys([]Field{{Name: "state"}, {Name: "data", Optional: true}})

// MarshalRecord returns the JSON form of the named history's record, which is null if it has none.
// data points to the record's fields.
func (t *Table) MarshalRecord(history string, state uint16, data any) ([]byte, error) {
	if state == 0 {
		return []byte("null"), nil
	}
	out := codec.AppendString([]byte(`{"state":`), t.StateName(state))
	out, err := t.appendData(append(out, `,"data":`...), t.record(history), state, reflect.ValueOf(data).Elem())
	if err != nil {
		return nil, err
	}
	return append(out, '}'), nil
}

// UnmarshalRecord sets the parts of a record to those in src, or leaves them alone.
func (t *Table) UnmarshalRecord(history string, src []byte, state *uint16, data any) error {
	if codec.IsNull(src) {
		return nil
	}
	var stored storedRecord
	if err := recordObject.Decode(src, reflect.ValueOf(&stored).Elem()); err != nil {
		return err
	}
	recorded, fields, err := t.loadData(history, stored.State, stored.Data)
	if err != nil {
		return err
	}
	decoded := reflect.New(reflect.TypeOf(data).Elem()).Elem()
	if err := t.decodeData(fields, t.record(history), recorded, decoded); err != nil {
		return err
	}
	*state = recorded
	reflect.ValueOf(data).Elem().Set(decoded)
	return nil
}

// MarshalStruct returns the JSON form of one of a spec's struct types.
func MarshalStruct[T any](fields []Field, v T) ([]byte, error) {
	return codec.Struct(fields).Append(nil, reflect.ValueOf(&v).Elem())
}

// UnmarshalStruct sets v to the struct in src, or leaves it alone.
func UnmarshalStruct[T any](fields []Field, src []byte, v *T) error {
	if codec.IsNull(src) {
		return nil
	}
	var decoded T
	if err := codec.Struct(fields).Decode(src, reflect.ValueOf(&decoded).Elem()); err != nil {
		return err
	}
	*v = decoded
	return nil
}
