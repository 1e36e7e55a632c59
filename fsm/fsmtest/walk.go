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

// firstSeed returns the seed of the first walk. It is 1 unless the user gives
// another, or gives zero to ask for a random one.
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

func (r *run) walks() *failure {
	first, count, length := firstSeed(), rapidFlag("rapid.checks"), int(rapidFlag("rapid.steps"))
	if flag.Parsed() && testing.Short() {
		count /= 5
	}
	for i := range count {
		if f := r.walk(values.NewSource(first+i), length); f != nil {
			f = r.shrink(f)
			f.seed = first + i
			return f
		}
	}
	r.logf("%d random walks passed, from seed %d", count, first)
	return nil
}

// walk fires random events with random arguments at one new machine.
func (r *run) walk(source *values.Source, length int) *failure {
	f := &failure{start: newInput(r.data.Draw(source))}
	w, ok, v := r.begin(f.start)
	if !ok && v == nil {
		f.start = values.Pick(source, r.starts)
		w, ok, v = r.begin(f.start)
	}
	for ; ok && v == nil && length > 0 && len(r.events) > 0; length-- {
		source.Nearby = w.machine.data
		e := newInput(r.pickEvent(source, w.machine).domain.Draw(source))
		made, accepted, broken := r.fireAndCheck(w, e)
		next := w
		v = broken
		if v == nil && accepted && !made.ignored {
			next = watch(made.after)
			v = r.inspect(next)
		}
		// Most walks would end early if they entered the first final state that they
		// met, so that move is checked and then taken back, until near the end.
		if v != nil || accepted && !made.ignored && (!made.after.final || length < 4) {
			w, f.events = next, append(f.events, e)
		}
	}
	f.violation = v
	if v == nil {
		return nil
	}
	return f
}

// pickEvent favours those that have a row in an active state.
func (r *run) pickEvent(source *values.Source, m machine) *event {
	legal := slices.DeleteFunc(slices.Clone(r.events), func(e *event) bool { return !e.isLegal(m) })
	if len(legal) == 0 || source.OneIn(16) {
		return values.Pick(source, r.events)
	}
	return values.Pick(source, legal)
}
