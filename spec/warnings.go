package spec

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// warn reports what is legal but probably not meant.
func (r *reader) warn() {
	if r.gaps {
		return
	}
	used := map[*model.Event]bool{}
	for _, row := range r.m.Rows {
		for _, event := range row.Events {
			used[event] = true
		}
	}
	for _, event := range r.m.Events {
		if !used[event] && !slices.Contains(event.Allow, source.UnusedEvent) {
			r.Warnf(event.Pos, source.UnusedEvent, "event %q has no row", event.Text)
		}
	}

	leaves, start := r.m.Root.Leaves(), r.m.Root.InitialLeaf()
	reached, _ := search([]*model.State{start}, never, never)
	finishes := canFinish(leaves)
	for _, leaf := range leaves {
		if _, ok := reached[leaf]; !ok {
			r.warnState(leaf, source.UnreachableState, "cannot be reached from the initial state")
		}
		switch {
		case leaf.Final || len(leaves) == 1:
		case !slices.ContainsFunc(edgesFrom(leaf), func(e edge) bool { return e.step.To != leaf }):
			r.warnState(leaf, source.DeadEnd, "has no way out and is not final")
		case len(finishes) > 0 && !finishes[leaf]:
			r.warnState(leaf, source.CannotFinish, "has no path to a final state")
		}
	}
}

func (r *reader) warnState(s *model.State, rule source.Rule, fault string) {
	if !s.Allows(rule) {
		r.Warnf(s.Pos, rule, "state %q %s", s.Text, fault)
	}
}
