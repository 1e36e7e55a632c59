package randomspec

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// Keys says how much of the spec language a spec is drawn from.
type Keys int

const (
	// Nested specs have one active leaf, and moves of one step.
	Nested Keys = iota
	// Statechart specs have every key.
	Statechart
	// Structure specs have only what SCXML has without a data model, and plain names.
	Structure
	// SmallNumbers specs are statecharts with only bools and 8-bit numbers, and claims with
	// with_data. They are for a search of all that they can do, and cannot be interpreted.
	SmallNumbers
)

// dice draw the specs. They are not rapid's, because a spec has to be compiled
// before any property can run, and so cannot shrink.
type dice struct{ *rand.Rand }

func (d *dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d *dice, items []T) T { return items[d.IntN(len(items))] }

// sample returns n different items, or all of them, in a random order. It is nil if there are none.
func sample[T any](d *dice, items []T, n int) []T {
	items = slices.Clone(items)
	d.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return append([]T(nil), items[:min(n, len(items))]...)
}

// A drawing is a spec in the making.
type drawing struct {
	*dice
	*Machine
	unusedNames []name
	named       int
	// pool holds the few fields that this spec's states and events choose from.
	pool []field
	// crowd has the leaves that are there only to make their parent large.
	crowd []*state
	// uses says which statechart keys this spec has, since each changes what is generated.
	uses struct{ regions, history, automatic, held bool }
}

// Draw returns the valid spec that has this number. Only its claims may be false.
func Draw(number int, keys Keys) *Machine {
	d := drawing{dice: &dice{rand.New(rand.NewPCG(uint64(number), 0))}, Machine: &Machine{Number: number, keys: keys, root: &state{}}}
	d.name = pick(d.dice, machineNames)
	d.text += d.suffix()
	d.goName += d.suffix()
	if keys != Nested {
		d.uses.regions, d.uses.history, d.uses.automatic = d.chance(80), d.chance(70), d.chance(70)
		d.uses.held = keys != Structure && d.chance(60)
	}
	if keys != Structure {
		d.views = d.chance(60)
		d.unusedNames = sample(d.dice, stateNames, len(stateNames))
		if d.chance(93) {
			d.pool = sample(d.dice, fieldPool, 7+d.IntN(5))
		}
	}
	d.root.fields = sample(d.dice, d.pool, d.IntN(5))
	if keys == SmallNumbers {
		d.views, d.pool, d.integer = false, d.smallPool(), pick(d.dice, []string{"int8", "uint8"})
		d.root.fields = append(sample(d.dice, d.pool[1:], d.IntN(2)), d.pool[0])
	}
	d.drawStates()
	d.drawEvents()
	d.drawInvariants()
	d.drawTimeouts()
	d.drawRows()
	d.drawClaims()
	d.drawRenames()
	d.drawStarts()
	d.drawStateInvariants()
	if keys == SmallNumbers {
		d.confine()
	}
	return d.Machine
}

// suffix keeps the names of many specs apart in one package.
func (m *Machine) suffix() string { return fmt.Sprintf("%06d", m.Number) }

// chart is chance for a key that only statecharts have.
func (d *drawing) chart(percent int) bool { return d.keys != Nested && d.chance(percent) }

func (d *drawing) scope(data []field) scope {
	return scope{dice: d.dice, suffix: d.suffix(), data: data, small: d.keys == SmallNumbers}
}

func (d *drawing) drawEvents() {
	for i, n := range sample(d.dice, eventNames, 3+d.IntN(3)) {
		e := &event{name: n}
		if d.keys == Structure {
			e.name = derived(fmt.Sprint("e", i), fmt.Sprint("E", i))
		}
		if i > 0 { // one event has no arguments, for timeouts
			e.args = sample(d.dice, d.pool, d.IntN(4))
		}
		if d.keys == SmallNumbers {
			e.args = d.smallArguments()
		}
		optional := d.chance(35)
		for i := range e.args {
			e.args[i].optional = optional
		}
		d.events = append(d.events, e)
	}
}

func (d *drawing) drawInvariants() {
	s := d.scope(d.root.fields)
	if numbers := s.numbers(); len(numbers) > 0 {
		for _, n := range sample(d.dice, []string{"in_range", "is small", "type"}, d.IntN(3)) {
			d.invariants = append(d.invariants, invariant{name: n, expr: s.bound(numbers)})
		}
	}
}

func (d *drawing) drawTimeouts() {
	if d.keys == Structure || d.keys == SmallNumbers || d.chance(30) {
		return
	}
	events := filter(d.events, func(e *event) bool {
		return every(e.args, func(f field) bool { return f.optional && d.keys != Nested })
	})
	var drawn []*timeout
	for _, s := range append(d.uncrowded(), d.root) {
		if s.final || d.chance(65) && (s != d.root || d.chance(60)) {
			continue
		}
		n := 1
		if d.chart(50) {
			n = 2 + d.IntN(2)
		}
		scope := d.scope(fieldsOf(s.lineage()))
		for _, e := range sample(d.dice, events, n) {
			t := &timeout{owner: s, event: e, at: d.chart(35)}
			if t.at {
				t.time = scope.value(kindTime)
			} else {
				t.time, t.resetOn = scope.duration(d.chart(15)), sample(d.dice, d.events, d.IntN(3))
			}
			isRival := func(other *timeout) bool { return other.event == e && s.beside(other.owner) }
			if !slices.ContainsFunc(drawn, isRival) {
				s.timeouts, drawn = append(s.timeouts, t), append(drawn, t)
			}
		}
	}
}

// drawRenames goes by text, so that the driver can put former names into JSON without
// knowing what they are names of. For that it leaves out the keys of the JSON form.
func (d *drawing) drawRenames() {
	if d.keys == Structure || d.chance(40) {
		return
	}
	names := slices.Concat(
		mapped(append(d.uncrowded(), d.histories()...), (*state).String), mapped(d.events, (*event).String),
		mapped(d.pool, field.String), mapped(sizes, name.String), []string{"count", "size"})
	for _, text := range names {
		if text != "state" && text != "data" && !slices.Contains(d.renamed, text) && d.chance(50) {
			d.renamed = append(d.renamed, text)
		}
	}
}
