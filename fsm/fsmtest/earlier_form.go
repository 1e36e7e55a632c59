package fsmtest

import (
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/values"
	"github.com/fsmkit/fsmkit/fsm/internal/codec"
)

// A sample is today's JSON of a machine, of an event's arguments or of a struct.
type sample struct {
	document []byte
	// owner is the Go struct that has the fields, and changes are those that apply to them.
	owner   reflect.Type
	changes []fsmimpl.FieldChanges
	// machine is set if it is one's. The fields are then under the key "data".
	machine machine
}

// An earlierForm is a sample on its way to what an earlier spec may have stored.
type earlierForm struct {
	sample
	envelope, fields codec.Pairs
	source           *values.Source
	retired          map[string]*values.Domain
}

func (r *run) newEarlierForm(from sample, source *values.Source) *earlierForm {
	f := &earlierForm{sample: from, source: source, retired: r.retired}
	f.fields, _ = codec.Split(from.document)
	if from.machine.value != nil {
		f.envelope = f.fields
		f.fields, _ = codec.Split(pairNamed(f.envelope, "data").Value)
	}
	return f
}

func (f *earlierForm) json() []byte {
	if f.envelope == nil {
		return f.fields.Join()
	}
	pairNamed(f.envelope, "data").Value = f.fields.Join()
	return f.envelope.Join()
}

// pairNamed returns nil if there is none.
func pairNamed(pairs codec.Pairs, name string) *codec.Pair {
	if i := pairs.Index(&fsmimpl.Field{Name: name}); i >= 0 {
		return &pairs[i]
	}
	return nil
}

func (f *earlierForm) drop(names ...string) {
	f.fields = slices.DeleteFunc(f.fields, func(pair codec.Pair) bool { return slices.Contains(names, string(pair.Key)) })
}

// renameState gives a state its former name, where the machine or one of the regions is in it.
func (f *earlierForm) renameState(name, former string, regions []string) {
	pairs := []*codec.Pair{pairNamed(f.envelope, "state")}
	for _, region := range regions {
		pairs = append(pairs, pairNamed(f.fields, region))
	}
	for _, pair := range pairs {
		if pair != nil && slices.Equal(pair.Value, codec.AppendString(nil, name)) {
			pair.Value = codec.AppendString(nil, former)
		}
	}
}

// undoBackfill leaves a field for its backfill to compute.
func (f *earlierForm) undoBackfill(backfill fsmimpl.Backfill) {
	f.drop(backfill.Field)
	f.supply(backfill.Reads)
}

// undoOthers undoes all the backfills half of the time, since changes often come together.
func (f *earlierForm) undoOthers() {
	if f.source.OneIn(2) {
		return
	}
	for _, changes := range f.changes {
		f.undoAll(changes)
	}
}

func (f *earlierForm) undoAll(changes fsmimpl.FieldChanges) {
	for _, backfill := range changes.Backfills {
		if !isRetired(changes, backfill.Field) {
			f.undoBackfill(backfill)
		}
	}
}

// supply draws the retired fields among those that an expression reads. Half of the
// time, one that has a backfill is left to that.
func (f *earlierForm) supply(reads []string) {
	for _, name := range reads {
		i := slices.IndexFunc(f.changes, func(changes fsmimpl.FieldChanges) bool { return isRetired(changes, name) })
		if i < 0 || pairNamed(f.fields, name) != nil {
			continue
		}
		backfills := f.changes[i].Backfills
		if own := slices.IndexFunc(backfills, func(b fsmimpl.Backfill) bool { return b.Field == name }); own >= 0 && f.source.OneIn(2) {
			f.supply(backfills[own].Reads)
		} else if domain := f.retired[retiredKey(f.owner, name)]; domain != nil {
			// What cannot be saved was never stored.
			if value, err := codec.EncodeValue(domain.Draw(f.source)); err == nil {
				f.fields = append(f.fields, codec.Pair{Key: []byte(name), Value: value})
			}
		}
	}
}

func isRetired(changes fsmimpl.FieldChanges, name string) bool {
	return slices.ContainsFunc(changes.Retired, func(field fsmimpl.Field) bool { return field.Name == name })
}

// retiredKey names a retired field for [Field] and [Facts]. It has no Go name, so it goes by the spec's.
func retiredKey(owner reflect.Type, name string) string { return owner.Name() + "." + name }
