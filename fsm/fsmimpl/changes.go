package fsmimpl

import "reflect"

// Changed is the part of a [Code] that a spec with a backfill, a retired field or a split
// state has. What an earlier spec stored is first rewritten as today's JSON, and then
// decoded like any other.
type Changed interface {
	// Changes is a method for the reason that Code is an interface.
	Changes() Changes
}

// Changes says how what earlier specs stored differs from today's JSON.
type Changes struct {
	// States is by the state that declares the fields, and zero is the machine itself.
	States map[uint16]FieldChanges
	// Splits has the states that take each former name which several share, and Regions
	// those that a region is in where none was stored.
	Splits  map[string][]Choice
	Regions map[uint16][]Choice
	// Events is by name.
	Events map[string]FieldChanges
	// Structs has all of the spec's struct types, if any of them has changes.
	Structs []Struct
}

// FieldChanges describes those of one state's fields, one event's arguments or one struct's members.
type FieldChanges struct {
	Retired   []Field
	Backfills []Backfill
}

// A Backfill computes a field, which may be retired, where it was not stored.
type Backfill struct {
	Field string
	// Value is a func that returns the field's type. It has a parameter for each field in Reads.
	Reads []string
	Value any
}

// A Choice is a state to take if a condition holds. The last in a list has none.
type Choice struct {
	State uint16
	// If is as a Backfill's Value, and returns a bool.
	Reads []string
	If    any
}

// A Struct describes one of a spec's struct types.
type Struct struct {
	Zero    any
	Fields  []Field
	Changes FieldChanges
}

// A changeIndex is Changes, arranged for loading.
type changeIndex struct {
	Changes
	// fields has the data fields by name, retired ones too, and own those of the machine itself.
	fields map[string]*Field
	own    map[string]bool
	// backfills is by the anchor of the state that declares the field.
	backfills map[stateField]*Backfill
	structs   map[reflect.Type]*Struct
	// coheirs has, for a state that takes split names without a condition, the others that take them.
	coheirs map[uint16][]uint16
}

type stateField struct {
	state uint16
	name  string
}

func (t *Table) indexChanges() {
	c := &changeIndex{
		Changes: t.Changed.Changes(), fields: map[string]*Field{}, own: map[string]bool{},
		backfills: map[stateField]*Backfill{}, structs: map[reflect.Type]*Struct{}, coheirs: map[uint16][]uint16{},
	}
	for i, field := range t.Fields {
		c.fields[field.Name] = &t.Fields[i]
	}
	for _, name := range t.States[0].Fields {
		c.own[name] = true
	}
	for s, changes := range c.States {
		for i, field := range changes.Retired {
			c.fields[field.Name], c.own[field.Name] = &changes.Retired[i], c.own[field.Name] || s == 0
		}
		for i, backfill := range changes.Backfills {
			c.backfills[stateField{t.tree[s].anchor, backfill.Field}] = &changes.Backfills[i]
		}
	}
	for name, choices := range c.Splits {
		last := choices[len(choices)-1].State
		t.states[name] = last
		for _, choice := range choices[:len(choices)-1] {
			c.coheirs[last] = append(c.coheirs[last], choice.State)
		}
	}
	for i, described := range c.Structs {
		c.structs[reflect.TypeOf(described.Zero)] = &c.Structs[i]
	}
	t.changes = c
}

// Heir returns the state that has taken m, if s is what ParseState gives for the former name of a
// state that was split. That name alone does not say which conditions held. Otherwise it returns s.
func (d *Definition) Heir(m AnyMachine, s uint16) uint16 {
	d.once.Do(d.index)
	if d.changes == nil || d.IsIn(m, s) {
		return s
	}
	for _, other := range d.changes.coheirs[s] {
		if d.IsIn(m, other) {
			return other
		}
	}
	return s
}
