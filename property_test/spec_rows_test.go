package property_test

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/fsmkit/fsmkit/property_test/testdata/driver"
)

func (d *drawing) drawRows() {
	states := d.uncrowded()
	for range 6 + len(states) + d.IntN(8) {
		r := &row{events: sample(d.dice, d.events, pick(d.dice, []int{1, 1, 1, 2}))}
		switch {
		case len(d.rows) > 0 && d.chance(30): // a rival, so that order matters
			rival := pick(d.dice, d.rows)
			r.from, r.events = rival.from, rival.events
		case d.chance(85):
			r.from = sample(d.dice, states, pick(d.dice, []int{1, 1, 1, 2, 3}))
		}
		d.addRow(r, pick(d.dice, []int{0, 0, 1, 1, 1, 2, 3}))
	}
	for _, s := range append(states, d.root) {
		if s.timeout != nil {
			r := &row{events: []*event{s.timeout.event}}
			if s != d.root {
				r.from = []*state{s}
			}
			d.addRow(r, 0)
		}
	}
	d.rows = filter(d.rows, d.reachable)
}

// addRow gives guards and an effect to a row that has its states and events.
func (d *drawing) addRow(r *row, guards int) {
	s := scope{dice: d.dice, data: d.root.fields, goNames: d.chance(20)}
	if r.from != nil {
		s.data = common(mapped(r.from, func(s *state) []field { return fieldsOf(s.lineage()) }))
	}
	s.args = common(mapped(r.events, func(e *event) []field { return e.args }))
	if len(s.data)+len(s.args) > 0 {
		for range guards {
			if g := s.guard(); !slices.ContainsFunc(r.guards, g.repeats) {
				r.guards = append(r.guards, g)
			}
		}
	}
	d.rows = append(d.rows, r)
	switch {
	case slices.ContainsFunc(r.from, func(s *state) bool { return s.final }) || d.chance(8):
		r.ignore = true
	case len(s.data) > 0 && d.chance(30):
		d.drawSet(r, s, s.data, 1+d.IntN(2))
	default:
		r.to = pick(d.dice, d.uncrowded())
		d.drawSet(r, s, fieldsOf(r.to.firstLeaf().lineage()), d.IntN(3))
		d.supply(r, s)
	}
}

var junction = regexp.MustCompile(` && | \|\| `)

// repeats reports whether two guards share a condition, which go vet reports.
func (g guard) repeats(other guard) bool {
	return slices.ContainsFunc(junction.Split(g.text, -1), func(part string) bool {
		return slices.Contains(junction.Split(other.text, -1), part)
	})
}

// common returns the fields that are in every list.
func common(lists [][]field) []field {
	fields := lists[0]
	for _, list := range lists {
		fields = filter(fields, func(f field) bool { return hasField(list, f) })
	}
	return fields
}

func (d *drawing) drawSet(r *row, s scope, writable []field, n int) {
	if pair := sample(d.dice, common([][]field{writable, s.data}), 2); len(pair) == 2 && pair[0].kind == pair[1].kind && d.chance(50) {
		r.set = []assignment{{pair[0], s.read(pair[1])}, {pair[1], s.read(pair[0])}}
	}
	// A literal in an invariant makes a constant test, which must still compile.
	for _, f := range d.root.fields {
		if len(d.invariants) > 0 && f.kind == kindInt && !r.sets(f) && d.chance(15) {
			literal := pick(d.dice, []int{0, 9})
			r.set = append(r.set, assignment{f, constant(strconv.Itoa(literal), driver.Value{Int: literal})})
		}
	}
	for _, f := range sample(d.dice, writable, n) {
		if !r.sets(f) {
			r.set = append(r.set, assignment{f, s.value(f.kind)})
		}
	}
}

// supply sets each field that would otherwise have no value in some move by r.
func (d *drawing) supply(r *row, s scope) {
	for _, leaf := range d.root.leaves() {
		for _, e := range r.events {
			for _, c := range filter(d.candidates(leaf, e), func(c candidate) bool { return c.row == r }) {
				exited, entered := route(leaf, c.source, r.to)
				for _, f := range fieldsOf(entered) {
					if !r.sets(f) && !hasField(e.args, f) && !f.optional && !hasField(fieldsOf(exited), f) {
						r.set = append(r.set, assignment{f, s.value(f.kind)})
					}
				}
			}
		}
	}
}

// reachable reports whether r is tried for some leaf and event.
func (d *drawing) reachable(r *row) bool {
	for _, leaf := range d.root.leaves() {
		for _, e := range r.events {
			if slices.ContainsFunc(d.candidates(leaf, e), func(c candidate) bool { return c.row == r }) {
				return true
			}
		}
	}
	return false
}
