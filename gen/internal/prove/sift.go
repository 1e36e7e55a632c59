package prove

import (
	"context"
	"time"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
)

// sift finds conditions that no machine ever meets. It begins with many hunches, and drops those
// that one step can lead to from where none holds, until no step leads to any.
func (s *search) sift(ctx context.Context, slice time.Duration) {
	if s.never != nil || len(s.open()) == 0 {
		return
	}
	st := s.newStepper(ctx, slice, s.checks...)
	defer s.close(ctx, st.Solver)
	if s.hunches == nil {
		s.hunches = s.Hunches(st.variables)
	}
	st.Assert(st.At(0, st.moves))
	for i, variable := range st.variables {
		st.Link(1, variable, 0, st.next[i])
	}
	for {
		before, after := make([]smt.Formula, len(s.hunches)), make([]smt.Formula, len(s.hunches))
		for i, hunch := range s.hunches {
			before[i], after[i] = st.At(0, hunch), st.At(1, hunch)
		}
		answer := st.check(smt.None(before...), smt.Any(after...))
		if answer == smt.Impossible {
			s.never = s.Or(smt.Weakest(s.hunches)...)
			for _, c := range s.checks {
				c.triedOneStep = false
			}
		}
		if answer != smt.Possible {
			return
		}
		s.hunches = deleteMarked(s.hunches, st.Values(1, s.hunches...))
	}
}
