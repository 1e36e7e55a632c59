package randomspec

import "slices"

// This file keeps drawn rows from being errors. Where it cannot be exact it errs on the
// side of a valid spec.

// transitions returns r as a row of each state that it is from.
func (d *drawing) transitions(r *row) []transition {
	sources := r.from
	if sources == nil {
		going := filter(d.root.leaves(), func(leaf *state) bool { return !leaf.finishes() })
		sources = inFileOrder(mapped(going, func(leaf *state) *state { return standIn(leaf, d.root) }))
	}
	return mapped(sources, func(s *state) transition { return transition{r, s} })
}

// mayEnter returns the states that t can enter, and those of them that it can enter
// other than from a record.
func (t transition) mayEnter() (all, afresh []*state) {
	e := newEntry(func(*state) []*state { return nil })
	e.addTargets(t.to, t.domain())
	afresh = slices.Clone(e.states)
	for len(e.defaulted) > 0 {
		h := e.defaulted[0]
		e.defaulted = e.defaulted[1:]
		if h.history == deep {
			all = append(all, h.parent.descendants()...)
			continue
		}
		for _, child := range h.parent.children {
			e.states = nil
			e.addDefault(child)
			all, afresh = append(all, child), append(afresh, e.states...)
		}
	}
	return append(all, afresh...), afresh
}

// writable returns the fields that a row with a "to" may set.
func (d *drawing) writable(r *row) []field {
	return common(mapped(d.transitions(r), func(t transition) []field {
		_, afresh := t.mayEnter()
		return fieldsOf(append(t.domain().lineage(), afresh...))
	}))
}

// supply sets each field that would otherwise have no value in some move by r.
func (d *drawing) supply(r *row, s scope) {
	for _, t := range d.transitions(r) {
		_, afresh := t.mayEnter()
		for _, leaf := range t.source.leaves() {
			left := fieldsOf(t.exits(leaf.lineage()))
			for _, e := range r.triggers() {
				if d.keys == Nested && !slices.Contains(d.candidates(leaf, e), t) {
					continue
				}
				for _, f := range fieldsOf(afresh) {
					if !r.sets(f) && (e == nil || !hasField(e.args, f)) && !f.optional && !hasField(left, f) {
						r.set = append(r.set, assignment{f, s.value(f.kind)})
					}
				}
			}
		}
	}
}

// canSet reports whether the fields that r sets exist after it, from each of its sources.
func (d *drawing) canSet(r *row) bool {
	return r.to == nil || every(r.set, func(a assignment) bool { return hasField(d.writable(r), a.field) })
}

// reachable reports whether r is tried for some leaf and event.
func (d *drawing) reachable(r *row) bool {
	for _, leaf := range d.root.leaves() {
		for _, e := range r.triggers() {
			if slices.ContainsFunc(d.candidates(leaf, e), func(t transition) bool { return t.row == r }) {
				return true
			}
		}
	}
	return false
}

// setsTwice reports whether r and another row may set one field in one step.
func (d *drawing) setsTwice(r *row) bool {
	for _, other := range d.rows {
		if other == r || !overlap(r.triggers(), other.triggers()) ||
			!slices.ContainsFunc(r.set, func(a assignment) bool { return other.sets(a.field) }) {
			continue
		}
		for _, t := range d.transitions(r) {
			if slices.ContainsFunc(d.transitions(other), t.mayJoin) {
				return true
			}
		}
	}
	return false
}

// mayJoin reports whether two leaves can pick t and other, and both be taken.
func (t transition) mayJoin(other transition) bool {
	if a, b := t.domain(), other.domain(); t.source == other.source || a != nil && b != nil && (a.holds(b) || b.holds(a)) {
		return false
	}
	return slices.ContainsFunc(t.source.leaves(), func(leaf *state) bool { return slices.ContainsFunc(other.source.leaves(), leaf.beside) })
}

// spins reports whether automatic rows without a guard in Go may form a cycle.
func (d *drawing) spins() bool {
	var rest []transition
	for _, r := range d.rows {
		if r.automatic() && every(r.guards, func(g guard) bool { return g.key != "" }) {
			rest = append(rest, d.transitions(r)...)
		}
	}
	for {
		leading := filter(rest, func(t transition) bool { return slices.ContainsFunc(rest, t.mayLeadTo) })
		if len(leading) == len(rest) {
			return len(rest) > 0
		}
		rest = leading
	}
}

// restarts reports whether an automatic row may make itself ready again. That is valid with
// a guard, but seldom settles unless the row changes the data.
func (d *drawing) restarts(r *row) bool {
	return !every(d.transitions(r), func(t transition) bool { return !t.mayLeadTo(t) })
}

func (t transition) mayLeadTo(next transition) bool {
	entered, _ := t.mayEnter()
	if next.done {
		return slices.ContainsFunc(entered, func(s *state) bool { return s.final && s.inside(next.source) })
	}
	return slices.Contains(entered, next.source) || t == next && t.local
}
