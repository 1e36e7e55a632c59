package analyse

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// An explorer builds one graph.
type explorer struct {
	*graph
	of *graphs
	// followed has the regions whose insides are in the graph, and is nil for all of them.
	followed []*model.State
	// remembers is whether nodes have the histories' records.
	remembers bool
	// cells has those of each state that has been one of a node's leaves.
	cells map[*model.State][]*model.Cell
	// uncertain has the events on which a region that is left out can take part in
	// deciding what the others do.
	uncertain map[*model.Event]bool

	byKey map[string]*node
	key   []byte
	// work is how much more may be done, and is negative once a bound has been passed.
	// spare is what was left of it if that was the bound on nodes.
	work, spare int
}

// explore returns the graph that follows some regions, or nil if it is past the bounds.
func (gs *graphs) explore(followed []*model.State, remembers bool) *graph {
	x := &explorer{
		graph: &graph{withLeaf: map[*model.State][]*node{}, resumed: map[*model.State]bool{}, partial: followed != nil},
		of:    gs, followed: followed, remembers: remembers,
		cells: map[*model.State][]*model.Cell{}, byKey: map[string]*node{}, work: math.MaxInt,
	}
	if gs.m.HasRegions() || len(gs.m.Histories) > 0 {
		x.work = min(maxWork, gs.work)
	}
	defer func(granted int) { gs.work -= granted - max(x.work, x.spare) }(x.work)
	x.work -= len(gs.m.States)
	if x.work < 0 || len(gs.m.States) == 0 {
		return nil
	}
	x.findUncertain()
	x.exploreFrom()
	x.reachable = len(x.nodes)
	for _, leaf := range gs.m.Root.Leaves() {
		if x.work >= 0 && x.withLeaf[leaf] == nil && !x.hides(leaf) {
			x.exploreFrom(leaf)
		}
	}
	if x.work < 0 {
		return nil
	}
	return x.graph
}

// exploreFrom adds the node that a new machine would be at if it were led to the
// target, and all that follow from there.
func (x *explorer) exploreFrom(target ...*model.State) {
	first := len(x.nodes)
	x.node(x.leavesAmong(model.Enter(x.of.m.Root, target...).WithoutRecords()), make([][]*model.State, len(x.of.m.Histories)))
	for id := first; id < len(x.nodes) && x.work >= 0; id++ {
		n := x.nodes[id]
		for _, leaf := range n.leaves {
			if known := x.withLeaf[leaf]; first == 0 || known == nil || known[0].id >= x.reachable {
				x.withLeaf[leaf] = append(known, n)
			}
		}
		x.addEdges(n)
	}
}

// leavesOut reports whether s is a region whose inside is not in the graph.
func (x *explorer) leavesOut(s *model.State) bool {
	return x.partial && s.IsRegion() && !s.IsLeaf() && !slices.Contains(x.followed, s)
}

// hides reports whether s is inside a region that is left out.
func (x *explorer) hides(s *model.State) bool {
	return x.partial && !s.IsRoot() && x.leavesOut(s.Parent.Region())
}

func (x *explorer) leavesAmong(states []*model.State) []*model.State {
	x.work -= len(states)
	var leaves []*model.State
	for _, s := range states {
		if (s.IsLeaf() || x.leavesOut(s)) && !x.hides(s) {
			leaves = append(leaves, s)
		}
	}
	return leaves
}

// node returns the one node with those leaves and records. It may change both lists.
func (x *explorer) node(leaves []*model.State, records [][]*model.State) *node {
	slices.SortFunc(leaves, model.FileOrder)
	n := node{id: len(x.nodes), leaves: leaves, records: records}
	for i, history := range x.of.m.Histories {
		// A record that will be replaced before it is used would only multiply the nodes.
		if n.isFinal() || n.in(history.Parent) && !x.of.resumedInside[history.Parent] {
			records[i] = nil
		}
	}
	x.key = x.key[:0]
	for i := range len(records) + 1 {
		states := leaves
		if i > 0 {
			states = records[i-1]
		}
		for _, s := range states {
			x.key = binary.AppendUvarint(x.key, uint64(s.Index))
		}
		x.key = append(x.key, 0)
	}
	x.work -= len(x.key)
	if x.byKey[string(x.key)] == nil {
		x.nodes = append(x.nodes, new(n))
		x.byKey[string(x.key)] = x.nodes[n.id]
		if len(x.nodes) > maxNodes+len(x.of.m.States) {
			x.spare, x.work = max(x.work, x.spare), -1
		}
	}
	return x.byKey[string(x.key)]
}

// addEdge takes routes together. It adds an edge for each way in which the histories can decide.
func (x *explorer) addEdge(from *node, event *model.Event, routes []*model.Route) {
	isLeft := func(s *model.State) bool {
		return slices.ContainsFunc(routes, func(route *model.Route) bool { return s.Inside(route.Within) })
	}
	records := slices.Clone(from.records)
	for i, history := range x.of.m.Histories {
		if x.remembers && isLeft(history.Parent) && from.in(history.Parent) {
			records[i] = slices.DeleteFunc(slices.Clone(from.leaves), func(leaf *model.State) bool { return !leaf.Inside(history.Parent) })
			if history.History == model.Shallow {
				records[i] = slices.DeleteFunc(slices.Clone(history.Parent.Children), func(s *model.State) bool { return x.hides(s) || !from.in(s) })
			}
		}
	}
	ways := [][]*model.State{slices.DeleteFunc(slices.Clone(from.leaves), isLeft)}
	for _, route := range routes {
		ways = x.product(ways, x.enter(route.Entry, records))
	}
	for _, leaves := range ways {
		from.out = append(from.out, edge{from, x.node(leaves, slices.Clone(records)), event, routes})
	}
}

// enter returns each list of leaves that an entry can end in.
func (x *explorer) enter(entry model.Entry, records [][]*model.State) [][]*model.State {
	ways := [][]*model.State{x.leavesAmong(entry.Entered)}
	for _, history := range entry.Resumed {
		if x.hides(history) || x.work < 0 {
			continue
		}
		record := records[slices.Index(x.of.m.Histories, history)]
		if x.reachable == 0 { // It is set once all the reachable nodes are known.
			x.resumed[history] = x.resumed[history] || len(record) > 0
		}
		var resumed [][]*model.State
		switch {
		case len(record) > 0:
			resumed = x.enter(model.Enter(history.Parent, record...), records)
		case x.remembers:
			resumed = x.enter(history.Default(), records)
		default:
			resumed = x.anyInside(history.Parent)
		}
		ways = x.product(ways, resumed)
	}
	return ways
}

// anyInside returns every list of leaves that the tree of states allows in s.
func (x *explorer) anyInside(s *model.State) (ways [][]*model.State) {
	switch {
	case s.IsLeaf() || x.leavesOut(s):
		return [][]*model.State{{s}}
	case s.Parallel:
		ways = [][]*model.State{nil}
	}
	for _, child := range s.Children {
		if s.Parallel {
			ways = x.product(ways, x.anyInside(child))
		} else {
			ways = append(ways, x.anyInside(child)...)
		}
	}
	return ways
}

// product joins each list of one set with each of the other, while the work lasts.
func (x *explorer) product(some, others [][]*model.State) (joined [][]*model.State) {
	for _, a := range some {
		for _, b := range others {
			x.work -= 1 + len(b)
			if x.work < 0 {
				return nil
			}
			joined = append(joined, slices.Concat(a, b))
		}
	}
	return joined
}
