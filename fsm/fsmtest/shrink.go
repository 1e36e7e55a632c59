package fsmtest

import (
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/values"
)

// shrinkMoves limits the work of shrinking.
const shrinkMoves = 100_000

// reproduce runs a sequence on fresh copies, up to its first violation.
func (r *run) reproduce(start *input, events []*input) *failure {
	w, ok, v := r.begin(start.fresh())
	done := 0
	for ; ok && v == nil && done < len(events); done++ {
		made, accepted, broken := r.fireAndCheck(w, events[done].fresh())
		v = broken
		if v == nil && accepted {
			w = watch(made.after)
			v = r.inspect(w)
		}
	}
	if v == nil {
		return nil
	}
	return &failure{violation: v, start: start, events: events[:done]}
}

// shrink looks for a shorter and plainer way to break the same property.
func (r *run) shrink(f *failure) *failure {
	budget := shrinkMoves
	try := func(start *input, events []*input) bool {
		budget -= len(events) + 1
		if budget < 0 {
			return false
		}
		other := r.reproduce(start, events)
		if other == nil || other.property != f.property {
			return false
		}
		f = other
		return true
	}
	for before := -1; before != len(f.events); {
		before = len(f.events)
		for length := min(len(f.events), longestLoop); length > 0; length-- {
			for i := 0; i+length <= len(f.events); i++ {
				if try(f.start, slices.Concat(f.events[:i], f.events[i+length:])) {
					i--
				}
			}
		}
		simplify(r.data, f.start.original, func(v reflect.Value) bool { return try(newInput(v), f.events) })
		// A plainer value may bring the failure forward, and so shorten f.events.
		for i, e := range f.events {
			declared := slices.IndexFunc(r.events, func(other *event) bool { return other.name == e.event.EventName() })
			simplify(r.events[declared].domain, e.original, func(v reflect.Value) bool {
				return i < len(f.events) && try(f.start, slices.Replace(slices.Clone(f.events), i, i+1, newInput(v)))
			})
		}
	}
	return f
}

// simplify replaces v, or each of its members, with the first edge that will do.
func simplify(d *values.Domain, v reflect.Value, willDo func(reflect.Value) bool) reflect.Value {
	for i, member := range d.Members {
		if member != nil {
			v = values.With(v, i, simplify(member, v.Field(i), func(part reflect.Value) bool {
				whole := values.With(v, i, part)
				return d.Admits(whole) && willDo(whole)
			}))
		}
	}
	if d.Members == nil {
		own, _ := deep.Hash(v)
		for _, edge := range d.Edges {
			if hash, _ := deep.Hash(edge); hash == own || willDo(edge) {
				return edge
			}
		}
	}
	return v
}
