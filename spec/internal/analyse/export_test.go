package analyse

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// LostSteps compares m's whole graph with the partial one about two states. It returns how
// many steps the regions followed take in the whole, and those that the partial one lacks.
func LostSteps(m *model.Machine, a, b *model.State, remembers bool) (steps int, lost []string) {
	gs := newGraphs(m)
	x := &explorer{graph: &graph{partial: true}, followed: withRegionsOf(withRegionsOf(nil, a), b)}
	partial := gs.explore(x.followed, remembers)
	if gs.whole == nil || partial == nil {
		return 0, nil
	}
	seen := func(test func(*model.State) bool) (names []string) {
		for _, s := range m.States {
			if !x.hides(s) && test(s) {
				names = append(names, s.Text)
			}
		}
		return names
	}
	stepsOf := func(g *graph) (all []string) {
		for _, n := range g.nodes[:g.reachable] {
			for _, e := range n.out {
				if entered := seen(e.enters); len(entered) > 0 {
					all = append(all, fmt.Sprintf("from %q on %q into %q", seen(n.in), e.event.Text, entered))
				}
			}
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	want, got := stepsOf(gs.whole), stepsOf(partial)
	return len(want), slices.DeleteFunc(want, func(step string) bool { _, found := slices.BinarySearch(got, step); return found })
}
