package analyse

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// The bounds on the graphs of a machine with regions or a history. docs/limits.md states them.
const (
	// maxNodes bounds a graph, beyond one node for each state.
	maxNodes = 10_000
	// A partial graph also follows the regions that conditions name, while that leaves
	// it with few sets of states. Every region has a graph for its warnings, so those
	// are smaller than a claim's.
	forWarning, forClaim = 50, 2_000
	// maxWork bounds the states and rows looked at for one graph, and maxTotalWork
	// for all of a machine's.
	maxWork, maxTotalWork = 4_000_000, 20_000_000
)

// graphs hands out the best graph that the bounds allow for each question.
type graphs struct {
	m *model.Machine
	// whole is nil if it is past the bounds.
	whole   *graph
	partial map[string]*graph
	// work is what is left of maxTotalWork.
	work int
	// asksAbout has, for each region and the root, the regions that the conditions of its rows name.
	asksAbout map[*model.State][]*model.State
	// resumedInside has the parents that a row can enter a history of without leaving them.
	resumedInside map[*model.State]bool
}

func newGraphs(m *model.Machine) *graphs {
	gs := &graphs{
		m: m, partial: map[string]*graph{}, work: maxTotalWork,
		asksAbout: map[*model.State][]*model.State{}, resumedInside: map[*model.State]bool{},
	}
	for _, route := range routes(m) {
		from := route.Source.Region()
		for _, guard := range route.Row.Guards {
			if guard.State != nil && !slices.Contains(gs.asksAbout[from], guard.State.Region()) {
				gs.asksAbout[from] = append(gs.asksAbout[from], guard.State.Region())
			}
		}
		if len(route.Resumed) > 0 && route.Resumed[0].Parent == route.Within {
			gs.resumedInside[route.Within] = true
		}
	}
	gs.whole = gs.explore(nil, true)
	return gs
}

// about returns a graph that tells whether the states are active, or nil if even the
// smallest is past the bounds. size is forWarning or forClaim.
func (gs *graphs) about(size int, states ...*model.State) *graph {
	if gs.whole != nil {
		return gs.whole
	}
	var regions []*model.State
	for _, s := range states {
		regions = withRegionsOf(regions, s)
	}
	key := []int{size}
	for _, region := range regions {
		key = append(key, region.Index)
	}
	g, known := gs.partial[fmt.Sprint(key)]
	if !known {
		g = gs.explore(gs.withThoseAsked(regions, size), true)
		if g == nil {
			g = gs.explore(regions, false)
		}
		gs.partial[fmt.Sprint(key)] = g
	}
	return g
}

// withRegionsOf adds the regions that contain s, and the root.
func withRegionsOf(regions []*model.State, s *model.State) []*model.State {
	regions = slices.Clip(regions)
	for at := range s.Lineage() {
		if at == at.Region() && !slices.Contains(regions, at) {
			regions = append(regions, at)
		}
	}
	return regions
}

// withThoseAsked adds the regions that the rows of these depend on, nearest first.
func (gs *graphs) withThoseAsked(regions []*model.State, size int) []*model.State {
	for i := 0; i < len(regions); i++ {
		for _, asked := range gs.asksAbout[regions[i]] {
			if more := withRegionsOf(regions, asked); len(more) > len(regions) && combinations(gs.m.Root, more) <= float64(size) {
				regions = more
			}
		}
	}
	return regions
}

// combinations counts the sets of states that can be active in s, if only some regions are followed.
func combinations(s *model.State, regions []*model.State) float64 {
	if s.IsLeaf() || s.IsRegion() && !slices.Contains(regions, s) {
		return 1
	}
	sum, product := 0.0, 1.0
	for _, child := range s.Children {
		n := combinations(child, regions)
		sum, product = sum+n, product*n
	}
	if s.Parallel {
		return product
	}
	return sum
}
