package fsmimpl

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/internal/codec"
)

// errNoMachine is for a record that is loaded by itself, as from a column.
var errNoMachine = errors.New("it reads the machine's own fields, which a bookmark has only inside the machine's JSON")

// storedData is the data of a machine, or of a history's record, on its way to today's
// form. Whatever it cannot mend, it leaves for decoding to refuse.
type storedData struct {
	storedObject
	t *Table
	// history is zero for a machine's data. machine is that data, for a record inside it.
	history History
	machine *storedData
}

// loadData returns the state that a stored name stands for, and the data in today's form.
// src is valid JSON or nil. history is empty, unless the two are its record.
func (t *Table) loadData(history, name string, src []byte) (uint16, []byte, error) {
	state, err := t.ParseState(name)
	if err != nil || t.changes == nil {
		return state, src, err
	}
	d := &storedData{t: t}
	if history != "" {
		d.history = t.Histories[t.historyIndex(history)]
	}
	if state, src, err = d.update(name, src); err != nil {
		return 0, nil, fmt.Errorf("%s: loading state %s: %w", t.Name, name, err)
	}
	return state, src, nil
}

func (d *storedData) update(name string, src []byte) (uint16, []byte, error) {
	if src != nil {
		var ok bool
		d.pairs, ok = codec.Split(src)
		if !ok {
			return d.t.states[name], src, nil
		}
	}
	state, err := d.stateNamed(name)
	if err != nil || state == 0 {
		return 0, nil, err
	}
	state, active, err := d.enter(state)
	if err != nil {
		return 0, nil, err
	}
	changes := d.t.changes
	for _, s := range active {
		if err := d.fill(changes.States[s], func(name string) *Field { return changes.fields[name] }, d.reader(s)); err != nil {
			return 0, nil, err
		}
	}
	if err := d.updateRecords(); err != nil {
		return 0, nil, err
	}
	for _, s := range active {
		for _, field := range changes.States[s].Retired {
			if !slices.ContainsFunc(active, func(s uint16) bool { return slices.Contains(d.t.States[s].Fields, field.Name) }) {
				d.drop(&field)
			}
		}
	}
	return state, d.json(src), nil
}

// enter gives each region its state, and returns the outermost one with all the states
// whose fields the data has.
func (d *storedData) enter(stored uint16) (state uint16, active []uint16, err error) {
	t, outer := d.t, d.history.Parent
	switch {
	case outer == 0:
		active = append(make([]uint16, 0, 8), 0)
	case d.history.Deep:
	case t.States[outer].Parallel:
		return stored, t.tree[outer].children, nil
	default:
		return stored, []uint16{stored}, nil
	}
	state = t.lift(outer, stored, d.addRegion)
	if !t.canHold(outer, state) {
		return state, nil, nil
	}
	active = t.AppendActive(active, outer, state, func(region uint16) uint16 {
		inner, isToday, failure := d.stateOf(region)
		inner = t.lift(region, inner, d.addRegion)
		if failure != nil || !t.canHold(region, inner) {
			err = errors.Join(err, failure)
			return region
		}
		if !isToday {
			d.set(t.changes.fields[t.States[region].Name], t.stateJSON(inner))
		}
		return inner
	})
	return state, active, err
}

func (d *storedData) addRegion(region, state uint16) {
	d.add(d.t.States[region].Name, d.t.stateJSON(state))
}

func (t *Table) stateJSON(s uint16) []byte { return codec.AppendString(nil, t.States[s].Name) }

// lift returns what the field of outer, or the machine's state, holds while s is active. That
// is not s if the spec has put a region between them: found is told the state of each such one.
func (t *Table) lift(outer, s uint16, found func(region, state uint16)) uint16 {
	inside := func(s uint16) bool { return s != 0 && (outer == 0 || s != outer && t.In(s, outer)) }
	if !inside(s) {
		return s
	}
	for ; inside(t.tree[s].region); s = t.tree[s].region {
		found(t.tree[s].region, t.tree[s].anchor)
	}
	if !inside(t.tree[s].anchor) {
		return outer
	}
	return t.tree[s].anchor
}

