package prove

import (
	"context"
	"math/big"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/gen/internal/prove/symbolic"
)

// A place is the values of the variables after some steps.
type place struct {
	values  []*big.Int
	choices []symbolic.Choice
}

// wander looks for the rows that lie far from the start. It goes depth first, one step at a
// time, and takes any row that it has not taken yet. That proves nothing of those that it misses.
func (s *search) wander(ctx context.Context, slice time.Duration) {
	if s.hasWalked || !slices.ContainsFunc(s.open(), isOfRow) {
		return
	}
	// Rows that are proved already lead to the others.
	var rows []*check
	for _, c := range s.checks {
		if c.Row != nil && c.verdict != Broken {
			rows = append(rows, &check{Goal: c.Goal})
		}
	}
	st := s.newStepper(ctx, slice, rows...)
	defer s.close(ctx, st.Solver)
	st.define(0)
	for _, next := range st.next {
		st.At(0, next)
	}
	if st.check(st.At(0, s.And(st.are(st.variables, st.beginning()), st.moves))) != smt.Possible {
		return
	}
	stack := []place{{st.Values(0, st.next...), st.choices(1)}}
	// unplayed is the last way that has taken a row, until the program has run it.
	var unplayed, longest []symbolic.Choice
	for len(stack) > 0 {
		here := stack[len(stack)-1]
		targets, formulas := make([]*smt.Term, len(rows)), make([]smt.Formula, len(rows))
		for i, c := range rows {
			targets[i], formulas[i] = c.target(), st.At(0, c.target())
		}
		answer := st.check(st.At(0, st.are(st.variables, here.values)), smt.Any(formulas...))
		if answer == smt.Possible {
			isHit := st.Values(0, targets...)
			rows = deleteMarked(rows, isHit)
			unplayed = append(slices.Clip(here.choices), st.choices(1)...)
			stack = append(stack, place{st.Values(0, st.next...), unplayed})
			continue
		}
		if unplayed != nil && st.Err() == nil {
			s.play(s.Script(unplayed), 0)
			longest = slices.MaxFunc([][]symbolic.Choice{longest, unplayed}, func(a, b []symbolic.Choice) int { return len(a) - len(b) })
		}
		if answer == smt.Unknown {
			return
		}
		stack, unplayed = stack[:len(stack)-1], nil
	}
	s.hasWalked = true
	// The rest may lie beyond a row that has to be taken a few times, as in a retry.
	if longest != nil && slices.ContainsFunc(s.open(), isOfRow) {
		s.play(s.Script(longest), walksPerScript)
	}
}

// deleteMarked returns the items whose marks are zero.
func deleteMarked[T any](items []T, marks []*big.Int) []T {
	kept := []T{}
	for i, item := range items {
		if marks[i].Sign() == 0 {
			kept = append(kept, item)
		}
	}
	return kept
}
