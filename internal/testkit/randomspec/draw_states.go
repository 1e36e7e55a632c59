package randomspec

import (
	"cmp"
	"fmt"
	"slices"
	"unicode"
)

func (d *drawing) drawStates() {
	levels := pick(d.dice, []int{0, 1, 2, 3})
	if d.keys != Nested {
		levels = pick(d.dice, []int{2, 3, 3})
	}
	d.drawChildren(d.root, 2+d.IntN(3), levels, without(d.pool, d.root.fields))
	if d.keys != Structure && d.keys != SmallNumbers && d.Number%5 == 0 {
		d.drawCrowd()
	}
	for i, s := range d.states() {
		s.order = i + 1
	}
}

func without(fields, taken []field) []field {
	return filter(fields, func(f field) bool { return !hasField(taken, f) })
}

// newState names a state. A region or a history gives its name to a field as well.
func (d *drawing) newState(parent *state, isField bool) *state {
	d.named++
	s := &state{name: derived(fmt.Sprint("s", d.named), fmt.Sprint("S", d.named)), parent: parent}
	i := slices.IndexFunc(d.unusedNames, func(n name) bool {
		return !isField || unicode.IsUpper([]rune(n.goName)[0]) && !hasField(fieldPool, field{name: n})
	})
	if i >= 0 {
		s.name = d.unusedNames[i]
		d.unusedNames = slices.Delete(d.unusedNames, i, i+1)
	}
	return s
}

// drawChildren fills a parent. The states inside it may have the free fields.
func (d *drawing) drawChildren(parent *state, n, levelsBelow int, free []field) {
	for range n {
		parent.children = append(parent.children, d.newState(parent, parent.parallel))
	}
	if !parent.parallel {
		parent.initial = pick(d.dice, parent.children)
	}
	// States in different regions have different fields.
	shares := make([][]field, n)
	for _, f := range free {
		owner := d.IntN(n)
		for i := range shares {
			if i == owner || !parent.parallel {
				shares[i] = append(shares[i], f)
			}
		}
	}
	for i, s := range parent.children {
		for _, f := range sample(d.dice, shares[i], d.IntN(3)) {
			// What is transient is so in every state that has it.
			f.optional, f.transient = d.chance(30), f.name == d.pool[0].name
			s.fields = append(s.fields, f)
		}
		d.drawInside(s, levelsBelow, without(shares[i], s.fields))
	}
	// Few parallel states could be done by chance alone.
	if parent.parallel && d.uses.automatic && d.chance(70) {
		d.drawFinals(parent)
	}
	if parent != d.root && d.uses.history && (d.chance(40) || parent.parallel && d.chance(50)) {
		d.drawHistories(parent)
	}
}

// drawInside makes s a parallel state, a parent or a leaf.
func (d *drawing) drawInside(s *state, levels int, free []field) {
	room := levels > 0 && d.named < 20
	first := s == d.root.children[0] && d.keys != Nested
	switch {
	case d.uses.regions && room && (first && d.chance(75) || d.chance(20)):
		s.parallel = true
		d.drawChildren(s, pick(d.dice, []int{2, 2, 2, 3}), levels-1, free)
	case s.isRegion() && d.chance(90):
		d.drawChildren(s, pick(d.dice, []int{1, 2, 2, 2, 2, 3, 3}), max(levels-1, 0), free)
	case !s.isRegion() && room && (first || d.chance(40)):
		n := 1 + d.IntN(2)
		if d.chart(60) {
			n++
		}
		d.drawChildren(s, n, levels-1, free)
	case s.parent == d.root:
		s.final = s != d.root.initial && d.chance(55)
	case !s.isRegion() && d.uses.automatic:
		s.final = d.chance(5) || s != s.parent.initial && d.chance(25)
	case !s.isRegion():
		s.final = d.chart(12)
	}
}

// drawFinals lets each region of a parallel state be done.
func (d *drawing) drawFinals(parallel *state) {
	for _, region := range parallel.children {
		if region.parallel {
			d.drawFinals(region)
		} else if !region.isDone(region.children) {
			last := d.newState(region, false)
			last.final, region.children = true, append(region.children, last)
			region.initial = cmp.Or(region.initial, last)
		}
	}
}

func (d *drawing) drawHistories(parent *state) {
	// A field that is not optional is mostly set by the row, which hides the recorded value.
	for _, s := range parent.descendants() {
		for i := range s.fields {
			s.fields[i].optional = d.chance(70)
		}
	}
	for _, depth := range sample(d.dice, []string{shallow, deep}, pick(d.dice, []int{1, 1, 2})) {
		h := d.newState(parent, true)
		h.history = depth
		parent.histories = append(parent.histories, h)
		if !parent.parallel && d.chance(50) {
			if h.initial = pick(d.dice, parent.children); d.chance(65) {
				parent.initial = h
			}
		}
	}
}

// drawCrowd gives a parent more leaves than the generator lists one by one.
func (d *drawing) drawCrowd() {
	parent := d.root
	if parents := filter(d.states(), (*state).isCompound); len(parents) > 0 {
		parent = pick(d.dice, parents)
	}
	for i := range 17 {
		d.crowd = append(d.crowd, &state{name: derived(fmt.Sprint("extra_", i), fmt.Sprint("Extra", i)), parent: parent})
	}
	parent.children = append(parent.children, d.crowd...)
}

// uncrowded returns the states outside the crowd.
func (d *drawing) uncrowded() []*state {
	return filter(d.states(), func(s *state) bool { return !slices.Contains(d.crowd, s) })
}
