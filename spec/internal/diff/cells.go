package diff

import (
	"cmp"
	"iter"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A standing is what the comparison has found out about a route of the new spec.
type standing int

const (
	isNew    standing = iota
	matched           // it takes the place of an old route
	reported          // it has been reported as breaking an old route
)

func (c *comparison) raise(b placedRoute, to standing) {
	c.standings[b.Route] = max(c.standings[b.Route], to)
}

// compareTables asks of each old route whether the new table still does the same
// with whatever that route took, and then lists the new routes left over.
func (c *comparison) compareTables() {
	oldAuto := autoEvent(c.before)
	c.events[oldAuto] = autoEvent(c.after)
	for _, event := range append(slices.Clip(c.before.Events), oldAuto) {
		if match := c.events[event]; match != nil { // or else that has been reported
			c.compareEvent(event, match)
		}
	}
	c.checkRegionOrder()
	for _, event := range c.after.EventsAndAuto() {
		for _, b := range event.Cells {
			for _, route := range b.Routes {
				if c.standings[route] == isNew {
					c.rowReport(route.Row.Pos, added, b, "this row is new")
				}
			}
		}
	}
	c.flushRows()
}

// autoEvent returns m.Auto, or else one without cells.
func autoEvent(m *model.Machine) *model.Event {
	return cmp.Or(m.Auto, &model.Event{Index: len(m.Events)})
}

func (c *comparison) compareEvent(a, b *model.Event) {
	for _, cell := range a.Cells {
		if c.dropped[cell.State] {
			c.checkDropped(cell)
			c.reportReleased(cell)
		}
		for _, leaf := range c.leaves[cell.State] {
			if !leaf.Finishes() || cell.State.Finishes() { // or else that has been reported
				c.compareCells(cell, leaf.Cell(b))
			}
		}
	}
	for _, cell := range b.Cells {
		if c.filledLeaves[cell.State] {
			c.checkFilled(a, cell)
			c.checkDueInFilled(a, cell)
		}
		for _, leaf := range c.oldLeaves[cell.State] {
			if leaf.Cell(a) == nil && (!leaf.Finishes() || cell.State.Finishes()) {
				c.compareCells(&model.Cell{State: leaf, Event: a}, cell)
			}
		}
	}
}

// A cellPair is the routes that the two specs have for one leaf and one event.
//
// Comparing them costs the number of routes times the number that have changed:
// an unchanged route is compared only with the changed ones before it.
type cellPair struct {
	*comparison
	// cell is the old one.
	cell         *model.Cell
	older, newer []placedRoute
	// firstImplied remembers, for a new route, the first old one whose conditions
	// it has too, or -1.
	firstImplied map[int]int
	// oldIndex has, for each new route that is unchanged, its index in older.
	oldIndex []int
	// matches has the indexes of the new routes that take the place of an old one.
	matches map[int]bool
}

func (c *comparison) compareCells(oldCell, newCell *model.Cell) {
	older, newer := c.routesOf(c.before, oldCell), c.routesOf(c.after, newCell)
	newIndex, oldIndex := align(older, newer, c.sameRoute)
	p := &cellPair{comparison: c, cell: oldCell, older: older, newer: newer, firstImplied: map[int]int{}, oldIndex: oldIndex, matches: map[int]bool{}}
	p.checkDue()
	// changed has the indexes of the other new routes, and edited has those of
	// them that have not merely moved.
	var changed []int
	var edited []placedRoute
	for j, b := range newer {
		if oldIndex[j] < 0 {
			changed = append(changed, j)
			if !slices.ContainsFunc(older, func(a placedRoute) bool { return c.sameRoute(a, b) }) {
				edited = append(edited, b)
			}
		}
	}
	for i, a := range older {
		var match, rival int
		if j := newIndex[i]; j >= 0 {
			// The unchanged routes before j were before a too, and took what they take now.
			earlier, _ := slices.BinarySearch(changed, j)
			match, rival = p.find(i, slices.Values(changed[:earlier]))
			if match < 0 {
				match = j
			}
		} else {
			match, rival = p.find(i, indexes(newer))
		}
		switch {
		case match >= 0:
			p.reportMatch(a, match, rival)
		case !a.Row.Ignore:
			c.explain(a, edited)
		case c.held[oldCell.Event] || !all(newer, func(b placedRoute) bool { return b.Row.Ignore }) && c.alsoTaken(oldCell) != "":
			p.reportInterference(a.Row.Pos, "this row no longer ignores the event as it did")
		default:
			c.rowReport(a.Row.Pos, removed, a.cell, "this row no longer ignores the event as it did; ignored events are in no history")
		}
	}
	for j, b := range newer {
		if !p.matches[j] && c.standings[b.Route] != reported && p.interferes(b) {
			c.raise(b, reported)
			p.reportInterference(b.Row.Pos, "this row is new")
		}
	}
}

func indexes[T any](items []T) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < len(items) && yield(i); {
			i++
		}
	}
}

// find looks among some new routes for the first that surely takes what older[i]
// took, to the same effect. The rival is the first before it that may take some
// of that to another effect. Each is an index in newer, or -1.
func (p *cellPair) find(i int, candidates iter.Seq[int]) (match, rival int) {
	a := p.older[i]
	rival = -1
	for j := range candidates {
		b := p.newer[j]
		takesAll := p.OldImplyNew(a.guards, b.guards)
		if !takesAll && rival >= 0 || p.Exclusive(a.guards, b.guards) {
			continue
		}
		switch same := p.sameEffect(a, b); {
		case same && takesAll && !p.failsBefore(i, j):
			return j, rival
		case !same && rival < 0 && !p.failsBefore(i, j):
			rival = j
		}
	}
	return -1, rival
}

// failsBefore reports whether newer[j] must refuse whatever reached older[i],
// because it needs all the conditions of an old route that was tried before.
func (p *cellPair) failsBefore(i, j int) bool {
	if k := p.oldIndex[j]; k >= 0 && k < i {
		return true
	}
	k, known := p.firstImplied[j]
	if !known {
		k = slices.IndexFunc(p.older, func(a placedRoute) bool { return p.NewImplyOld(a.guards, p.newer[j].guards) })
		p.firstImplied[j] = k
	}
	return k >= 0 && k < i
}

func (p *cellPair) reportMatch(a placedRoute, match, rival int) {
	b := p.newer[match]
	p.matches[match] = true
	p.raise(b, matched)
	switch {
	case p.NewImplyOld(a.guards, b.guards):
		if !slices.Equal(reasons(a.Row), reasons(b.Row)) {
			p.rowReport(b.Row.Pos, rowChanged, a.cell, "this row gives other reasons for a refusal")
		}
	case p.interferes(b):
		p.reportInterference(b.Row.Pos, "this row has fewer or looser conditions")
	default:
		p.rowReport(b.Row.Pos, rowChanged, a.cell, "this row has fewer or looser conditions")
	}
	p.comparePaths(a, b)
	if rival >= 0 && (!a.Row.Ignore || p.alsoTaken(p.cell) != "") && p.standings[p.newer[rival].Route] != reported {
		p.raise(p.newer[rival], reported)
		p.rowReport(p.newer[rival].Row.Pos, rowShadowed, a.cell, "this row may now take what the one at %s took, so histories may replay differently; put it after that row, let it take only what was refused, or give it an event of its own", b.Row.Pos)
	}
}
