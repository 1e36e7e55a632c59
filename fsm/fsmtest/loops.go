package fsmtest

import (
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/values"
)

// A counter reaches a five-digit limit only after as many moves, which is far
// beyond a breadth-first search. So a short sequence that changes data and comes
// back to its state is repeated, up to the constants that the data meets.
const (
	longestLoop = 6
	mostLaps    = 1 << 20
	// mostAlike limits the loops that differ only in their values.
	mostAlike = 8
	// lapsPerMove is how many bare moves are allowed for each move of the bound.
	lapsPerMove = 60
	// wordsPerLap is the size of data at which a bare move counts twice.
	wordsPerLap = 128
)

// A loop is events that have just led back to the state of a machine.
type loop struct {
	from   *node
	events []*input
	name   string
	// limits has the sizes of the constants that the changed fields meet.
	limits []int
}

// noteLoop keeps the loop that ends at n, if there is one worth repeating.
func (r *run) noteLoop(n *node) {
	l := loop{from: n, name: r.stateName(n.machine)}
	for at := n; at.parent != nil && at.laps == 1 && len(l.events) < longestLoop; at = at.parent {
		l.events = slices.Concat(at.events, l.events)
		l.name += strconv.Quote(at.events[0].event.EventName())
		if at.parent.machine.state != n.machine.state {
			continue
		}
		if r.looped[l.name] >= mostAlike {
			return
		}
		if l.limits = r.limits(at.parent.pristine, n.pristine); len(l.limits) > 0 {
			r.looped[l.name]++
			r.loops = append(r.loops, l)
		}
		return
	}
}

// limits looks at the members in which two structs differ.
func (r *run) limits(before, after reflect.Value) []int {
	var limits []int
	for i := range before.NumField() {
		a, _ := deep.Hash(before.Field(i))
		if b, _ := deep.Hash(after.Field(i)); a == b {
			continue
		}
		for _, number := range r.builder.Hints[values.Key(before.Type(), i)].Numbers {
			if size, _ := number.Float64(); math.Abs(size) > 2 {
				limits = append(limits, int(min(math.Abs(size), mostLaps)))
			}
		}
		if before.Field(i).Kind() == reflect.Struct {
			limits = append(limits, r.limits(before.Field(i), after.Field(i))...)
		}
	}
	return limits
}

// runLoops repeats each loop, and returns the machines near a limit or an end.
func (r *run) runLoops() (far []*node, f *fault) {
	budget := r.bound * lapsPerMove
	finished := map[string]bool{}
	for _, l := range r.loops {
		if finished[l.name] || budget <= 0 {
			continue
		}
		nodes, f := r.runLoop(l, &budget)
		for _, n := range nodes {
			if v := r.inspect(n.position); v != nil && f == nil {
				f = n.fault(v)
			}
		}
		if f != nil {
			return nil, f
		}
		// Once a loop has gone the distance, its like would only do so again.
		finished[l.name] = len(nodes) > 0 && nodes[len(nodes)-1].laps > slices.Max(l.limits)/2
		far = append(far, nodes...)
	}
	return far, nil
}

func (r *run) runLoop(l loop, budget *int) (nodes []*node, f *fault) {
	keep := func(m machine, laps int) {
		if laps > 1 && (len(nodes) == 0 || nodes[len(nodes)-1].laps < laps) {
			nodes = append(nodes, l.from.child(r.at(m), l.events, laps))
		}
	}
	// The loop has been round once already, and the way to it may have counted.
	isNear := func(laps int) bool {
		return slices.ContainsFunc(l.limits, func(limit int) bool { return laps >= limit-3 && laps <= limit+1 })
	}
	m, size, laps := l.from.machine, l.from.size, 0
	for last := slices.Max(l.limits) + 1; laps < last && *budget > 0; {
		next, done, v := r.lap(m, l.events)
		if v != nil {
			return nil, l.from.child(position{}, l.events, laps).fault(v, l.events[:done]...)
		}
		if done < len(l.events) || next.state != m.state {
			break
		}
		*budget -= len(l.events) * (1 + size/wordsPerLap)
		if laps&(laps-1) == 0 {
			before, _ := deep.Hash(m.data)
			var after uint64
			if after, size = deep.Hash(next.data); after == before {
				break
			}
		}
		if m, laps = next, laps+1; isNear(laps) {
			keep(m, laps)
		}
	}
	keep(m, laps)
	return nodes, nil
}

// lap fires events until one is refused, and counts those that were accepted or
// showed a violation.
func (r *run) lap(m machine, events []*input) (after machine, done int, v *violation) {
	for i, e := range events {
		made, ok, v := r.fire(m, e.event)
		if v == nil && ok {
			v = r.checkProperties(made)
		}
		if v != nil {
			return m, i + 1, v
		} else if !ok {
			return m, i, nil
		}
		m = made.after
	}
	return m, len(events), nil
}