// stateOf returns the state that was stored for a region, or else its backfill, or else zero.
// isToday means that the data has it as today's spec would write it.
func (d *storedData) stateOf(region uint16) (state uint16, isToday bool, err error) {
	t := d.t
	src := d.get(t.changes.fields[t.States[region].Name])
	if src == nil {
		if state, err = d.choose(t.changes.Regions[region], region); err != nil {
			return 0, false, fmt.Errorf("the backfill of region %s: %w", t.States[region].Name, err)
		}
		return state, false, nil
	}
	var name string
	_ = codec.DecodeValue(src, reflect.ValueOf(&name).Elem()) // decoding refuses what is not a state
	state, err = d.stateNamed(name)
	return state, t.States[state].Name == name && t.canHold(region, state), err
}

// stateNamed is ParseState with the conditions of a split, and zero for an unknown name.
func (d *storedData) stateNamed(name string) (uint16, error) {
	choices := d.t.changes.Splits[name]
	if choices == nil {
		return d.t.states[name], nil
	}
	state, err := d.choose(choices, 0)
	if errors.Is(err, errNoMachine) {
		return d.t.states[name], nil
	}
	if err != nil {
		return 0, fmt.Errorf("the condition on the former name %s: %w", name, err)
	}
	return state, nil
}

// choose returns the first state whose condition holds, or zero if there are no choices. A
// condition reads the fields of region or, if that is zero, those of its own state.
func (d *storedData) choose(choices []Choice, region uint16) (uint16, error) {
	for _, choice := range choices {
		if choice.If == nil {
			return choice.State, nil
		}
		holds, err := evaluate(choice.If, choice.Reads, d.reader(cmp.Or(region, choice.State)))
		if err != nil || holds.Bool() {
			return choice.State, err
		}
	}
	return 0, nil
}

// reader reads the fields that a state has. It changes nothing, since the state may not be taken.
func (d *storedData) reader(s uint16) fieldReader {
	return func(name string) ([]byte, error) { return d.read(s, name) }
}

func (d *storedData) read(s uint16, name string) ([]byte, error) {
	t := d.t
	if region := t.states[name]; t.States[region].Name == name && t.hasField(region) {
		state, _, err := d.stateOf(region)
		if state == 0 || err != nil {
			return nil, err
		}
		return t.stateJSON(t.lift(region, state, func(_, _ uint16) {})), nil
	}
	if value := d.get(t.changes.fields[name]); value != nil {
		return value, nil
	}
	for ; s != 0; s = t.States[s].Parent {
		if backfill := t.changes.backfills[stateField{s, name}]; backfill != nil {
			return d.compute(backfill, d.reader(s))
		}
	}
	switch backfill := t.changes.backfills[stateField{0, name}]; {
	case !t.changes.own[name]:
	case d.machine != nil:
		return d.machine.read(0, name)
	case d.history.Parent != 0:
		return nil, errNoMachine
	case backfill != nil:
		return d.compute(backfill, d.reader(0))
	}
	return nil, nil
}

// updateRecords brings a machine's records to today's form while its own fields are at hand.
func (d *storedData) updateRecords() error {
	if d.history.Parent != 0 {
		return nil
	}
	for _, history := range d.t.Histories {
		field := d.t.changes.fields[history.Name]
		var stored storedRecord
		src := d.get(field)
		if src == nil || recordObject.DecodeValid(src, reflect.ValueOf(&stored).Elem()) != nil {
			continue
		}
		record := &storedData{t: d.t, history: history, machine: d}
		state, data, err := record.update(stored.State, stored.Data)
		if err == nil && state != 0 && (record.changed || d.t.States[state].Name != stored.State) {
			src, err = recordObject.Append(nil, reflect.ValueOf(&storedRecord{d.t.States[state].Name, data}).Elem())
			d.set(field, src)
		}
		if err != nil {
			return fmt.Errorf("the bookmark of %s: %w", history.Name, err)
		}
	}
	return nil
}
