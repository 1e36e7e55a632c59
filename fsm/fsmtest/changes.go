package fsmtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/values"
)

// earlierSpecs is the part of a subject that says how to load what earlier specs stored.
type earlierSpecs struct {
	fsmimpl.Changes
	in        func(machine, uint16) bool
	isRegion  func(uint16) bool
	loadEvent func(string, json.RawMessage) (fsm.Event, error)
}

// changeTests is the part of a run that tests a spec's backfills and splits.
type changeTests struct {
	changes []change
	// retired has the domains of the retired fields that expressions read.
	retired map[string]*values.Domain
	// stored has machines that have come back from JSON.
	stored []storedMachine
}

type storedMachine struct {
	machine
	document []byte
}

func copyChanges[M fsm.Machine[S], S fsm.State, E fsm.Event](d *fsm.Definition[M, S, E]) (e earlierSpecs) {
	if d.Plain().Changed == nil {
		return e
	}
	e.Changes = d.Plain().Changed.Changes()
	e.in = func(m machine, s uint16) bool { return s == 0 || m.value.(M).In(S(s)) }
	e.isRegion = func(s uint16) bool { return d.Plain().States[d.Plain().States[s].Parent].Parallel }
	e.loadEvent = func(name string, args json.RawMessage) (fsm.Event, error) { return d.LoadEvent(name, args) }
	return e
}

// keepSample notes a machine that has come back from JSON.
func (r *run) keepSample(m machine, document []byte) {
	if len(r.changes) > 0 {
		r.stored = append(r.stored, storedMachine{m, document})
	}
}

// chooseChanges lists the spec's backfills and splits, in a fixed order.
func (r *run) chooseChanges() {
	r.retired = map[string]*values.Domain{}
	ofStates := slices.Collect(maps.Values(r.earlier.States))
	for _, s := range slices.Sorted(maps.Keys(r.earlier.States)) {
		where := ""
		if s != 0 {
			where = " in state " + r.states[s].Name
		}
		r.addBackfills(r.earlier.States[s], where, r.dataType, ofStates, change{samples: r.machinesIn(s), loader: r.machineLoader()})
	}
	for _, former := range slices.Sorted(maps.Keys(r.earlier.Splits)) {
		r.addSplit(former, ofStates)
	}
	for _, region := range slices.Sorted(maps.Keys(r.earlier.Regions)) {
		r.addRegion(region, ofStates)
	}
	for _, e := range r.events {
		r.addEvent(e)
	}
	for _, described := range r.earlier.Structs {
		r.addStruct(reflect.TypeOf(described.Zero), described.Changes)
	}
}

// findRetired makes the domains of the retired fields that function reads. Only its parameters have their types.
func (r *run) findRetired(owner reflect.Type, scope []fsmimpl.FieldChanges, reads []string, function any) {
	for i, name := range reads {
		key := retiredKey(owner, name)
		if r.retired[key] == nil && slices.ContainsFunc(scope, func(c fsmimpl.FieldChanges) bool { return isRetired(c, name) }) {
			r.retired[key] = r.builder.Named(key, reflect.TypeOf(function).In(i))
		}
	}
}

// addBackfills adds a copy of c for each backfill. That of a retired field is tested through those that read it.
func (r *run) addBackfills(changes fsmimpl.FieldChanges, where string, owner reflect.Type, scope []fsmimpl.FieldChanges, c change) {
	for _, backfill := range changes.Backfills {
		r.findRetired(owner, scope, backfill.Reads, backfill.Value)
		if isRetired(changes, backfill.Field) {
			continue
		}
		c.name = fmt.Sprintf("the backfill of %s%s", backfill.Field, where)
		c.undo = func(f *earlierForm) {
			f.undoBackfill(backfill)
			f.undoOthers()
		}
		r.changes = append(r.changes, c)
	}
}

// addChoices adds a change that picks one of several states. undoStates takes the answer out of a form.
func (r *run) addChoices(name string, choices []fsmimpl.Choice, scope []fsmimpl.FieldChanges, samples func() []sample, undoStates func(*earlierForm)) {
	c := change{name: name, samples: samples, loader: r.machineLoader(), undo: func(f *earlierForm) {
		f.undoOthers()
		for _, choice := range choices {
			f.supply(choice.Reads)
		}
		undoStates(f)
	}}
	for _, choice := range choices {
		r.findRetired(r.dataType, scope, choice.Reads, choice.If)
		c.states = append(c.states, choice.State)
	}
	r.changes = append(r.changes, c)
}

