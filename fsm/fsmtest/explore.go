package fsmtest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/claims"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
)

// wordsPerMove is the size of data at which a move counts twice.
const wordsPerMove = 64

// A node is a machine, and the way that it was first reached.
type node struct {
	watched
	// Firing events at parent, and doing so repeats times, leads to this machine.
	// parent is nil for a new machine, which is made from start.
	parent  *node
	events  []*input
	repeats int
	start   *input
	// depth counts the events since start, and size the words in the data.
	depth, size int
}

func (n *node) child(w watched, events []*input, repeats int) *node {
	return &node{watched: w, parent: n, events: events, repeats: repeats, start: n.start, depth: n.depth + repeats*len(events)}
}

// failure returns v with its sequence: the events that lead to n, and then more.
func (n *node) failure(v *violation, more ...*input) *failure {
	parts := [][]*input{more}
	for at := n; at != nil; at = at.parent {
		parts = append(parts, slices.Repeat(at.events, at.repeats))
	}
	slices.Reverse(parts)
	return &failure{violation: v, start: n.start, events: slices.Concat(parts...)}
}

// A search is one pass.
type search struct {
	*run
	// narrow is nil for a search that goes on from every machine.
	narrow *narrowing
	seen   map[identity]bool
	queue  []*node
	// limit is the run's work at which the search stops.
	limit int
	moves int
	// depth is the length up to which every sequence has been tried.
	depth int
}

// An identity tells machines apart by their state, a hash of their data and what the claims
// remember. It leaves out the version, which no expression can read.
type identity struct {
	state uint16
	data  uint64
	past  claims.Past
}

func (r *run) newSearch(narrow *narrowing, budget int) *search {
	return &search{run: r, narrow: narrow, limit: r.work + budget, seen: map[identity]bool{}}
}

// exploreAll runs the phases that use only edge values. The narrow search and the
// loops are needed only if the breadth-first search stops at its bound.
func (r *run) exploreAll() *failure {
	var roots []*node
	for _, start := range r.starts {
		w, ok, v := r.begin(start)
		if v != nil {
			return &failure{violation: v, start: start, shortest: true}
		}
		if ok {
			roots = append(roots, &node{watched: w, start: start})
		}
	}
	broad := r.newSearch(nil, r.bound)
	if f := broad.from(roots); f != nil {
		f.shortest = true
		return f
	}
	r.logf("%s", broad.summary(len(roots)))
	if len(broad.queue) == 0 {
		return nil
	}
	if f := r.newSearch(newNarrowing(false), r.bound).from(roots); f != nil {
		return r.shrink(f)
	}
	if r.regions {
		if f := r.searchByLeaf(roots); f != nil {
			return r.shrink(f)
		}
	}
	// What follows a loop is not shrunk: it needs its repeats, and is slow to replay.
	nearLimits, f := r.runLoops()
	if f != nil {
		return f
	}
	return r.newSearch(newNarrowing(false), r.bound/2).from(nearLimits)
}

// searchByLeaf searches from one root at a time, since what one has seen would stop the
// next halfway. None may use more than an eighth of the bound.
func (r *run) searchByLeaf(roots []*node) (f *failure) {
	for i, limit := 0, r.work+r.bound; f == nil && i < len(roots) && r.work < limit; i++ {
		f = r.newSearch(newNarrowing(true), r.bound/8).from(roots[i : i+1])
	}
	return f
}

func (s *search) summary(starts int) string {
	verdict := "was exhaustive over its values"
	if len(s.queue) > 0 {
		verdict = fmt.Sprintf("stopped at its bound, having tried every sequence up to length %d", s.depth)
	}
	text := fmt.Sprintf("the exploration %s (starts: %d, machines: %d, moves: %d)", verdict, starts, len(s.seen), s.moves)
	if len(s.sampled) > 0 {
		text += "; it sampled the combinations of " + strings.Join(s.sampled, " and of ")
	}
	return text
}

// from searches until it finds a failure, or runs out of machines or of budget.
func (s *search) from(roots []*node) *failure {
	for _, root := range roots {
		var isNew bool
		// Machines that loops have led to differ only in a counter, and all matter.
		root.size, isNew = s.visit(root.machine)
		if isNew && (root.depth > 0 || s.follows(root.machine, nil)) {
			s.queue = append(s.queue, root)
		}
	}
	for len(s.queue) > 0 {
		n, rest := s.next()
		s.depth = n.depth
		if s.work >= s.limit {
			break
		}
		s.queue = rest
		for _, e := range s.events {
			for _, edge := range e.inputs(n.machine) {
				if v := s.try(n, edge); v != nil {
					return n.failure(v, edge)
				}
			}
		}
	}
	return nil
}

// next returns the machine to go on from, and the rest of the queue. That is the oldest,
// except by leaf: the newest leads on to where all the regions have finished, which breadth
// first would come after every way to be half done.
func (s *search) next() (n *node, rest []*node) {
	if last := len(s.queue) - 1; s.narrow != nil && s.narrow.byLeaf {
		return s.queue[last], s.queue[:last]
	}
	return s.queue[0], s.queue[1:]
}

// visit records m, and returns the size of its data.
func (s *search) visit(m machine) (size int, isNew bool) {
	hash, size := deep.Hash(m.data)
	id := identity{m.state, hash, m.past}
	isNew = !s.seen[id]
	s.seen[id] = true
	return size, isNew
}

// follows reports whether to go on from m, which some rows have led to.
func (s *search) follows(m machine, rows []rowKey) bool {
	return s.narrow == nil || s.narrow.keeps(m, rows)
}

// try fires e at n's machine, and queues the result if it is to be followed.
func (s *search) try(n *node, e *input) *violation {
	s.moves++
	s.work += 1 + (n.size+e.size)/wordsPerMove
	made, ok, v := s.fireAndCheck(n.watched, e)
	if !ok || v != nil || made.ignored {
		return v
	}
	size, isNew := s.visit(made.after)
	if !isNew || !s.follows(made.after, made.rows) {
		return nil
	}
	s.work += 1 + size/wordsPerMove
	next := n.child(watch(made.after), []*input{e}, 1)
	next.size = size
	s.queue = append(s.queue, next)
	s.noteLoop(next)
	return s.inspect(next.watched)
}
