package analyse

import (
	"fmt"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// falseClaims looks for a path that breaks each claim.
func falseClaims(p *pass) {
	s := p.graph.newSearch()
	for _, claim := range p.m.Claims {
		switch claim := claim.(type) {
		case model.Never:
			p.checkNever(claim, s)
		case model.OnlyThrough:
			p.checkOnlyThrough(claim, s)
		}
	}
}

func (p *pass) checkNever(c model.Never, s *search) {
	if e := s.run(p.graph.nodesIn(c.From), nil, func(e *edge) bool { return e.enters(c.Target) }); e != nil {
		p.Errorf(c.Pos, source.FalseClaim, "%q can be reached from %q: %s", c.Target.Text, c.From.Text, formatPath(s.pathTo(e)))
	} else if c.Target != c.From && c.Target.In(c.From) {
		p.Errorf(c.Pos, source.FalseClaim, "%q is inside %q", c.Target.Text, c.From.Text)
	}
}

func (p *pass) checkOnlyThrough(c model.OnlyThrough, s *search) {
	start := p.graph.start
	if start.in(c.Gate) {
		return
	}
	if start.in(c.Target) {
		p.Errorf(c.Pos, source.FalseClaim, "the machine starts in %q, without passing through %q", c.Target.Text, c.Gate.Text)
	} else if e := s.run([]*node{start}, c.Gate, func(e *edge) bool { return e.to.in(c.Target) }); e != nil {
		p.Errorf(c.Pos, source.FalseClaim, "%q can be reached without passing through %q: %s", c.Target.Text, c.Gate.Text, formatPath(s.pathTo(e)))
	}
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
		out.WriteString(" -" + e.event.Text + "-> " + e.to.String())
	}
	return out.String()
}
