package analyse

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// falseClaims looks for a path that breaks each claim, other than those that rest on the guards.
func falseClaims(p *pass) {
	for _, claim := range p.m.Claims {
		if !claim.WithData {
			p.checkClaim(claim)
		}
	}
}

// checkClaim reports what breakClaim finds, in a graph about the claim's states.
func (p *pass) checkClaim(c *model.Claim) {
	g := p.graphs.about(forClaim, c.States...)
	if g == nil {
		p.Errorf(c.Pos, source.Limit, "this claim cannot be checked: its own regions have more than %d sets of states, or too many moves between them; claim it of fewer regions, or remove it", maxNodes)
		return
	}
	switch fault := breakClaim(g, c); {
	case fault == "":
	case g.partial:
		p.Errorf(c.Pos, source.FalseClaim, "this claim cannot be proved: the machine has too many sets of states to follow every region and history state, and if the others can do anything, %s", fault)
	default:
		p.Errorf(c.Pos, source.FalseClaim, "%s", fault)
	}
}

// formatBreak is formatPath for one that breaks a claim, and that the data may not allow.
func formatBreak(path []*edge) string {
	for _, e := range path {
		for _, route := range e.routes {
			if slices.ContainsFunc(route.Row.Guards, func(guard model.Guard) bool { return guard.If != nil }) {
				return formatPath(path) + "; if a guard rules that out, add with_data: true and run fsmgen prove"
			}
		}
	}
	return formatPath(path)
}

// breakClaim describes a path that breaks a claim, or returns nothing.
func breakClaim(g *graph, c *model.Claim) string {
	switch c.Kind {
	case model.Never:
		return breakNever(g, c.States[0], c.States[1])
	case model.OnlyThrough:
		return breakOnlyThrough(g, c.States[0], c.States[1])
	default:
		return breakNeverTogether(g, c.States)
	}
}

func breakNever(g *graph, from, target *model.State) string {
	if path := g.shortestPath(g.nodesIn(from), nil, func(e *edge) bool { return e.enters(target) }); path != nil {
		return fmt.Sprintf("%q can be reached from %q: %s", target.Text, from.Text, formatBreak(path))
	}
	if target.Inside(from) {
		return fmt.Sprintf("%q is inside %q", target.Text, from.Text)
	}
	return ""
}

func breakOnlyThrough(g *graph, target, gate *model.State) string {
	switch start := g.nodes[0]; {
	case start.in(gate):
		return ""
	case start.in(target):
		return fmt.Sprintf("the machine starts in %q, without passing through %q", target.Text, gate.Text)
	}
	if path := g.shortestPath(g.nodes[:1], gate, func(e *edge) bool { return e.to.in(target) }); path != nil {
		return fmt.Sprintf("%q can be reached without passing through %q: %s", target.Text, gate.Text, formatBreak(path))
	}
	return ""
}

func breakNeverTogether(g *graph, states []*model.State) string {
	inAll := func(n *node) bool {
		return !slices.ContainsFunc(states, func(s *model.State) bool { return !n.in(s) })
	}
	var names []string
	for _, s := range states {
		names = append(names, strconv.Quote(s.Text))
	}
	if inAll(g.nodes[0]) {
		return fmt.Sprintf("the machine starts in %s", strings.Join(names, " and "))
	}
	if path := g.shortestPath(g.nodes[:1], nil, func(e *edge) bool { return inAll(e.to) }); path != nil {
		return fmt.Sprintf("%s can be active together: %s", strings.Join(names, " and "), formatBreak(path))
	}
	return ""
}

// longestPath is the most moves that a message shows.
const longestPath = 20

// formatPath writes "a -event-> b", and leaves out the middle of a long path.
func formatPath(path []*edge) string {
	if len(path) > longestPath {
		head, tail := path[:longestPath/2], path[len(path)-longestPath/2:]
		return fmt.Sprintf("%s ... %s (%d moves in all)", formatPath(head), formatPath(tail), len(path))
	}
	var out strings.Builder
	out.WriteString(path[0].from.String())
	for _, e := range path {
		out.WriteString(" -" + cmp.Or(e.event.Text, "(auto)") + "-> " + e.to.String())
	}
	return out.String()
}
