package symbolic

import (
	"math/big"
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A counter is a 64-bit number that only ever moves by small constants. It would take millions of
// years of moves to wrap, so it is taken to stay within counterLimit. A uint64 can still go below zero.
var (
	largestSmallStep = powerOfTwo(20)
	counterLimit     = powerOfTwo(62)
)

// counting collects what decides whether a number of the machine is a counter.
type counting struct {
	// assigned has the values that the spec gives each of the machine's variables.
	assigned map[*smt.Term][]*smt.Term
	// unwrapped has the exact result of each operation that may wrap.
	unwrapped map[*smt.Term]*smt.Term
	// comparedWithHuge has the variables that the spec expects to come near the end of their range.
	comparedWithHuge map[*smt.Term]bool
}

func (s *System) noteAssignment(field *model.Field, v value) {
	if s.isBuilt {
		return
	}
	for i, variable := range s.field(s.current, field).terms {
		s.assigned[variable] = append(s.assigned[variable], v.terms[i])
	}
}

func (s *System) noteComparison(x, y value) {
	for _, pair := range [][2]value{{x, y}, {y, x}} {
		if n := pair[0].terms; x.kind == integer && n[0].Value() != nil && n[0].Value().CmpAbs(counterLimit) >= 0 {
			for _, variable := range smt.Variables(pair[1].terms...) {
				s.comparedWithHuge[variable] = true
			}
		}
	}
}

// stepsOf returns the constants by which a new value can differ from a variable. ok is false if it
// can also be anything else than one of those or a modest constant.
func (s *System) stepsOf(variable, assigned *smt.Term) (steps []*big.Int, ok bool) {
	if exact := s.unwrapped[assigned]; exact != nil {
		assigned = exact
	}
	if base, step := assigned.Offset(); base == variable {
		return []*big.Int{step}, step.CmpAbs(largestSmallStep) <= 0
	}
	if condition, then, otherwise := assigned.Choice(); condition != nil {
		first, firstOK := s.stepsOf(variable, then)
		second, secondOK := s.stepsOf(variable, otherwise)
		return append(first, second...), firstOK && secondOK
	}
	return nil, assigned.Value() != nil && assigned.Value().BitLen() < counterLimit.BitLen()-1
}

// StepSizes returns the constants by which a loop is likely to move a variable.
func (s *System) StepSizes(variable *smt.Term) []*big.Int {
	if variable.IsBool() || variable == s.current[0] {
		return nil
	}
	sizes := []*big.Int{big.NewInt(-1), big.NewInt(1)}
	for _, assigned := range s.assigned[variable] {
		steps, _ := s.stepsOf(variable, assigned)
		sizes = append(sizes, steps...)
	}
	slices.SortFunc(sizes, (*big.Int).Cmp)
	return slices.CompactFunc(sizes, func(a, b *big.Int) bool { return a.Cmp(b) == 0 })
}

func (s *System) isCounter(variable *smt.Term) bool {
	moves := false
	for _, assigned := range s.assigned[variable] {
		steps, ok := s.stepsOf(variable, assigned)
		if !ok {
			return false
		}
		moves = moves || slices.ContainsFunc(steps, func(step *big.Int) bool { return step.Sign() != 0 })
	}
	return moves && !s.comparedWithHuge[variable]
}

// countersInRange returns the conditions that each counter is within its limit, in the
// machine at hand and in the starting data.
func (s *System) countersInRange(given value) (current, starting *smt.Term) {
	current, starting = s.True, s.True
	isInRange := func(t *smt.Term) *smt.Term { return s.Within(t, s.Neg(s.Big(counterLimit)), s.Big(counterLimit)) }
	for _, field := range s.m.Fields {
		place := s.places[field.Text]
		for i, variable := range s.field(s.current, field).terms {
			if p := place.parts[i]; p.role == isNumber && p.high.Cmp(counterLimit) > 0 && s.isCounter(variable) {
				s.assume("data." + field.Text + place.pathTo(i) + " only moves by small constants, so it stays within 2^62 of zero")
				current, starting = s.And(current, isInRange(variable)), s.And(starting, isInRange(given.at(place).terms[i]))
			}
		}
	}
	return current, starting
}

// pathTo returns the selectors that lead to one of the parts.
func (sh *shape) pathTo(part int) string {
	for _, m := range sh.members {
		if inner := part - m.offset; inner >= 0 && inner < len(m.parts) && m.name == "" {
			return m.pathTo(inner)
		} else if inner >= 0 && inner < len(m.parts) {
			return "." + m.name + m.pathTo(inner)
		}
	}
	return ""
}
