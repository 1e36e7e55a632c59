package traffic

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/internal/testkit/driver"
)

// texts has plain ones, and the values that the specs' enums may have.
var texts = []string{"", "a", "b", "small", "no fit", "xl", "extra"}

// fill gives v a random value. It leaves zero the members that like, a type of the other spec, lacks.
func fill(dice *rand.Rand, v reflect.Value, like reflect.Type) {
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(driver.Instant(dice.IntN(8) * 10)))
	case v.CanInt():
		v.SetInt(dice.Int64N(7) - 1)
	case v.Kind() == reflect.Bool:
		v.SetBool(dice.IntN(2) == 0)
	case v.Kind() == reflect.String:
		v.SetString(texts[dice.IntN(len(texts))])
		if _, err := json.Marshal(v.Interface()); err != nil {
			v.SetZero()
		}
	case v.Type() == reflect.TypeFor[[]int]():
		v.Set(reflect.ValueOf(dice.Perm(dice.IntN(3))))
	case v.Kind() == reflect.Struct && like.Kind() == reflect.Struct && !strings.HasSuffix(v.Type().Name(), "Record"):
		for field, member := range v.Fields() {
			if other, ok := like.FieldByName(field.Name); ok {
				fill(dice, member, other.Type)
			}
		}
	}
}

// dataType returns that of the machine's data, or an empty struct.
func (s Spec) dataType() reflect.Type {
	if restore := reflect.TypeOf(s.Restore); restore.NumIn() > 2 {
		return restore.In(2)
	}
	return reflect.TypeFor[struct{}]()
}

// create stores a new machine or, if anywhere is set, one at rest in a random state. It gives values
// only to fields that like has too. It reports false if the spec refuses all that it tries.
func (p *process) create(dice *rand.Rand, key store.Key, like Spec, anywhere bool) bool {
	for range 40 {
		data := reflect.New(p.dataType()).Elem()
		fill(dice, data, like.dataType())
		constructor, args := reflect.ValueOf(p.New), []any{data}
		if anywhere {
			p.fillRegions(dice, data)
			constructor, args = reflect.ValueOf(p.Restore), []any{p.someState(dice, p.states[""][0]), uint64(0), data}
		}
		if m, err := attempt(constructor, "", args[:constructor.Type().NumIn()]...); err == nil && p.isAtRest(m) {
			p.ok(call(p.store, "Create", p.t.Context(), key, m))
			return true
		}
	}
	return false
}

// isAtRest reports whether no automatic row holds in m, as in every machine that a move leaves.
func (p *process) isAtRest(m reflect.Value) (rests bool) {
	defer fsmimpl.Rescue(new(error)) // A guard that panics does not let it rest.
	boxed := reflect.New(m.Type())
	boxed.Elem().Set(m)
	var move fsmimpl.Move
	err := call(p.def, "Plain")[0].Interface().(*fsmimpl.Definition).Settle(&move, boxed.Interface().(fsmimpl.AnyMachine))
	return err == nil && move.Ignored
}

func (p *process) fillRegions(dice *rand.Rand, data reflect.Value) {
	for field, v := range data.Fields() {
		if v.Kind() == reflect.Uint16 {
			name := p.table.Fields[field.Index[0]].Name
			v.Set(p.someState(dice, p.states[name][0]))
		}
	}
}

// someState returns a leaf in outer, or the outermost parallel state between the two.
func (p *process) someState(dice *rand.Rand, outer reflect.Value) reflect.Value {
	for {
		s := uint16(1 + dice.IntN(len(p.table.States)-1))
		found, at := s, s
		for ; at != 0 && at != uint16(outer.Uint()); at = p.table.States[at].Parent {
			if p.table.States[at].Parallel {
				found = at
			}
		}
		if at == uint16(outer.Uint()) && p.table.IsLeaf(s) {
			return p.state(found)
		}
	}
}

// fire fires a random event, which may be refused.
func (p *process) fire(dice *rand.Rand, key store.Key) {
	event := reflect.New(reflect.TypeOf(p.table.Events[dice.IntN(len(p.table.Events))].Zero)).Elem()
	fill(dice, event, event.Type())
	_, err := attempt(p.store, "Fire", p.t.Context(), key, event)
	if _, isRefusal := errors.AsType[*fsm.Rejection](err); err != nil && !isRefusal && !strings.Contains(err.Error(), "divide by zero") {
		p.must(err)
	}
}
