package console

import (
	"net/http"
	"time"

	"github.com/fsmkit/fsmkit/console/internal/pages"
)

// How often an open page is fetched again. A list costs the store the most.
const (
	refreshPage = 3 * time.Second
	refreshList = 15 * time.Second
)

func (s *section) machinePage(v *visit) error {
	at, err := v.scope()
	if err != nil {
		return err
	}
	s.drawn() // so that it is drawn while the entries are counted
	counted := s.countIn(v, at)
	if counted != nil && counted.refused() {
		return counted.err
	}
	page := pages.Machine{
		Frame: v.frame, Name: v.machine, Scope: v.scopeForm(at), Diagram: s.diagram(),
		All: v.linkIn("list", at), Stuck: v.linkIn("list", at, "stuck", "24h"),
	}
	page.Title, page.Refresh = v.machine, refreshPage
	var counts tally
	page.Failed = counted != nil && counted.err != nil
	if counted != nil && !page.Failed {
		counts, page.Counted = counted.result, counted.ended
	}
	page.Total = counts.total
	for _, state := range s.inspector.States() {
		n := counts.byState[uint16(state.Number)]
		page.Diagram.Counts = append(page.Diagram.Counts, pages.StateCount{State: state, Count: n, URL: v.linkIn("list", at, "state", state.Name)})
		if state.Depth == 0 && !state.Final {
			page.Live += n
		}
	}
	pages.Write(v.w, http.StatusOK, page)
	return nil
}
