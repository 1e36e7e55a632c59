package memory

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/memory/ordered"
)

// A scope is the whole store or one namespace.
type scope struct {
	// states holds each slot's seq under each of its active leaves. State zero, which
	// no machine is in, holds the finishSeq of those that may be evicted.
	states ordered.Set
	// matches holds the same for the slots that meet each match.
	matches map[fsmimpl.Match]*ordered.Set
	size    int
}

type namespace struct {
	scope
	slots map[string]*slot
}

// An index's numbers have a state above seqBits, and a slot's number below.
const (
	seqBits = 48
	maxSeq  = 1<<seqBits - 1
)

func indexKey(state uint16, seq int64) uint64 { return uint64(state)<<seqBits | uint64(seq) }

func (c *scope) add(key uint64, matches []fsmimpl.Match) {
	c.states.Add(key)
	for _, match := range matches {
		if c.matches == nil {
			c.matches = map[fsmimpl.Match]*ordered.Set{}
		}
		if c.matches[match] == nil {
			c.matches[match] = new(ordered.Set)
		}
		c.matches[match].Add(key)
	}
}

func (c *scope) remove(key uint64, matches []fsmimpl.Match) {
	c.states.Remove(key)
	for _, match := range matches {
		c.matches[match].Remove(key)
		if c.matches[match].Empty() {
			delete(c.matches, match)
		}
	}
}

// scopeOf returns an empty scope for a namespace that has no entries.
func (b *Backend) scopeOf(wanted backend.Scope) *scope {
	if wanted.All {
		return &b.all
	}
	if space := b.namespaces[wanted.Namespace]; space != nil {
		return &space.scope
	}
	return new(scope)
}

// index adds a slot to the indexes of its scopes, or removes it.
func (b *Backend) index(s *slot, matches []fsmimpl.Match, change func(*scope, uint64, []fsmimpl.Match)) {
	for _, visit := range s.Visits {
		if b.def.IsLeaf(visit.State) {
			change(&b.all, indexKey(visit.State, s.Seq), matches)
			change(&s.namespace.scope, indexKey(visit.State, s.Seq), matches)
		}
	}
}

func (b *Backend) insert(entry *backend.Entry) *slot {
	space := b.namespaces[entry.Key.Namespace]
	if space == nil {
		space = &namespace{slots: map[string]*slot{}}
		b.namespaces[entry.Key.Namespace] = space
	}
	s := &slot{Entry: *entry, namespace: space}
	if b.history {
		s.journal = new(journal)
	}
	space.slots[s.Key.ID], b.numbered[s.Seq] = s, s
	space.size++
	b.all.size++
	b.index(s, b.def.Matches(s.Machine), (*scope).add)
	b.schedule(s)
	return s
}

func (b *Backend) update(s *slot, entry *backend.Entry) {
	sameState := func(a, b backend.Visit) bool { return a.State == b.State }
	before, after := b.def.Matches(s.Machine), b.def.Matches(entry.Machine)
	reindex := !slices.EqualFunc(s.Visits, entry.Visits, sameState) || !slices.Equal(before, after)
	if reindex {
		b.index(s, before, (*scope).remove)
	}
	if s.Finished != backend.Never || entry.Finished != backend.Never {
		b.unschedule(s)
	}
	s.Entry = *entry
	if reindex {
		b.index(s, after, (*scope).add)
	}
	b.schedule(s)
}

func (b *Backend) remove(s *slot) {
	b.unschedule(s)
	b.index(s, b.def.Matches(s.Machine), (*scope).remove)
	delete(b.numbered, s.Seq)
	delete(s.namespace.slots, s.Key.ID)
	b.all.size--
	s.namespace.size--
	if s.namespace.size == 0 {
		delete(b.namespaces, s.Key.Namespace)
	}
}

// schedule files a slot under what will happen to it next.
func (b *Backend) schedule(s *slot) {
	if s.Finished == backend.Never {
		b.deadlines.Set(ordered.Item{Key: int64(s.NextDeadline()), Number: s.Seq}, &s.place)
		return
	}
	b.expiries.Set(ordered.Item{Key: int64(s.Expires()), Number: s.Seq}, &s.place)
	if s.NoEvict {
		return
	}
	b.seq++
	s.finishSeq = b.seq
	b.numbered[s.finishSeq] = s
	b.all.states.Add(uint64(s.finishSeq))
	s.namespace.states.Add(uint64(s.finishSeq))
}

// unschedule undoes schedule.
func (b *Backend) unschedule(s *slot) {
	if s.Finished == backend.Never {
		b.deadlines.Remove(&s.place)
		return
	}
	b.expiries.Remove(&s.place)
	if s.finishSeq == 0 {
		return
	}
	b.all.states.Remove(uint64(s.finishSeq))
	s.namespace.states.Remove(uint64(s.finishSeq))
	delete(b.numbered, s.finishSeq)
	s.finishSeq = 0
}

// Scan implements [backend.Backend]. Other operations wait for it, so that it sees each entry once.
func (b *Backend) Scan(_ context.Context, plan *backend.Plan, yield func(*backend.Entry) bool) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	size := plan.Page.Limit + 1
	for page := plan.Page; ; size *= 2 {
		// The first slots of each leaf hold the first of them all.
		var found []*slot
		for _, leaf := range plan.Within {
			enough := len(found) + size
			for s := range b.inLeaf(plan, page, leaf) {
				found = append(found, s)
				if len(found) == enough {
					break
				}
			}
		}
		slices.SortFunc(found, func(a, b *slot) int { return cmp.Compare(a.Seq, b.Seq) })
		found = slices.Compact(found)
		if page.Newest {
			slices.Reverse(found)
		}
		for _, s := range found[:min(size, len(found))] {
			if !yield(&s.Entry) {
				return nil
			}
			page.Pass(s.Seq)
		}
		if len(found) < size {
			return nil
		}
	}
}

// inLeaf yields, in a page's order, the slots of a plan's scope and first match that are in one leaf.
func (b *Backend) inLeaf(plan *backend.Plan, page backend.Page, leaf uint16) iter.Seq[*slot] {
	return func(yield func(*slot) bool) {
		within := b.scopeOf(plan.Scope)
		index := &within.states
		if len(plan.Where) > 0 {
			index = within.matches[plan.Where[0]]
		}
		low, high := page.Low, min(page.High, maxSeq)
		if index == nil || low > high {
			return
		}
		walk := index.Ascend
		if page.Newest {
			walk = index.Descend
		}
		for key := range walk(indexKey(leaf, low), indexKey(leaf, high)) {
			if !yield(b.numbered[int64(key&maxSeq)]) {
				return
			}
		}
	}
}

// Count implements [backend.Backend].
func (b *Backend) Count(context.Context, *backend.Plan, func([]uint16, int)) (bool, error) {
	return false, nil
}
