package fsmtest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
)

// wordsPerMove is the size of data at which a move counts twice.
const wordsPerMove = 64

// A node is a machine, and the way that it was first reached.
type node struct {
	position
	// parent is nil for a new machine. The events lead on from it, laps times.
	parent *node
	events []*input
	laps   int
	start  *input
	depth  int
	size   int
}

func (n *node) child(p position, events []*input, laps int) *node {
	return &node{position: p, parent: n, events: events, laps: laps, start: n.start, depth: n.depth + laps*len(events)}
}

// fault returns the violation that more events lead to from n.
func (n *node) fault(v *violation, more ...*input) *fault {
	parts := [][]*input{more}
	for at := n; at != nil; at = at.parent {
		parts = append(parts, slices.Repeat(at.events, at.laps))
	}
	slices.Reverse(parts)
	return &fault{violation: v, start: n.start, events: slices.Concat(parts...)}
}

// A search is one breadth-first pass.
type search struct {
	*run
	// A narrow search follows a machine only if it has a value that is new for its
	// state, or is the first to come there by some row. So it gets much further.
	narrow  bool
	shown   map[uint16]*novelty
	arrived map[arrival]bool
	seen    map[identity]bool
	queue   []*node
	// limit is the run's work at which the search stops.
	limit int
	moves int
	// depth is the length up to which every sequence has been tried.
	depth int
}

// An identity leaves out the version, which no expression can read.
type identity struct {
	state uint16
	data  uint64
}

type arrival struct {
	state uint16
	row   int
}

func (r *run) newSearch(narrow bool, budget int) *search {
	return &search{
		run: r, narrow: narrow, limit: r.work + budget,
		shown: map[uint16]*novelty{}, arrived: map[arrival]bool{}, seen: map[identity]bool{},
	}
}

// exploreAll explores breadth first. If that stops at its bound, it goes on in
// two ways that reach further and promise less.
func (r *run) exploreAll() *fault {
	var roots []*node
	for _, start := range r.starts {
		p, ok, v := r.begin(start)
		if v != nil {
			return &fault{violation: v, start: start, shortest: true}
		}
		if ok {
			roots = append(roots, &node{position: p, start: start})
		}
	}
	broad := r.newSearch(false, r.bound)
	if f := broad.from(roots); f != nil {
		f.shortest = true
		return f
	}
	r.logf("%s", broad.summary(len(roots)))
	if len(broad.queue) == 0 {
		return nil
	}
	if f := r.newSearch(true, r.bound).from(roots); f != nil {
		return r.shrink(f)
	}
	far, f := r.runLoops()
	if f == nil {
		f = r.newSearch(true, r.bound/2).from(far)
	}
	return r.shrink(f)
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

// from searches until it finds a fault, or runs out of machines or of budget.
func (s *search) from(roots []*node) *fault {
	for _, root := range roots {
		var isNew bool
		if root.size, isNew = s.visit(root.machine); isNew && (root.depth > 0 || s.follows(root.machine, 0)) {
			s.queue = append(s.queue, root)
		}
	}
	for len(s.queue) > 0 {
		n := s.queue[0]
		if s.depth = n.depth; s.work >= s.limit {
			break
		}
		s.queue = s.queue[1:]
		for _, e := range s.events {
			for _, edge := range e.inputs(n.machine) {
				if v := s.try(n, edge); v != nil {
					return n.fault(v, edge)
				}
			}
		}
	}
	return nil
}

func (s *search) visit(m machine) (size int, isNew bool) {
	hash, size := deep.Hash(m.data)
	id := identity{m.state, hash}
	isNew = !s.seen[id]
	s.seen[id] = true
	return size, isNew
}

// follows reports whether to go on from m, which a row has led to.
func (s *search) follows(m machine, row int) bool {
	if !s.narrow {
		return true
	}
	way := arrival{m.state, row}
	if s.shown[way.state] == nil {
		s.shown[way.state] = new(novelty)
	}
	first := !s.arrived[way]
	s.arrived[way] = true
	return s.shown[way.state].adds(m.data) || first
}

func (s *search) try(n *node, e *input) *violation {
	s.moves++
	s.work += 1 + (n.size+e.size)/wordsPerMove
	made, ok, v := s.step(n.position, e)
	if !ok || v != nil || made.ignored {
		return v
	}
	size, isNew := s.visit(made.after)
	if !isNew || !s.follows(made.after, made.row) {
		return nil
	}
	s.work += 1 + size/wordsPerMove
	next := n.child(s.at(made.after), []*input{e}, 1)
	next.size = size
	s.queue = append(s.queue, next)
	s.noteLoop(next)
	return s.inspect(next.position)
}
