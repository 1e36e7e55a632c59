package drawing

import (
	"strconv"

	"github.com/d2lang/dagro"

	"github.com/fsmkit/fsmkit/internal/picture"
)

// A graph is a picture as the library takes it. Every edge points down. No edge can end at
// a frame, so a frame has a node above all that it holds, for its title, and may have one below.
type graph struct {
	in    dagro.LayoutInput
	out   dagro.LayoutOutput
	nodes []*node
	edges []*edge
	of    map[*picture.Box]*node
}

// A node is a box, and its indexes in the library's lists.
type node struct {
	*Box
	index int
	// top and bottom are where edges end and start. A frame's bottom is -1 until it is needed.
	top, bottom int
	// above and below mean that an edge holds the box under, or over, another in its frame.
	above, below bool
}

// An edge is an arrow, from its upper end to its lower.
type edge struct {
	*picture.Arrow
	upper, lower *node
	index        int
	label        Rect
	points       []point
}

func newGraph(p *picture.Picture) *graph {
	g := &graph{of: map[*picture.Box]*node{}}
	g.in = dagro.LayoutInput{RankDir: "TB", RankSep: 16, EdgeSep: 10, NodeSep: 20, MarginX: 16, MarginY: 16}
	g.addInside(p.Root, -1)
	flow := p.Flow()
	for _, arrow := range p.Arrows {
		e := &edge{Arrow: arrow, upper: g.of[arrow.From], lower: g.of[arrow.To]}
		if flow.Upward(arrow) {
			e.upper, e.lower = e.lower, e.upper
		}
		frame := picture.CommonFrame(arrow.From, arrow.To)
		e.upper.below = e.upper.below || e.upper.Frame == frame
		e.lower.above = e.lower.above || e.lower.Frame == frame
		g.edges = append(g.edges, e)
	}
	for _, e := range g.edges {
		e.index = g.addEdge(g.bottomOf(e.upper), e.lower.top, 2)
		in := &g.in.Edges[e.index]
		if e.From.Kind == picture.Start {
			in.Weight = 8
		}
		if len(e.Label) > 0 {
			in.Width, in.Height = float64(textWidth(e.Label, noteSize)+2*labelPadding), float64(len(e.Label)*noteHeight+labelPadding)
		}
	}
	for _, n := range g.nodes {
		if n.Frame != p.Root && !n.above {
			g.addEdge(g.of[n.Frame].top, n.top, 3)
		}
	}
	return g
}

func (g *graph) addInside(frame *picture.Box, parent int) {
	for _, b := range frame.Inside {
		width, height := captionSize(b)
		n := &node{Box: &Box{Box: b, Radius: 10}}
		g.nodes, g.of[b] = append(g.nodes, n), n
		switch b.Kind {
		case picture.Frame:
			n.index = g.addNode(parent, 0, 0)
			n.top, n.bottom = g.addNode(n.index, width, height), -1
			g.addInside(b, n.index)
			continue
		case picture.Start:
			width, height = 8, 8
		case picture.Fork:
			width, height, n.Radius = 56, 5, 2
		case picture.History:
			width, height, n.Radius = width+2*padding, 28, 14
		default:
			width, height = max(width+2*padding, 56), max(height+14, 34)
			if b.Final {
				width, height = width+8, height+6
			}
		}
		n.index = g.addNode(parent, width, height)
		n.top, n.bottom = n.index, n.index
	}
}

func (g *graph) bottomOf(n *node) int {
	if n.bottom < 0 {
		n.bottom = g.addNode(n.index, 1, 1)
		for _, b := range n.Inside {
			if inner := g.of[b]; !inner.below {
				g.addEdge(g.bottomOf(inner), n.bottom, 1)
			}
		}
	}
	return n.bottom
}

func (g *graph) addNode(parent, width, height int) int {
	index := len(g.in.Nodes)
	g.in.Nodes = append(g.in.Nodes, dagro.LayoutNode{ID: strconv.Itoa(index), Parent: parent, Width: float64(width), Height: float64(height)})
	return index
}

// addEdge returns the index of a new edge. The heavier it is, the shorter it is kept.
func (g *graph) addEdge(from, to int, weight float64) int {
	index := len(g.in.Edges)
	g.in.Edges = append(g.in.Edges, dagro.LayoutEdge{V: from, W: to, Name: strconv.Itoa(index), HasName: true, Minlen: 1, Weight: weight, LabelPos: "c"})
	return index
}
