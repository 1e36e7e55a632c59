package fsmtest

import (
	"flag"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/values"
)

// rapidFlag returns one of rapid's settings. rapid.Check is not used, because it
// can be given a seed only through a flag that the user's other tests share.
func rapidFlag(name string) uint64 {
	n, _ := strconv.ParseUint(flag.Lookup(name).Value.String(), 10, 64)
	return n
}

// firstSeed is fixed unless the user gives one, or zero for a random one.
func firstSeed() uint64 {
	given := os.Getenv("RAPID_SEED") != ""
	flag.Visit(func(f *flag.Flag) { given = given || f.Name == "rapid.seed" })
	switch seed := rapidFlag("rapid.seed"); {
	case seed != 0:
		return seed
	case given:
		return rand.Uint64N(1<<62) + 1
	default:
		return 1
	}
}

func (r *run[M, S, E, D]) walks() *fault[E, D] {
	first, count, steps := firstSeed(), rapidFlag("rapid.checks"), int(rapidFlag("rapid.steps"))
	if flag.Parsed() && testing.Short() {
		count /= 5
	}
	for i := range count {
		if f := r.walk(values.NewSource(first+i), steps); f != nil {
			f = r.shrink(f)
			f.seed = first + i
			return f
		}
	}
	r.logf("%d random walks passed, from seed %d", count, first)
	return nil
}

func (r *run[M, S, E, D]) walk(source *values.Source, steps int) *fault[E, D] {
	f := &fault[E, D]{start: newInput[D](r.data.Draw(source))}
	p, ok, v := r.begin(f.start)
	if !ok && v == nil {
		f.start = values.Pick(source, r.starts)
		p, ok, v = r.begin(f.start)
	}
	for ; ok && v == nil && steps > 0 && len(r.events) > 0; steps-- {
		source.Nearby = reflect.ValueOf(p.machine.Data())
		e := newInput[E](r.pickEvent(source, p.machine.State()).domain.Draw(source))
		move, accepted, broken := r.step(p, e)
		next := p
		if v = broken; v == nil && accepted && !move.Ignored {
			next = r.at(move.After)
			v = r.inspect(next)
		}
		// Most walks would end early if they went on from the first final state.
		if v != nil || accepted && !move.Ignored && (!move.After.IsFinal() || steps < 4) {
			p, f.events = next, append(f.events, e)
		}
	}
	if f.violation = v; v == nil {
		return nil
	}
	return f
}

// pickEvent favours those that have a row in the state.
func (r *run[M, S, E, D]) pickEvent(source *values.Source, s S) *event[S, E] {
	legal := slices.DeleteFunc(slices.Clone(r.events), func(e *event[S, E]) bool { return !e.legal[s] })
	if len(legal) == 0 || source.OneIn(16) {
		return values.Pick(source, r.events)
	}
	return values.Pick(source, legal)
}
