package resolve

import (
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// The limits on what a spec expands to, which docs/limits.md states.
const (
	maxPairs       = 16_000_000 // states times events
	maxRoutes      = 1_000_000  // rows, once for each leaf and event
	maxChecks      = 10_000_000 // invariants, once for each group of fields that a row sets
	maxViewMethods = 50_000     // each state's fields and events
)

// tableFits counts the routes before any is built.
func (r *resolver) tableFits(leaves []*model.State, report *source.Report) bool {
	if states, events := len(r.m.States), len(r.m.Events); states*events > maxPairs {
		report.Errorf(r.m.Pos, source.Limit, "%d states and %d events make more than %d pairs", states, events, maxPairs)
		return false
	}
	routes := 0
	for _, leaf := range leaves {
		for i := range r.order.Covering(uint16(leaf.Index)) {
			row := r.m.Rows[i]
			routes += max(len(row.Events), 1)
			if routes > maxRoutes {
				report.Errorf(row.Pos, source.Limit, "the rows expand to more than %d, counting each once for every state and event that it covers", maxRoutes)
				return false
			}
		}
	}
	return true
}

func viewsFit(m *model.Machine, report *source.Report) bool {
	if !m.Views {
		return true
	}
	methods := 0
	for _, s := range m.States {
		methods += len(s.ActiveFields()) + len(s.InitialLeaf().Cells)
		if methods > maxViewMethods {
			report.Errorf(s.Pos, source.Limit, "the views would have more than %d methods, one for each field and event of each state; turn views off", maxViewMethods)
			return false
		}
	}
	return true
}
