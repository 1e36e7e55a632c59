package store

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// List implements [Store].
func (s *Memory[M, S, E]) List(ctx context.Context, query Query[S]) (page Page[M, S], err error) {
	plan, err := s.engine.Plan(engine.Query[S](query))
	if err != nil {
		return page, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.hooks.Usable(ctx); err != nil {
		return page, err
	}
	// A page and one more from each state hold the page and one more of them all.
	var found []*slot[M, S]
	now := engine.Now()
	for _, state := range plan.Within {
		enough := len(found) + plan.Page.Limit + 1
		for e := range s.selected(plan, state, now) {
			if found = append(found, e); len(found) == enough {
				break
			}
		}
	}
	slices.SortFunc(found, func(a, b *slot[M, S]) int { return cmp.Compare(a.seq, b.seq) })
	if found = slices.Compact(found); query.Newest {
		slices.Reverse(found)
	}
	found, page.Next = request.Cut(&plan.Page, found, func(e *slot[M, S]) int64 { return int64(e.seq) })
	page.Entries = slices.Grow(page.Entries, len(found))
	for _, e := range found {
		page.Entries = append(page.Entries, e.entry())
	}
	return page, nil
}

// Count implements [Store]. Other operations wait for it.
func (s *Memory[M, S, E]) Count(ctx context.Context, query Query[S]) (map[S]int, error) {
	query.Cursor, query.Limit = "", 0
	plan, err := s.engine.Plan(engine.Query[S](query))
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.hooks.Usable(ctx); err != nil {
		return nil, err
	}
	counts, now := map[S]int{}, engine.Now()
	for i, state := range plan.Within {
		for e := range s.selected(plan, state, now) {
			// A machine is counted under the first of its leaves that is selected.
			leaves := s.engine.Def.Active(e.Machine)
			if len(leaves) == 1 || !slices.ContainsFunc(leaves, func(leaf S) bool { return slices.Contains(plan.Within[:i], leaf) }) {
				s.engine.Tally(counts, leaves, 1)
			}
		}
	}
	return counts, nil
}

// selected yields, in the plan's order, the slots that it selects among those in one leaf.
func (s *Memory[M, S, E]) selected(plan *engine.Plan[S], leaf S, now engine.Micros) iter.Seq[*slot[M, S]] {
	return func(yield func(*slot[M, S]) bool) {
		within := &s.all
		if space := s.namespaces[plan.Namespace]; !plan.AllNamespaces {
			if space == nil {
				return
			}
			within = &space.scope
		}
		index := &within.states
		if len(plan.Where) > 0 {
			index = within.matches[plan.Where[0]]
		}
		low, high := plan.Page.Low, min(plan.Page.High, maxSeq)
		if index == nil || low > high {
			return
		}
		walk := index.Ascend
		if plan.Newest {
			walk = index.Descend
		}
		for key := range walk(indexKey(leaf, uint64(low)), indexKey(leaf, uint64(high))) {
			e := s.numbered[key&maxSeq]
			if e.expires() > now && e.Updated < plan.Before && (len(plan.Where) < 2 || s.engine.Selects(plan, e.Machine)) && !yield(e) {
				return
			}
		}
	}
}
