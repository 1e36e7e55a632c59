package analyse

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// unreachableStates warns of a leaf that no path leads to.
func unreachableStates(p *pass) {
	s := p.graph.newSearch()
	s.run([]*node{p.graph.start}, nil, nil)
	for _, n := range p.graph.nodes {
		if !s.reached[n.id] {
			p.warnState(n.leaf, source.UnreachableState, "cannot be reached from the initial state")
		}
	}
}

// traps warns of a leaf that cannot be left, or else that leads to no final
// state in a machine that has one.
func traps(p *pass) {
	nodes := p.graph.nodes
	hasFinal, finishes := slices.ContainsFunc(nodes, (*node).isFinal), p.graph.canFinish()
	for _, n := range nodes {
		switch {
		case n.isFinal() || len(nodes) == 1:
		case !slices.ContainsFunc(n.out, func(e edge) bool { return e.to != n }):
			p.warnState(n.leaf, source.DeadEnd, "has no way out and is not final")
		case hasFinal && !finishes[n.id]:
			p.warnState(n.leaf, source.CannotFinish, "has no path to a final state")
		}
	}
}

func (p *pass) warnState(s *model.State, rule source.Rule, fault string) {
	if !s.Allows(rule) {
		p.Warnf(s.Pos, rule, "state %q %s", s.Text, fault)
	}
}
