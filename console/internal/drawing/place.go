package drawing

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/d2lang/dagro"

	"github.com/fsmkit/fsmkit/internal/picture"
)

// mostTries is how many orders of the edges are tried. Dagre leaves a box outside its frame in
// about one statechart of 300, and whether it does depends on that order.
const mostTries = 5

// arrange has the library lay out the graph.
func (g *graph) arrange() (err error) {
	order := make([]int, len(g.in.Edges))
	for i := range order {
		order[i] = i
	}
	random := rand.New(rand.NewPCG(1, 1)) // a fixed seed, so that every replica draws the same
	for range mostTries {
		err = g.arrangeInOrder(order)
		if err == nil {
			break
		}
		order = random.Perm(len(order))
	}
	return err
}

func (g *graph) arrangeInOrder(order []int) error {
	in := g.in
	in.Edges = make([]dagro.LayoutEdge, len(order))
	for i, place := range order {
		in.Edges[place] = g.in.Edges[i]
	}
	if err := dagro.LayoutTyped(&in, &g.out); err != nil {
		return err
	}
	edges := slices.Clone(g.out.Edges)
	for i, place := range order {
		g.out.Edges[i] = edges[place]
	}
	for i, node := range in.Nodes {
		if node.Parent >= 0 && !g.rectOf(node.Parent).holds(g.rectOf(i)) {
			return errors.New("a box is outside its frame")
		}
	}
	return nil
}

// place gives every box and label its place.
func (g *graph) place() error {
	if err := g.arrange(); err != nil {
		return err
	}
	if g.regionsAreReversed() {
		g.mirror()
	}
	for _, n := range g.nodes {
		n.Rect = g.rectOf(n.index)
	}
	for _, e := range g.edges {
		if out := g.out.Edges[e.index]; out.HasXY {
			in := g.in.Edges[e.index]
			e.label = around(out.X, out.Y, in.Width, in.Height)
		}
	}
	for _, n := range slices.Backward(g.nodes) {
		if n.Kind == picture.Frame {
			g.trim(n)
		}
	}
	return nil
}

// regionsAreReversed reports whether the spec's first region is to the right of its second.
func (g *graph) regionsAreReversed() bool {
	i := slices.IndexFunc(g.nodes, func(n *node) bool { return n.Parallel && len(n.Inside) > 1 })
	if i < 0 {
		return false
	}
	first, second := g.of[g.nodes[i].Inside[0]], g.of[g.nodes[i].Inside[1]]
	return g.out.Nodes[first.index].X > g.out.Nodes[second.index].X
}

func (g *graph) mirror() {
	flip := func(x *float64) { *x = g.out.Width - *x }
	for i := range g.out.Nodes {
		flip(&g.out.Nodes[i].X)
	}
	for i, e := range g.out.Edges {
		flip(&g.out.Edges[i].X)
		for j := range e.Points {
			flip(&e.Points[j].X)
		}
	}
}

// trim ends a frame just below the lowest box or label in it.
func (g *graph) trim(frame *node) {
	const margin = 14
	var lowest int
	for _, b := range frame.Inside {
		lowest = max(lowest, g.of[b].Bottom())
	}
	for _, e := range g.edges {
		if e.label.overlaps(frame.Rect) {
			lowest = max(lowest, e.label.Bottom())
		}
	}
	frame.Height = min(frame.Height, lowest+margin-frame.Y)
}

// captionPlace returns where a box's text goes. For a frame that is its top left corner, unless
// something is in the way.
func (g *graph) captionPlace(n *node) Rect {
	reserved := g.rectOf(n.top)
	corner := Rect{n.X + padding, n.Y + padding/2, reserved.Width, reserved.Height}
	inTheWay := func(other *node) bool { return other.Y > n.Y && other.overlaps(corner) }
	if n.Kind != picture.Frame || slices.ContainsFunc(g.nodes, inTheWay) {
		return reserved
	}
	for _, e := range g.edges {
		for i, to := range e.points[1:] {
			if swept(e.points[i], to).overlaps(corner) || e.label.overlaps(corner) {
				return reserved
			}
		}
	}
	return corner
}

func (g *graph) rectOf(index int) Rect {
	out := g.out.Nodes[index]
	return around(out.X, out.Y, out.Width, out.Height)
}

func around(x, y, width, height float64) Rect {
	return Rect{int(x) - int(width)/2, int(y) - int(height)/2, int(width), int(height)}
}
