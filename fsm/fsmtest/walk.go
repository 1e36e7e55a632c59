package fsmtest

import (
	"flag"
	"math/rand/v2"
	"os"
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

func (r *run) walks() *fault {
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

func (r *run) walk(source *values.Source, steps int) *fault {
	f := &fault{start: newInput(r.data.Draw(source))}
	p, ok, v := r.begin(f.start)
	if !ok && v == nil {
		f.start = values.Pick(source, r.starts)
		p, ok, v = r.begin(f.start)
	}
	for ; ok && v == nil && steps > 0 && len(r.events) > 0; steps-- {
		source.Nearby = p.machine.data
		e := newInput(r.pickEvent(source, p.machine.state).domain.Draw(source))
		made, accepted, broken := r.step(p, e)
		next := p
		if v = broken; v == nil && accepted && !made.ignored {
			next = r.at(made.after)
			v = r.inspect(next)
		}
		// Most walks would end early if they went on from the first final state.
		if v != nil || accepted && !made.ignored && (!made.after.final || steps < 4) {
			p, f.events = next, append(f.events, e)
		}
	}
	if f.violation = v; v == nil {
		return nil
	}
	return f
}

// pickEvent favours those that have a row in the state.
func (r *run) pickEvent(source *values.Source, s uint16) *event {
	legal := slices.DeleteFunc(slices.Clone(r.events), func(e *event) bool { return !e.legal[s] })
	if len(legal) == 0 || source.OneIn(16) {
		return values.Pick(source, r.events)
	}
	return values.Pick(source, legal)
}
