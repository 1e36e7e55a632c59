package analyse

import (
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A graph has a node for each set of states that can be active together, and an edge
// for each step from one to another. It takes every Go condition to be able to go
// either way, so a path that it lacks does not exist for any data.
//
// A partial graph leaves out the inside of some regions, or what the histories have
// recorded. It takes those to be anything, and so still has every path.
type graph struct {
	// nodes starts with that of a new machine, and the first reachable of them are
	// those that it can come to. The rest are there so that every leaf is in one.
	nodes     []*node
	reachable int
	// withLeaf has the nodes of each leaf: the reachable ones if there are any.
	withLeaf map[*model.State][]*node
	partial  bool
	// resumed has the histories that a reachable step enters, and whether any does so with a record.
	resumed map[*model.State]bool

	// finishing and resting are worked out when first asked for.
	finishing, resting []bool
	search             *search
}

type node struct {
	// id is its index in graph.nodes.
	id int
	// leaves is in file order. A region that is left out stands for the leaves inside it.
	leaves []*model.State
	// records has what each of the machine's Histories would enter, or nil for its default.
	records [][]*model.State
	out     []edge
	// restless reports that an automatic row is sure to be taken, so no event comes here.
	restless bool
}

// in reports whether s is active at n.
func (n *node) in(s *model.State) bool {
	i, _ := slices.BinarySearchFunc(n.leaves, s, model.FileOrder)
	return i < len(n.leaves) && n.leaves[i].In(s)
}

func (n *node) isFinal() bool { return n.leaves[0].Finishes() }

// String names a leaf, or several in brackets.
func (n *node) String() string {
	var names []string
	for _, leaf := range n.leaves {
		if leaf.IsLeaf() {
			names = append(names, leaf.Text)
		}
	}
	switch len(names) {
	case 0:
		return n.leaves[0].Anchor().Text
	case 1:
		return names[0]
	default:
		return "[" + strings.Join(names, ", ") + "]"
	}
}

type edge struct {
	from, to *node
	event    *model.Event
	// routes are those taken that leave a state.
	routes []*model.Route
}

// enters reports whether s is entered on the way.
func (e *edge) enters(s *model.State) bool {
	return e.to.in(s) && slices.ContainsFunc(e.routes, func(route *model.Route) bool { return s.Inside(route.Within) })
}

// inDoubt reports whether an error has cost one of its rows a key, which may have been the guard.
func (e *edge) inDoubt() bool {
	return slices.ContainsFunc(e.routes, func(route *model.Route) bool { return route.Row.Incomplete })
}

// nodesIn returns the nodes at which s is active, some perhaps twice.
func (g *graph) nodesIn(s *model.State) []*node {
	var nodes []*node
	for inner := range s.Subtree() {
		nodes = append(nodes, g.withLeaf[inner]...)
	}
	return nodes
}

// canFinish reports whether n has a path to a final state.
func (g *graph) canFinish(n *node) bool {
	if g.finishing == nil {
		g.finishing = g.leadingTo((*node).isFinal)
	}
	return g.finishing[n.id]
}

// canRest reports whether the automatic rows that follow n can come to an end.
func (g *graph) canRest(n *node) bool {
	if g.resting == nil {
		g.resting = g.leadingTo(func(n *node) bool { return !n.restless })
	}
	return g.resting[n.id]
}

// leadingTo says, by id, which nodes have a path to a goal.
func (g *graph) leadingTo(goal func(*node) bool) []bool {
	sources, able := make([][]*node, len(g.nodes)), make([]bool, len(g.nodes))
	var queue []*node
	for _, n := range g.nodes {
		for _, e := range n.out {
			sources[e.to.id] = append(sources[e.to.id], n)
		}
		if goal(n) {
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

// A search is the memory of shortestPath, which may be called many times.
type search struct {
	// reached says, by id, which nodes the last run came to, and via by which
	// edge. That is nil for those that it started from.
	reached []bool
	via     []*edge
	queue   []*node
	path    []*edge
}

// shortestPath follows edges from starts, other than into the nodes at which avoid is
// active, up to one that is a goal. It returns nil if there is none. Avoid may be nil.
// The path is valid until the next call.
func (g *graph) shortestPath(starts []*node, avoid *model.State, goal func(*edge) bool) []*edge {
	if g.search == nil {
		g.search = &search{reached: make([]bool, len(g.nodes)), via: make([]*edge, len(g.nodes))}
	}
	s := g.search
	clear(s.reached)
	s.queue = append(s.queue[:0], starts...)
	for _, n := range starts {
		s.reached[n.id], s.via[n.id] = true, nil
	}
	for next := 0; next < len(s.queue); next++ {
		out := s.queue[next].out
		for i := range out {
			switch e := &out[i]; {
			case avoid != nil && e.to.in(avoid), e.inDoubt():
			case goal(e):
				return s.pathTo(e)
			case !s.reached[e.to.id]:
				s.reached[e.to.id], s.via[e.to.id] = true, e
				s.queue = append(s.queue, e.to)
			}
		}
	}
	return nil
}

func (s *search) pathTo(last *edge) []*edge {
	s.path = s.path[:0]
	for e := last; e != nil; e = s.via[e.from.id] {
		s.path = append(s.path, e)
	}
	slices.Reverse(s.path)
	return s.path
}
