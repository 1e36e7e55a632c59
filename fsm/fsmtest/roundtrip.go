package fsmtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/values"
)

// savingCost is how many moves a JSON round trip counts as, besides one for every
// two words of data.
const savingCost = 8

type savedValue struct {
	// leaves is a hash of the active ones.
	leaves uint64
	field  int // -1 for the states themselves
	hash   uint64
}

// checkJSON saves and loads m. That is most of the cost of a run, so it skips a
// machine if each of its fields has already come back with this value in these
// states. How one field is saved does not depend on the others.
func (r *run) checkJSON(m machine) *violation {
	data, words := m.data, 0
	leaves, _ := deep.Hash(reflect.ValueOf(m.leaves))
	parts := []savedValue{{leaves, -1, 0}}
	for i := range data.NumField() {
		hash, size := deep.Hash(data.Field(i))
		parts, words = append(parts, savedValue{leaves, i, hash}), words+size
	}
	parts = slices.DeleteFunc(parts, func(part savedValue) bool { return r.saved[part] })
	if len(parts) == 0 {
		return nil
	}
	r.work += savingCost + words/2
	v := r.saveAndLoad(m)
	for _, part := range parts {
		r.saved[part] = v == nil
	}
	return v
}

func (r *run) saveAndLoad(m machine) *violation {
	document, err := json.Marshal(m.value)
	if err != nil {
		if r.excused(r.dataType, r.activeFields(m)) || r.holdsExcused(m) {
			return nil
		}
		return violated(jsonRoundTrips, "the machine cannot be saved: %v", errors.Unwrap(err))
	}
	loaded, err := r.load(document)
	if errors.Is(err, fsm.ErrInvariant) && values.HasTransient(r.dataType) {
		r.logf("some machines cannot be loaded without their transient fields: %v", err)
		return nil
	} else if err != nil {
		return violated(jsonRoundTrips, "the machine cannot be loaded: %v", err)
	}
	if how := r.differs(m, loaded); how != "" {
		return violated(jsonRoundTrips, "after saving and loading, %s", how)
	}
	r.keepSample(m, document)
	return nil
}

// activeFields reports, by member, whether m has a data field in its states.
func (r *run) activeFields(m machine) func(i int) bool {
	active := slices.Clone(r.states[0].Fields)
	for _, leaf := range m.leaves {
		for s := leaf; s != 0; s = r.states[s].Parent {
			active = append(active, r.states[s].Fields...)
		}
	}
	return func(i int) bool { return slices.Contains(active, r.fields[i].Name) }
}

// holdsExcused reports whether m holds an event that is excused from being saved.
func (r *run) holdsExcused(m machine) bool {
	if r.defers {
		for _, e := range m.data.FieldByName("Deferred").Seq2() {
			if r.excused(e.Elem().Type(), func(int) bool { return true }) {
				return true
			}
		}
	}
	return false
}

// excused reports whether a struct has a member of a type that JSON cannot bring
// back. The compiler has warned of that, or been told not to.
func (r *run) excused(t reflect.Type, active func(i int) bool) bool {
	for i := range t.NumField() {
		if field := t.Field(i); active(i) && !deep.IsTransient(field) && values.Lossy(field.Type) != nil {
			r.logf("JSON is not checked where %s (%s) cannot be saved", values.Key(t, i), r.builder.Printer.Type(field.Type))
			return true
		}
	}
	return false
}

// differs says how a machine's copy differs from it, if it does.
func (r *run) differs(m, other machine) string {
	if m.state != other.state || m.version != other.version {
		return fmt.Sprintf("%v becomes %v", m.value, other.value)
	}
	return r.difference("data", m.data, other.data)
}

func (r *run) difference(root string, a, b reflect.Value) string {
	d := deep.Differs(a, b)
	if d == nil {
		return ""
	}
	return fmt.Sprintf("%s%s is %s, not %s", root, d.Path, r.builder.Printer.Value(d.B), r.builder.Printer.Value(d.A))
}

// checkReplay makes an accepted move again, as a store would from its history.
func (r *run) checkReplay(before, after machine, e *input) *violation {
	if e.parsed == nil {
		parsed, v := r.storeAndParse(e.event)
		if v != nil {
			return v
		}
		e.parsed = parsed
	}
	const why = "; an expression must depend on nothing but data and event"
	replayed, err := r.replay(before, e.parsed)
	if err != nil {
		return violated(replayRoundTrips, "the move is refused the second time (%v)%s", errors.Unwrap(err), why)
	}
	if how := r.differs(after, replayed); how != "" {
		return violated(replayRoundTrips, "when the move is made again, %s%s", how, why)
	}
	return nil
}

// storeAndParse returns e as a history brings it back, or as it is if a history
// would not hold all of it.
func (r *run) storeAndParse(e fsm.Event) (fsm.Event, *violation) {
	t := reflect.TypeOf(e)
	name, args, err := r.marshalEvent(e)
	if err != nil {
		if r.excused(t, func(int) bool { return true }) {
			return e, nil
		}
		return e, violated(jsonRoundTrips, "the event cannot be saved: %v", err)
	}
	parsed, err := r.parseEvent(name, args)
	if err != nil {
		return e, violated(jsonRoundTrips, "the event cannot be loaded: %v", err)
	}
	if how := r.difference("event", reflect.ValueOf(e), reflect.ValueOf(parsed)); how != "" {
		return e, violated(jsonRoundTrips, "after saving and loading, %s", how)
	}
	if values.HasTransient(t) {
		return e, nil
	}
	return parsed, nil
}
