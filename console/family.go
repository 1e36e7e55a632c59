package console

import (
	"slices"

	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

// turnTo returns the section of the store with some jobs, and a visit that makes links into it. Both
// are nil if the console does not show that store.
func (v *visit) turnTo(jobs storeimpl.Jobs) (*section, *visit) {
	for name, s := range v.sections {
		if jobs != nil && s.jobs() == jobs {
			other := *v
			other.machine = name
			return s, &other
		}
	}
	return nil, nil
}

// parent returns the link to an entry's parent, or nil. That is in the same namespace, so the user may read it.
func (s *section) parent(v *visit, entry storeimpl.Entry) *pages.Link {
	if entry.Parent == (store.Key{}) {
		return nil
	}
	link := &pages.Link{Text: entry.Parent.ID}
	if jobs := s.jobs(); jobs != nil {
		parents, _ := jobs.ParentOf(v.r.Context(), entry.Key) // without it, the parent is still named
		if _, there := v.turnTo(parents); there != nil {
			link.URL = there.linkTo("entry", entry.Parent)
		}
	}
	return link
}

// families returns an entry's children in each store that any of its states has some in.
func (s *section) families(v *visit, key store.Key) []*pages.Family {
	jobs := s.jobs()
	var stores []storeimpl.Jobs
	var families []*pages.Family
	for _, state := range s.def.AllStates() {
		if jobs == nil || jobs.ChildrenIn(state) == nil {
			continue
		}
		children := jobs.ChildrenIn(state)
		if !slices.Contains(stores, children) {
			stores, families = append(stores, children), append(families, v.family(children, key))
		}
		family := families[slices.Index(stores, children)]
		family.States = append(family.States, int(state))
	}
	return families
}

func (v *visit) family(children storeimpl.Jobs, parent store.Key) *pages.Family {
	s, there := v.turnTo(children)
	if s == nil {
		return &pages.Family{}
	}
	list := func(more ...string) string {
		return there.linkIn("list", scope{namespace: parent.Namespace}, append(more, "parent", quote(parent.ID))...)
	}
	family := &pages.Family{Machine: there.machine, URL: list()}
	counted := s.counts.get(v.r.Context(), family.URL, s.counter(storeimpl.Query{Namespace: parent.Namespace, Parent: parent}))
	if counted == nil || counted.err != nil {
		return family
	}
	family.Counted, family.Total = true, counted.result.total
	for _, state := range s.inspector.States() {
		n := counted.result.byState[uint16(state.Number)]
		if state.Leaf && n > 0 {
			family.Counts = append(family.Counts, pages.StateCount{State: state, Count: n, URL: list("state", state.Name)})
		}
		if state.Depth == 0 && !state.Final {
			family.Live += n
		}
	}
	return family
}
