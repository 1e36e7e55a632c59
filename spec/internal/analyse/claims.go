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

// falseClaims looks for a path that breaks each claim.
func falseClaims(p *pass) {
	for _, claim := range p.m.Claims {
		switch c := claim.(type) {
		case model.Never:
			p.checkClaim(c.Pos, func(g *graph) string { return breakNever(g, c) }, c.From, c.Target)
		case model.OnlyThrough:
			p.checkClaim(c.Pos, func(g *graph) string { return breakOnlyThrough(g, c) }, c.Target, c.Gate)
		case model.NeverTogether:
			p.checkClaim(c.Pos, func(g *graph) string { return breakNeverTogether(g, c) }, c.States...)
		}
	}
}

// checkClaim reports what disprove finds, in a graph about the claim's states.
func (p *pass) checkClaim(at source.Pos, disprove func(*graph) string, states ...*model.State) {
	g := p.graphs.about(forClaim, states...)
	if g == nil {
		p.Errorf(at, source.Limit, "this claim cannot be checked: its own regions have more than %d sets of states, or too many moves between them; claim it of fewer regions, or remove it", maxNodes)
		return
	}
	switch fault := disprove(g); {
	case fault == "":
	case g.partial:
		p.Errorf(at, source.FalseClaim, "this claim cannot be proved: the machine has too many sets of states to follow every region and history, and if the others can do anything, %s", fault)
	default:
		p.Errorf(at, source.FalseClaim, "%s", fault)
	}
}

func breakNever(g *graph, c model.Never) string {
	if path := g.shortestPath(g.nodesIn(c.From), nil, func(e *edge) bool { return e.enters(c.Target) }); path != nil {
		return fmt.Sprintf("%q can be reached from %q: %s", c.Target.Text, c.From.Text, formatPath(path))
	}
	if c.Target.Inside(c.From) {
		return fmt.Sprintf("%q is inside %q", c.Target.Text, c.From.Text)
	}
	return ""
}

func breakOnlyThrough(g *graph, c model.OnlyThrough) string {
	switch start := g.nodes[0]; {
	case start.in(c.Gate):
		return ""
	case start.in(c.Target):
		return fmt.Sprintf("the machine starts in %q, without passing through %q", c.Target.Text, c.Gate.Text)
	}
	if path := g.shortestPath(g.nodes[:1], c.Gate, func(e *edge) bool { return e.to.in(c.Target) }); path != nil {
		return fmt.Sprintf("%q can be reached without passing through %q: %s", c.Target.Text, c.Gate.Text, formatPath(path))
	}
	return ""
}

func breakNeverTogether(g *graph, c model.NeverTogether) string {
	inAll := func(n *node) bool {
		return !slices.ContainsFunc(c.States, func(s *model.State) bool { return !n.in(s) })
	}
	var names []string
	for _, s := range c.States {
		names = append(names, strconv.Quote(s.Text))
	}
	if inAll(g.nodes[0]) {
		return fmt.Sprintf("the machine starts in %s", strings.Join(names, " and "))
	}
	if path := g.shortestPath(g.nodes[:1], nil, func(e *edge) bool { return inAll(e.to) }); path != nil {
		return fmt.Sprintf("%s can be active together: %s", strings.Join(names, " and "), formatPath(path))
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
