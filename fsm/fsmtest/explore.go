package fsmtest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
)

// wordsPerMove is the size of data at which a move counts twice.
const wordsPerMove = 64

// A node is a machine, and the way that it was first reached.
type node[M, E, D any] struct {
	position[M, D]
	// parent is nil for a new machine. The events lead on from it, laps times.
	parent *node[M, E, D]
	events []*input[E]
	laps   int
	start  *input[D]
	depth  int
	size   int
}

func (n *node[M, E, D]) child(p position[M, D], events []*input[E], laps int) *node[M, E, D] {
	return &node[M, E, D]{position: p, parent: n, events: events, laps: laps, start: n.start, depth: n.depth + laps*len(events)}
}

// fault returns the violation that more events lead to from n.
func (n *node[M, E, D]) fault(v *violation, more ...*input[E]) *fault[E, D] {
	parts := [][]*input[E]{more}
	for at := n; at != nil; at = at.parent {
		parts = append(parts, slices.Repeat(at.events, at.laps))
	}
	slices.Reverse(parts)
	return &fault[E, D]{violation: v, start: n.start, events: slices.Concat(parts...)}
}

// A search is one breadth-first pass.
type search[M Machine[S, D], S fsm.State, E fsm.Event, D any] struct {
	*run[M, S, E, D]
	// A narrow search follows a machine only if it has a value that is new for its
	// state, or is the first to come there by some row. So it gets much further.
	narrow  bool
	shown   map[S]*novelty
	arrived map[arrival[S]]bool
	seen    map[identity[S]]bool
	queue   []*node[M, E, D]
	// limit is the run's work at which the search stops.
	limit int
	moves int
	// depth is the length up to which every sequence has been tried.
	depth int
}

// An identity leaves out the version, which no expression can read.
type identity[S fsm.State] struct {
	state S
	data  uint64
}

type arrival[S fsm.State] struct {
	state S
	row   int
}

func (r *run[M, S, E, D]) newSearch(narrow bool, budget int) *search[M, S, E, D] {
	return &search[M, S, E, D]{
		run: r, narrow: narrow, limit: r.work + budget,
		shown: map[S]*novelty{}, arrived: map[arrival[S]]bool{}, seen: map[identity[S]]bool{},
	}
}

// exploreAll explores breadth first. If that stops at its bound, it goes on in
// two ways that reach further and promise less.
func (r *run[M, S, E, D]) exploreAll() *fault[E, D] {
	var roots []*node[M, E, D]
	for _, start := range r.starts {
		p, ok, v := r.begin(start)
		if v != nil {
			return &fault[E, D]{violation: v, start: start, shortest: true}
		}
		if ok {
			roots = append(roots, &node[M, E, D]{position: p, start: start})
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

func (s *search[M, S, E, D]) summary(starts int) string {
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
func (s *search[M, S, E, D]) from(roots []*node[M, E, D]) *fault[E, D] {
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
			edges := e.edges
			if !e.legal[n.machine.State()] {
				edges = edges[:1] // no expression will see the arguments
			}
			for _, edge := range edges {
				if v := s.try(n, edge); v != nil {
					return n.fault(v, edge)
				}
			}
		}
	}
	return nil
}

func (s *search[M, S, E, D]) visit(m M) (size int, isNew bool) {
	hash, size := deep.Hash(reflect.ValueOf(m.Data()))
	id := identity[S]{m.State(), hash}
	isNew = !s.seen[id]
	s.seen[id] = true
	return size, isNew
}

// follows reports whether to go on from m, which a row has led to.
func (s *search[M, S, E, D]) follows(m M, row int) bool {
	if !s.narrow {
		return true
	}
	way := arrival[S]{m.State(), row}
	if s.shown[way.state] == nil {
		s.shown[way.state] = new(novelty)
	}
	first := !s.arrived[way]
	s.arrived[way] = true
	return s.shown[way.state].adds(reflect.ValueOf(m.Data())) || first
}

func (s *search[M, S, E, D]) try(n *node[M, E, D], e *input[E]) *violation {
	s.moves++
	s.work += 1 + (n.size+e.size)/wordsPerMove
	move, ok, v := s.step(n.position, e)
	if !ok || v != nil || move.Ignored {
		return v
	}
	size, isNew := s.visit(move.After)
	if !isNew || !s.follows(move.After, move.Row) {
		return nil
	}
	s.work += 1 + size/wordsPerMove
	next := n.child(s.at(move.After), []*input[E]{e}, 1)
	next.size = size
	s.queue = append(s.queue, next)
	s.noteLoop(next)
	return s.inspect(next.position)
}
