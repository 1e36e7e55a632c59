package randomspec

import (
	"regexp"
	"slices"

	"github.com/fsmkit/fsmkit/internal/testkit/driver"
)

func (d *drawing) drawRows() {
	states := d.uncrowded()
	if d.uses.history {
		d.drawHistoryRows()
	}
	for _, s := range filter(states, func(s *state) bool { return s.parallel }) {
		d.drawRegionRows(s)
	}
	if d.uses.held {
		d.drawHeldRows()
	}
	for _, end := range sample(d.dice, filter(states, (*state).finishes), 1) {
		from := filter(d.unfinished(), func(s *state) bool { return s.parent == d.root })
		d.addRow(&row{from: sample(d.dice, from, 2), events: d.someEvents(), to: []*state{end}}, d.IntN(2))
	}
	for range 6 + len(states) + d.IntN(8) {
		r := &row{events: d.someEvents()}
		switch {
		case len(d.rows) > 0 && d.chance(30): // a rival, so that order matters
			rival := pick(d.dice, d.rows)
			r.from, r.events = rival.from, rival.events
		case d.chance(85) || d.keys == Structure:
			r.from = sample(d.dice, states, pick(d.dice, []int{1, 1, 1, 2, 3}))
			if d.chart(70) {
				r.from = sample(d.dice, d.unfinished(), len(r.from))
			}
		}
		d.addRow(r, pick(d.dice, []int{0, 0, 1, 1, 1, 2, 3}))
	}
	if d.uses.automatic {
		d.drawAutomaticRows()
	}
	for _, s := range append(states, d.root) {
		for _, t := range s.timeouts {
			r := &row{events: []*event{t.event}}
			if s != d.root {
				r.from = []*state{s}
			}
			d.addRow(r, 0)
		}
	}
	d.rows = filter(d.rows, d.reachable)
	if !slices.ContainsFunc(d.rows, func(r *row) bool { return r.defers }) {
		d.rows = filter(d.rows, func(r *row) bool { return every(r.guards, func(g guard) bool { return g.text != holdsEvents.text }) })
	}
}

func (d *drawing) someEvents() []*event {
	return sample(d.dice, d.events, pick(d.dice, []int{1, 1, 1, 2}))
}

func (d *drawing) unfinished() []*state {
	return filter(d.uncrowded(), func(s *state) bool { return !s.final })
}

// drawRegionRows gives the regions of a state an event on which they move together,
// toward a final state if they have one.
func (d *drawing) drawRegionRows(parallel *state) {
	events := d.someEvents()
	for _, region := range filter(parallel.children, (*state).isCompound) {
		from := filter(d.unfinished(), func(s *state) bool { return s.parent == region })
		to := filter(region.children, func(s *state) bool { return s.final })
		if len(to) == 0 {
			to = from
		}
		r := &row{from: sample(d.dice, from, 2), events: events, to: sample(d.dice, to, 1)}
		if len(from) == 0 || d.chance(20) {
			r.from, r.local = []*state{region}, true
		}
		d.addRow(r, pick(d.dice, []int{0, 0, 1}))
	}
}

// drawHeldRows lets some states hold two events, and lead to a state that takes one.
func (d *drawing) drawHeldRows() {
	for range 2 + d.IntN(2) {
		holders, events := sample(d.dice, d.unfinished(), 1+d.IntN(3)), sample(d.dice, d.events, 3)
		d.addRow(&row{from: holders, events: events[:2], defers: true}, pick(d.dice, []int{0, 0, 1}))
		taker := sample(d.dice, filter(d.awayFrom(holders[0]), (*state).isLeaf), 1)
		if taker == nil {
			continue
		}
		if ends := filter(d.states(), (*state).finishes); len(ends) > 0 && d.chance(25) {
			taker = ends[:1]
		}
		d.addRow(&row{from: holders[:1], events: events[2:], to: taker}, d.IntN(2))
		r := &row{from: taker, events: events[:1], ignore: taker[0].final || d.chance(20)}
		if counters := d.counters(); len(counters) > 0 && len(d.invariants) > 0 && !r.ignore && d.chance(50) {
			r.set = []assignment{{pick(d.dice, counters), number(9)}} // past most invariants
		}
		d.addRow(r, d.IntN(2))
	}
}

