package analyse

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A graph has a node for each leaf, and an edge for each step from one to
// another. It takes every guard to be able to hold, so a path that it lacks
// does not exist for any data.
type graph struct {
	nodes []*node
	// start is nil if the machine has no states.
	start *node
}

type node struct {
	// id is its index in graph.nodes.
	id   int
	leaf *model.State
	out  []edge
}

// in reports whether s is active at n.
func (n *node) in(s *model.State) bool { return n.leaf.In(s) }

func (n *node) isFinal() bool  { return n.leaf.Final }
func (n *node) String() string { return n.leaf.Text }

type edge struct {
	from, to *node
	event    *model.Event
	step     *model.Step
}

// enters reports whether s is entered on the way.
func (e *edge) enters(s *model.State) bool { return slices.Contains(e.step.Entered, s) }

func newGraph(m *model.Machine) *graph {
	g := &graph{}
	nodeOf := make([]*node, len(m.States)+1)
	for id, leaf := range m.Root.Leaves() {
		nodeOf[leaf.Index] = &node{id: id, leaf: leaf}
		g.nodes = append(g.nodes, nodeOf[leaf.Index])
	}
	g.start = nodeOf[m.Root.InitialLeaf().Index]
	for cell, step := range steps(m) {
		if step.To != nil {
			from := nodeOf[cell.State.Index]
			from.out = append(from.out, edge{from, nodeOf[step.To.Index], cell.Event, step})
		}
	}
	return g
}

// nodesIn returns the nodes at which s is active.
func (g *graph) nodesIn(s *model.State) []*node {
	var nodes []*node
	for _, leaf := range s.Leaves() {
		i, _ := slices.BinarySearchFunc(g.nodes, leaf.Index, func(n *node, index int) int { return n.leaf.Index - index })
		nodes = append(nodes, g.nodes[i])
	}
	return nodes
}

// A search goes breadth first, so the paths that it finds are the shortest. One
// can be run many times, and allocates only at first.
type search struct {
	// reached says, by id, which nodes the last run came to, and via by which
	// edge. That is nil for those that it started from.
	reached []bool
	via     []*edge
	queue   []*node
	path    []*edge
}

func (g *graph) newSearch() *search {
	return &search{reached: make([]bool, len(g.nodes)), via: make([]*edge, len(g.nodes))}
}

// run follows edges from starts, other than into the nodes at which avoid is
// active. It returns the first edge that is a goal, or nil. Avoid and goal may
// be nil.
func (s *search) run(starts []*node, avoid *model.State, goal func(*edge) bool) *edge {
	clear(s.reached)
	s.queue = append(s.queue[:0], starts...)
	for _, n := range starts {
		s.reached[n.id], s.via[n.id] = true, nil
	}
	for next := 0; next < len(s.queue); next++ {
		out := s.queue[next].out
		for i := range out {
			switch e := &out[i]; {
			case avoid != nil && e.to.in(avoid):
			case goal != nil && goal(e):
				return e
			case !s.reached[e.to.id]:
				s.reached[e.to.id], s.via[e.to.id] = true, e
				s.queue = append(s.queue, e.to)
			}
		}
	}
	return nil
}

// pathTo returns the path by which the last run came to an edge, with that edge
// at its end. It is valid until the next call.
func (s *search) pathTo(last *edge) []*edge {
	s.path = s.path[:0]
	for e := last; e != nil; e = s.via[e.from.id] {
		s.path = append(s.path, e)
	}
	slices.Reverse(s.path)
	return s.path
}

// canFinish says, by id, which nodes have a path to a final state.
func (g *graph) canFinish() []bool {
	sources, able := make([][]*node, len(g.nodes)), make([]bool, len(g.nodes))
	var queue []*node
	for _, n := range g.nodes {
		for _, e := range n.out {
			sources[e.to.id] = append(sources[e.to.id], n)
		}
		if n.isFinal() {
			able[n.id], queue = true, append(queue, n)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, from := range sources[queue[0].id] {
			if !able[from.id] {
				able[from.id], queue = true, append(queue, from)
			}
		}
	}
	return able
}
