package analyse

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// unusedHistories warns of a history that never brings anything back. Such a machine
// starts afresh where it was meant to resume, and nothing else would say so.
func unusedHistories(p *pass) {
	targets := map[*model.State]bool{}
	for _, row := range p.m.Rows {
		for _, to := range row.Targets() {
			targets[to] = true
		}
	}
	for _, s := range slices.Concat(p.m.RootAndStates(), p.m.Histories) {
		targets[s.Initial] = true
	}
	var resumed map[*model.State]bool
	if p.graphs.whole != nil {
		resumed = p.graphs.whole.resumed
	}
	hasFields := func(s *model.State) bool { return len(s.Fields) > 0 }
	for _, h := range p.m.Histories {
		switch withRecord, entered := resumed[h]; {
		case h.Allows(source.UnusedHistory):
		case !targets[h]:
			p.Warnf(h.Pos, source.UnusedHistory, "no row leads to history state %q; write to: %s in the row that resumes, since one to %q starts afresh", h.Text, h.Text, h.Parent.Text)
		case entered && !withRecord:
			p.Warnf(h.Pos, source.UnusedHistory, "history state %q never has a bookmark, since %q has not been left when it is entered; put it inside the state that is left, and keep the state that waits outside that", h.Text, h.Parent.Text)
		case h.History == model.Shallow && h.Parent.Parallel && !slices.ContainsFunc(h.Parent.Children, hasFields):
			p.Warnf(h.Pos, source.UnusedHistory, "history state %q is shallow, so it remembers the regions of %q and not the states inside them; write history: deep", h.Text, h.Parent.Text)
		}
	}
}
