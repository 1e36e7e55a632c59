package fsmimpl

import "reflect"

// Changed is the part of a [Code] that a spec with a backfill, a retired field or a split
// state has. What an earlier spec stored is first rewritten as today's JSON, and then
// decoded like any other.
type Changed[S ~uint16] interface {
	// Changes is a method for the reason that Code is an interface.
	Changes() Changes[S]
}

// Changes says how what earlier specs stored differs from today's JSON.
type Changes[S ~uint16] struct {
	// States is by the state that declares the fields, and zero is the machine itself.
	States map[S]FieldChanges
	// Splits has the states that take each former name which several share, and Regions
	// those that a region is in where none was stored.
	Splits  map[string][]Choice[S]
	Regions map[S][]Choice[S]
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
type Choice[S ~uint16] struct {
	State S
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
type changeIndex[S ~uint16] struct {
	Changes[S]
	// fields has the data fields by name, retired ones too, and own those of the machine itself.
	fields map[string]*Field
	own    map[string]bool
	// backfills is by the anchor of the state that declares the field.
	backfills map[stateField[S]]*Backfill
	structs   map[reflect.Type]*Struct
	// coheirs has, for a state that takes split names without a condition, the others that take them.
	coheirs map[S][]S
}

type stateField[S ~uint16] struct {
	state S
	name  string
}

func (t *Table[S, E]) indexChanges() {
	c := &changeIndex[S]{
		Changes: t.Changed.Changes(), fields: map[string]*Field{}, own: map[string]bool{},
		backfills: map[stateField[S]]*Backfill{}, structs: map[reflect.Type]*Struct{}, coheirs: map[S][]S{},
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
			c.backfills[stateField[S]{t.tree[s].anchor, backfill.Field}] = &changes.Backfills[i]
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

// Coheirs returns the other states that take a former name for which ParseState gives s.
func (t *Table[S, E]) Coheirs(s S) []S {
	if t.once.Do(t.index); t.changes == nil {
		return nil
	}
	return t.changes.coheirs[s]
}
