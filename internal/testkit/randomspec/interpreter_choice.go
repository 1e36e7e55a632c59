package randomspec

import "slices"

// A choice is what the active leaves make of an event.
type choice struct {
	// tried reports whether any leaf has a row.
	tried bool
	// picked has each leaf's pick in file order, without repeats.
	picked []transition
	// failed has the guard that failed in each row that was passed over.
	failed []guard
}

func (c choice) ignores() bool { return every(c.picked, func(t transition) bool { return t.ignore }) }

func (c choice) defers() bool {
	return slices.ContainsFunc(c.picked, func(t transition) bool { return t.defers })
}

// choose is SCXML's selectTransitions, up to the removal of conflicts. It evaluates no
// guard twice.
func (in *interpreter) choose(v value, e *event, holds func(guard) bool) (c choice) {
	passed := map[*row]bool{}
	passes := func(t transition) bool {
		if t.done && !t.source.isDone(v.active) {
			in.features.addIf(regionNotDone, t.source.parallel &&
				slices.ContainsFunc(t.source.children, func(region *state) bool { return region.isDone(v.active) }))
			return false
		}
		if _, known := passed[t.row]; !known {
			i := slices.IndexFunc(t.guards, func(g guard) bool { return !holds(g) })
			if passed[t.row] = i < 0; i >= 0 {
				c.failed = append(c.failed, t.guards[i])
				in.features.addIf(laterGuardFails, i > 0)
			}
		}
		return passed[t.row]
	}
	for _, leaf := range v.leaves() {
		rows := in.candidates(leaf, e)
		c.tried = c.tried || len(rows) > 0
		if i := slices.IndexFunc(rows, passes); i >= 0 && !slices.Contains(c.picked, rows[i]) {
			c.picked = append(c.picked, rows[i])
			in.features.addIf(laterRowWins, i > 0)
			in.features.addIf(outerRowWins, rows[0].source == leaf && rows[i].source != leaf)
		}
	}
	return c
}

func (m *move) env(e occurrence) *env {
	return &env{value: m.value, args: e.values, noted: &m.noted}
}

func (m *move) offer(e occurrence) choice {
	c := m.choose(m.value, e.event, func(g guard) bool {
		holds := g.eval(m.env(e)).Bool
		m.features.addCondition(g, holds)
		return holds
	})
	m.shown.addPicks(c, m.value)
	return c
}

// holdsWithoutEvent gives a guard that reads the event the benefit of the doubt.
func (in *interpreter) holdsWithoutEvent(g guard) bool {
	in.features.addIf(guardLeftOpen, g.readsEvent)
	return g.readsEvent || g.eval(&env{value: in.value, noted: new([]int)}).Bool
}

func reasonFor(failed []guard) string {
	for _, g := range failed {
		if g.reason != "" {
			return g.reason
		}
	}
	return failed[0].text
}

// allowed returns the events that have a row other than an ignore row.
func (in *interpreter) allowed() []*event {
	return filter(in.events, func(e *event) bool {
		return slices.ContainsFunc(in.leaves(), func(leaf *state) bool {
			return slices.ContainsFunc(in.candidates(leaf, e), func(t transition) bool { return !t.ignore })
		})
	})
}
