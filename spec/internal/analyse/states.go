package analyse

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// unreachableStates warns of a leaf that no path leads to.
func unreachableStates(p *pass) {
	for _, leaf := range p.m.Root.Leaves() {
		if g := p.graphs.about(forWarning, leaf); g != nil && g.withLeaf[leaf][0].id >= g.reachable {
			p.warnState(leaf, source.UnreachableState, "cannot be reached from the initial state")
		}
	}
}

// traps warns of a leaf that cannot be left, or else that leads to no final
// state in a machine that has one. Failing that, it warns of a set of states that does not.
func traps(p *pass) {
	hasFinal := slices.ContainsFunc(p.m.Root.Children, (*model.State).Finishes)
	leaves, trapped := p.m.Root.Leaves(), map[*model.State]bool{}
	for _, leaf := range leaves {
		g := p.graphs.about(forWarning, leaf)
		if g == nil || leaf.Finishes() || len(leaves) == 1 {
			continue
		}
		isLeft := func(n *node) bool { return slices.ContainsFunc(n.out, func(e edge) bool { return !e.to.in(leaf) }) }
		// A region may well stay in its only state or its final one, while others go on.
		mayStay := !leaf.Region().IsRoot() && (leaf.Final || len(leaf.Region().Leaves()) == 1)
		switch stuck := !mayStay && !slices.ContainsFunc(g.withLeaf[leaf], isLeft); {
		case stuck && leaf.Final:
			p.warnState(leaf, source.DeadEnd, "ends only "+describe(leaf.Parent)+", which then has no way out; add a row from that with done: true")
		case stuck:
			p.warnState(leaf, source.DeadEnd, "has no way out and is not final")
		case hasFinal && !slices.ContainsFunc(g.withLeaf[leaf], g.canFinish):
			p.warnState(leaf, source.CannotFinish, "has no path to a final state")
		default:
			continue
		}
		trapped[leaf] = true
	}
	if g := p.graphs.whole; g != nil && hasFinal {
		excused := func(leaf *model.State) bool { return trapped[leaf] || leaf.Allows(source.CannotFinish) }
		for _, n := range g.nodes[:g.reachable] {
			if len(n.leaves) > 1 && !g.canFinish(n) && !slices.ContainsFunc(n.leaves, excused) {
				p.Warnf(n.leaves[0].Pos, source.CannotFinish, "the states %s can be active together, and then have no path to a final state", n)
				return
			}
		}
	}
}

// endlessMoves reports automatic rows that, once reached, are sure to follow each other for ever.
func endlessMoves(p *pass) {
	if p.m.Auto == nil {
		return
	}
	searched, reported := map[*graph]bool{}, map[*model.Row]bool{}
	for _, cell := range p.m.Auto.Cells {
		g := p.graphs.about(forWarning, cell.State)
		if g == nil || searched[g] {
			continue
		}
		searched[g] = true
		walked := make([]bool, len(g.nodes))
		for _, n := range g.nodes {
			// Every edge from such a node leads to another, so a walk comes to a cycle.
			var path []*edge
			for ; !g.canRest(n) && !walked[n.id] && len(n.out) > 0; n = n.out[0].to {
				walked[n.id], path = true, append(path, &n.out[0])
			}
			start := slices.IndexFunc(path, func(e *edge) bool { return e.from == n })
			if start < 0 {
				continue
			}
			var rows []*model.Row
			for _, e := range path[start:] {
				rows = append(rows, e.routes[0].Row)
			}
			if row := slices.MaxFunc(rows, func(a, b *model.Row) int { return a.Number - b.Number }); !reported[row] {
				reported[row] = true
				p.Errorf(row.Pos, source.EndlessMove, "automatic rows follow each other for ever: %s; give one of them a guard or an event", formatPath(path[start:]))
			}
		}
	}
}

func (p *pass) warnState(s *model.State, rule source.Rule, fault string) {
	if !s.Allows(rule) {
		p.Warnf(s.Pos, rule, "state %q %s", s.Text, fault)
	}
}