func (r *run) addSplit(former string, scope []fsmimpl.FieldChanges) {
	var states []uint16
	var regions []string
	for _, choice := range r.earlier.Splits[former] {
		states = append(states, choice.State)
		for s := r.states[choice.State].Parent; s != 0; s = r.states[s].Parent {
			if r.earlier.isRegion(s) {
				regions = append(regions, r.states[s].Name)
			}
		}
	}
	r.addChoices("the split of "+former, r.earlier.Splits[former], scope, r.machinesIn(states...), func(f *earlierForm) {
		for _, s := range states {
			f.renameState(r.states[s].Name, former, regions)
		}
		// What only one side has came with the split.
		for _, s := range states {
			if r.earlier.in(f.machine, s) {
				f.undoAll(r.earlier.States[s])
			}
		}
	})
}

func (r *run) addRegion(region uint16, scope []fsmimpl.FieldChanges) {
	// A parent comes before its states.
	inside, keys := map[uint16]bool{region: true}, []string{r.states[region].Name}
	for s, state := range r.states {
		if !inside[state.Parent] {
			continue
		}
		inside[uint16(s)], keys = true, append(keys, state.Fields...)
		for _, field := range r.earlier.States[uint16(s)].Retired {
			keys = append(keys, field.Name)
		}
		if r.earlier.isRegion(uint16(s)) {
			keys = append(keys, state.Name)
		}
	}
	r.addChoices("the backfill of region "+r.states[region].Name, r.earlier.Regions[region], scope, r.machinesIn(region), func(f *earlierForm) { f.drop(keys...) })
}

// machinesIn gives the saved machines that are in one of the states.
func (r *run) machinesIn(states ...uint16) func() []sample {
	return func() (samples []sample) {
		changed := slices.Sorted(maps.Keys(r.earlier.States))
		for _, m := range r.stored {
			if !slices.ContainsFunc(states, func(s uint16) bool { return r.earlier.in(m.machine, s) }) {
				continue
			}
			from := sample{document: m.document, owner: r.dataType, machine: m.machine}
			for _, s := range changed {
				if r.earlier.in(m.machine, s) {
					from.changes = append(from.changes, r.earlier.States[s])
				}
			}
			samples = append(samples, from)
		}
		return samples
	}
}

func (r *run) machineLoader() loader {
	return loader{"json.Unmarshal([]byte(%s), new(" + r.machineType.Name() + "))", func(stored []byte) ([]byte, machine, error) {
		m, err := r.load(stored)
		if err != nil {
			return nil, m, err
		}
		saved, err := json.Marshal(m.value)
		return saved, m, err
	}}
}

func (r *run) addEvent(e *event) {
	save := func(value fsm.Event) ([]byte, error) {
		_, args, err := r.marshalEvent(value)
		return args, err
	}
	r.addObject(e.domain, r.earlier.Events[e.name], " in event "+e.name,
		func(v reflect.Value) ([]byte, error) { return save(v.Interface().(fsm.Event)) },
		loader{r.definitionName() + ".LoadEvent(" + e.domain.Type.Name() + "{}.EventName(), []byte(%s))", func(stored []byte) (saved []byte, _ machine, _ error) {
			loaded, err := r.earlier.loadEvent(e.name, stored)
			if err == nil {
				saved, err = save(loaded)
			}
			return saved, machine{}, err
		}})
}

func (r *run) addStruct(t reflect.Type, changes fsmimpl.FieldChanges) {
	if len(changes.Backfills) == 0 {
		return
	}
	save := func(v reflect.Value) ([]byte, error) { return json.Marshal(v.Interface()) }
	r.addObject(r.builder.Named(t.Name(), t), changes, " in type "+t.Name(), save,
		loader{"json.Unmarshal([]byte(%s), new(" + t.Name() + "))", func(stored []byte) (saved []byte, _ machine, err error) {
			loaded := reflect.New(t)
			err = json.Unmarshal(stored, loaded.Interface())
			if err == nil {
				saved, err = save(loaded)
			}
			return saved, machine{}, err
		}})
}

// addObject adds the backfills of an event or a struct, whose samples are the edges of its domain.
func (r *run) addObject(d *values.Domain, changes fsmimpl.FieldChanges, where string, save func(reflect.Value) ([]byte, error), l loader) {
	scope := []fsmimpl.FieldChanges{changes}
	r.addBackfills(changes, where, d.Type, scope, change{loader: l, samples: func() (samples []sample) {
		for _, edge := range d.Edges {
			if document, err := save(edge); err == nil {
				samples = append(samples, sample{document: document, owner: d.Type, changes: scope})
			}
		}
		return samples
	}})
}