// awayFrom returns the states that are never active together with s.
func (d *drawing) awayFrom(s *state) []*state {
	return filter(d.uncrowded(), func(other *state) bool { return !s.holds(other) && !other.holds(s) && !s.beside(other) })
}

// counters returns the machine's own int fields.
func (d *drawing) counters() []field {
	return filter(d.root.fields, func(f field) bool { return f.kind == kindInt })
}

// drawHistoryRows gives each history a way out of its parent, and a way back.
func (d *drawing) drawHistoryRows() {
	for _, h := range d.histories() {
		outside := filter(d.awayFrom(h.parent), func(s *state) bool { return !s.final })
		away := []*state{h.parent}
		if len(outside) > 0 && d.chance(85) {
			away = sample(d.dice, outside, 1)
			d.addRow(&row{from: []*state{h.parent}, events: d.someEvents(), to: away}, d.IntN(2))
		}
		d.addRow(&row{from: away, events: d.someEvents(), to: []*state{h}}, d.IntN(2))
	}
}

func (d *drawing) drawAutomaticRows() {
	for _, s := range filter(d.states(), func(s *state) bool { return s.isDone(d.states()) }) {
		r := &row{from: []*state{s}, done: true}
		if s.parallel {
			r.to = sample(d.dice, d.awayFrom(s), 1)
		}
		if s.parallel || !s.isRegion() || d.chance(15) {
			d.addRow(r, pick(d.dice, []int{0, 0, 1}))
		}
	}
	if first := d.root.initial; d.chance(40) {
		d.addRow(&row{from: []*state{first}, to: sample(d.dice, d.awayFrom(first), 1)}, 2)
	}
	for range 1 + d.IntN(4) {
		r := &row{from: sample(d.dice, d.unfinished(), pick(d.dice, []int{1, 1, 2}))}
		if d.keys == Statechart && d.chance(3) {
			r.from = nil
		}
		d.addRow(r, pick(d.dice, []int{0, 1, 1, 2}))
	}
	// Two rows that become ready in different regions at once.
	if s := pick(d.dice, d.unfinished()); d.chance(50) {
		for _, other := range sample(d.dice, filter(d.unfinished(), s.beside), 1) {
			d.addRow(&row{from: []*state{s}, guards: []guard{d.scope(nil).stateGuard("in", other)}}, 0)
			d.addRow(&row{from: []*state{other}, guards: []guard{d.scope(nil).stateGuard("in", s)}}, 0)
		}
	}
	// A loop that counts makes a long move, and may break an invariant late in it.
	if counters := d.counters(); len(counters) > 0 {
		f, loop := pick(d.dice, counters), sample(d.dice, d.unfinished(), 1)
		n := d.scope(nil).read(f)
		below := unary("%s < 6", n, func(n driver.Value) driver.Value { return driver.Value{Bool: n.Int < 6} })
		d.addRow(&row{from: loop, to: loop, guards: []guard{{expr: below}}, set: []assignment{{f, plusOne(n)}}}, 0)
		if d.chance(60) {
			d.invariants = append(d.invariants, invariant{name: "counted", expr: below})
		}
	}
}

// addRow gives guards and an effect to a row that has its states and events. It leaves
// out an automatic row that cannot be made valid.
func (d *drawing) addRow(r *row, guards int) {
	s := d.scope(d.root.fields)
	s.goNames = d.chance(20)
	if r.from != nil {
		s.data = common(mapped(r.from, func(s *state) []field { return fieldsOf(s.lineage()) }))
	}
	if !r.automatic() {
		s.args = common(mapped(r.events, func(e *event) []field { return e.args }))
	}
	for range guards {
		if g, ok := d.drawGuard(r, s); ok && !slices.ContainsFunc(r.guards, g.repeats) {
			r.guards = append(r.guards, g)
		}
	}
	d.rows = append(d.rows, r)
	drawn := r.to == nil
	free := drawn && !r.automatic()
	switch {
	case r.defers || r.ignore:
	case slices.ContainsFunc(r.from, func(s *state) bool { return s.final }) || free && r.set == nil && d.chance(8):
		r.ignore = true
	case free && len(s.data) > 0 && d.chance(30):
		d.drawSet(r, s, s.data, 1+d.IntN(2))
	default:
		if drawn {
			d.drawTargets(r)
		}
		d.drawSet(r, s, d.writable(r), d.IntN(3))
		d.supply(r, s)
	}
	switch {
	case r.automatic() && (d.setsTwice(r) || !d.canSet(r) || d.spins() || d.restarts(r) && drawn && d.chance(65)):
		d.rows = d.rows[:len(d.rows)-1]
	case d.setsTwice(r) || !d.canSet(r):
		r.to, r.set, r.local, r.ignore = nil, nil, false, true
	}
}

