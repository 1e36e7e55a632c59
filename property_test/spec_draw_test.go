package property_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// dice draw the specs. They are not rapid's, because a spec has to be compiled
// before any property can run, and so cannot shrink.
type dice struct{ *rand.Rand }

func (d *dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d *dice, items []T) T { return items[d.IntN(len(items))] }

// sample returns n different items, or all of them, in a random order.
func sample[T any](d *dice, items []T, n int) []T {
	items = slices.Clone(items)
	d.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items[:min(n, len(items))]
}

// A drawing is a spec in the making.
type drawing struct {
	*dice
	*machine
	unusedNames []name
	// pool holds the few fields that this spec's states and events choose from.
	pool []field
	// crowd has the leaves that are there only to make their parent large.
	crowd []*state
}

// drawMachine returns the valid spec that has this number.
func drawMachine(number int) *machine {
	d := drawing{dice: &dice{rand.New(rand.NewPCG(uint64(number), 0))}, machine: &machine{number: number, root: &state{}}}
	d.name = pick(d.dice, machineNames)
	d.text += fmt.Sprintf("%06d", number)
	d.goName += fmt.Sprintf("%06d", number)
	d.views = d.chance(50)
	d.unusedNames = sample(d.dice, stateNames, len(stateNames))
	if d.chance(93) {
		d.pool = sample(d.dice, fieldPool, 5+d.IntN(4))
	}
	d.root.fields = sample(d.dice, d.pool, d.IntN(5))
	d.drawChildren(d.root, 2+d.IntN(3), pick(d.dice, []int{0, 1, 2, 3}))
	for _, n := range sample(d.dice, eventNames, 3+d.IntN(3)) {
		e := &event{name: n}
		if len(d.events) > 0 { // one event has no arguments, for timeouts
			e.args = sample(d.dice, d.pool, d.IntN(4))
		}
		d.events = append(d.events, e)
	}
	if number%5 == 0 {
		d.drawCrowd()
	}
	d.drawInvariants()
	d.drawTimeouts()
	d.drawRows()
	return d.machine
}

func (d *drawing) drawChildren(parent *state, n, levelsBelow int) {
	for range min(n, len(d.unusedNames)) {
		parent.children = append(parent.children, &state{name: d.unusedNames[0], parent: parent})
		d.unusedNames = d.unusedNames[1:]
	}
	if len(parent.children) == 0 {
		return
	}
	parent.initial = pick(d.dice, parent.children)
	inherited := fieldsOf(parent.lineage())
	free := filter(d.pool, func(f field) bool { return !hasField(inherited, f) })
	for _, s := range parent.children {
		for _, f := range sample(d.dice, free, d.IntN(3)) {
			// What is transient is so in every state that has it.
			f.optional, f.transient = d.chance(30), f.name == d.pool[0].name
			s.fields = append(s.fields, f)
		}
		if levelsBelow > 0 && d.chance(45) {
			d.drawChildren(s, 1+d.IntN(2), levelsBelow-1)
		} else {
			s.final = parent == d.root && s != parent.initial && d.chance(45)
		}
	}
}

// drawCrowd gives a parent more leaves than the generator lists one by one.
func (d *drawing) drawCrowd() {
	parent := d.root
	if parents := filter(d.root.descendants(), func(s *state) bool { return len(s.children) > 0 }); len(parents) > 0 {
		parent = pick(d.dice, parents)
	}
	for i := range 17 {
		d.crowd = append(d.crowd, &state{name: derived(fmt.Sprint("extra_", i), fmt.Sprint("Extra", i)), parent: parent})
	}
	parent.children = append(parent.children, d.crowd...)
}

// uncrowded returns the states outside the crowd.
func (d *drawing) uncrowded() []*state {
	return filter(d.root.descendants(), func(s *state) bool { return !slices.Contains(d.crowd, s) })
}

func (d *drawing) drawInvariants() {
	s := scope{dice: d.dice, data: d.root.fields}
	if numbers := s.numbers(); len(numbers) > 0 {
		for _, n := range sample(d.dice, []string{"in_range", "is small", "type"}, d.IntN(3)) {
			d.invariants = append(d.invariants, invariant{n, s.bound(numbers)})
		}
	}
}

func (d *drawing) drawTimeouts() {
	if d.chance(30) {
		return
	}
	bare := filter(d.events, func(e *event) bool { return len(e.args) == 0 })
	for _, s := range append(d.uncrowded(), d.root) {
		if !s.final && d.chance(40) || s == d.root && d.chance(40) {
			s.timeout = &timeout{
				after:   scope{dice: d.dice, data: fieldsOf(s.lineage())}.duration(),
				event:   pick(d.dice, bare),
				resetOn: sample(d.dice, d.events, d.IntN(3)),
			}
		}
	}
}
