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
// beyond a breadth-first search. So a short sequence that changes a field and
// comes back to its state is repeated, as many times as each constant that the
// spec relates to the field. Those moves skip the checks that need a copy of the
// data, and so are cheap.
const (
	longestLoop = deep.LongestLoop
	mostRepeats = 1 << 20
	// mostAlike limits the loops that differ only in their arguments.
	mostAlike = 8
	// loopMovesPerMove is how many moves the loops may make for each of the bound.
	loopMovesPerMove = 60
	// wordsPerLoopMove is the size of data at which such a move counts twice.
	wordsPerLoopMove = 128
)

// A loop is events that have just led back to the state of a machine.
type loop struct {
	from   *node
	events []*input
	// name is made of the state and the events' names, without their arguments.
	name string
	// limits has the numbers of repeats that are worth reaching.
	limits []int
}

// noteLoop keeps the loop that ends at n, if there is one worth repeating.
func (r *run) noteLoop(n *node) {
	l := loop{from: n, name: r.stateName(n.machine)}
	for at := n; at.parent != nil && at.repeats == 1 && len(l.events) < longestLoop; at = at.parent {
		l.events = slices.Concat(at.events, l.events)
		l.name += strconv.Quote(at.events[0].event.EventName())
		if !at.parent.machine.inSameStates(n.machine) {
			continue
		}
		if r.loopsNamed[l.name] >= mostAlike {
			return
		}
		l.limits = r.limits(at.parent.original, n.original)
		if len(l.limits) > 0 {
			r.loopsNamed[l.name]++
			r.loops = append(r.loops, l)
		}
		return
	}
}

// limits returns the sizes of the constants that the spec relates to the members
// in which two structs differ.
func (r *run) limits(before, after reflect.Value) []int {
	var limits []int
	for i := range before.NumField() {
		a, _ := deep.Hash(before.Field(i))
		if b, _ := deep.Hash(after.Field(i)); a == b {
			continue
		}
		for _, number := range r.builder.Hints[values.Key(before.Type(), i)].Numbers {
			if size, _ := number.Float64(); math.Abs(size) > 2 {
				limits = append(limits, int(min(math.Abs(size), mostRepeats)))
			}
		}
		if before.Field(i).Kind() == reflect.Struct {
			limits = append(limits, r.limits(before.Field(i), after.Field(i))...)
		}
	}
	return limits
}

// runLoops repeats each loop. It returns the machines that were near a limit,
// and the last of each loop.
func (r *run) runLoops() (nearLimits []*node, f *failure) {
	budget := r.bound * loopMovesPerMove
	finished := map[string]bool{}
	for _, l := range r.loops {
		if finished[l.name] || budget <= 0 {
			continue
		}
		nodes, f := r.runLoop(l, &budget)
		for _, n := range nodes {
			if v := r.inspect(n.watched); v != nil && f == nil {
				f = n.failure(v)
			}
		}
		if f != nil {
			return nil, f
		}
		// Once a loop has come this far, others of its name would only cost time.
		finished[l.name] = len(nodes) > 0 && nodes[len(nodes)-1].repeats > slices.Max(l.limits)/2
		nearLimits = append(nearLimits, nodes...)
	}
	return nearLimits, nil
}

func (r *run) runLoop(l loop, budget *int) (nodes []*node, f *failure) {
	keep := func(m machine, repeats int) {
		if repeats > 1 && (len(nodes) == 0 || nodes[len(nodes)-1].repeats < repeats) {
			nodes = append(nodes, l.from.child(watch(m), l.events, repeats))
		}
	}
	// The counter is ahead of repeats: the loop had run once when it was noted, and
	// earlier moves may have raised it too.
	isNear := func(repeats int) bool {
		return slices.ContainsFunc(l.limits, func(limit int) bool { return repeats >= limit-3 && repeats <= limit+1 })
	}
	m, size, repeats := l.from.machine, l.from.size, 0
	for last := slices.Max(l.limits) + 1; repeats < last && *budget > 0; {
		work := r.work
		next, done, v := r.fireAll(m, l.events)
		if v != nil {
			return nil, l.from.child(watched{}, l.events, repeats).failure(v, l.events[:done]...)
		}
		if done < len(l.events) || !next.inSameStates(m) {
			break
		}
		*budget -= (len(l.events) + r.work - work) * (1 + size/wordsPerLoopMove)
		// Hashing is slow, so look for a loop that changes nothing only at powers of two.
		if repeats&(repeats-1) == 0 {
			before, _ := deep.Hash(m.data)
			var after uint64
			after, size = deep.Hash(next.data)
			if after == before {
				break
			}
		}
		m, repeats = next, repeats+1
		if isNear(repeats) {
			keep(m, repeats)
		}
	}
	keep(m, repeats)
	return nodes, nil
}

// fireAll fires events until one is refused, and counts those that were accepted or
// showed a violation.
func (r *run) fireAll(m machine, events []*input) (after machine, done int, v *violation) {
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