func (d *drawing) drawGuard(r *row, s scope) (g guard, ok bool) {
	if d.chart(30) || d.keys == Structure {
		// Most are about states of which the row's own says nothing.
		open := filter(d.uncrowded(), func(other *state) bool {
			return !other.isRegion() && every(r.from, func(from *state) bool { return from.beside(other) || other.inside(from) })
		})
		if d.chance(10) {
			open = d.uncrowded()
		}
		if len(open) > 0 {
			return s.stateGuard(pick(d.dice, []string{"in", "not_in"}), pick(d.dice, open)), true
		}
	}
	regions := filter(d.states(), func(s *state) bool { return s.hasChoice() && r.from != nil && every(r.from, s.parent.holds) })
	if len(regions) > 0 && d.keys != Structure && !r.done && d.chance(15) {
		region := pick(d.dice, regions)
		return guard{expr: d.regionIs(region, standIn(pick(d.dice, region.leaves()), region)), state: region}, true
	}
	if r.automatic() && d.uses.held && d.keys != SmallNumbers && d.chance(35) {
		return guard{expr: holdsEvents}, true
	}
	if len(s.data)+len(s.args) == 0 {
		return guard{}, false
	}
	return s.guard(), true
}

func (d *drawing) drawTargets(r *row) {
	all := append(d.uncrowded(), d.histories()...)
	choices := all
	if r.from != nil {
		from := r.from[0]
		siblings := filter(all, func(s *state) bool { return s.parent == from.parent && s != from && !s.isRegion() })
		if r.local = len(r.from) == 1 && from.isCompound() && d.chart(40); r.local {
			choices = filter(all, func(s *state) bool { return s.inside(from) })
		} else if len(siblings) > 0 && d.chart(65) {
			choices = siblings
		}
	}
	r.to = []*state{pick(d.dice, choices)}
	for d.chart(45) {
		// A parallel state's history stands for all of its regions.
		others := filter(choices, func(s *state) bool {
			return every(r.to, func(to *state) bool {
				return s.beside(to) && (!s.isHistory() || s.parent.beside(to)) && (!to.isHistory() || s.beside(to.parent))
			})
		})
		r.to = append(r.to, sample(d.dice, others, 1)...)
	}
}

var junction = regexp.MustCompile(` && | \|\| `)

// repeats reports whether two guards may share a condition or compare one region twice, which
// go vet reports.
func (g guard) repeats(other guard) bool {
	if g.state != nil && other.state != nil {
		return g.state == other.state || g.key == "" || other.key == ""
	}
	return overlap(junction.Split(g.text, -1), junction.Split(other.text, -1))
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
	pair := sample(d.dice, common([][]field{writable, s.data}), 2)
	if len(pair) == 2 && pair[0].kind == pair[1].kind && pair[0].name != pair[1].name && r.set == nil && d.chance(70) {
		r.set = []assignment{{pair[0], s.read(pair[1])}, {pair[1], s.read(pair[0])}}
	}
	// A literal in an invariant makes a constant test, which must still compile.
	for _, f := range d.counters() {
		if len(d.invariants) > 0 && !r.sets(f) && d.chance(15) {
			r.set = append(r.set, assignment{f, number(pick(d.dice, []int{0, 9}))})
		}
	}
	for _, f := range sample(d.dice, writable, n) {
		if !r.sets(f) {
			r.set = append(r.set, assignment{f, s.value(f.kind)})
		}
	}
}
