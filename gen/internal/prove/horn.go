package prove

import (
	"cmp"
	"context"
	"math/big"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/gen/internal/prove/symbolic"
)

// solveHornClauses asks of the open targets whether any number of steps leads to them. One proof
// often serves them all, so it asks about them together, and splits a group that takes too long.
func (s *search) solveHornClauses(ctx context.Context, slice time.Duration) {
	end := time.Now().Add(4 * slice)
	// Those that have been too hard alone come last, each alone, and with twice the time.
	groups := [][]*check{nil}
	for _, c := range s.open() {
		if c.hornTries == 0 {
			groups[0] = append(groups[0], c)
		} else {
			groups = append(groups, []*check{c})
		}
	}
	slices.SortStableFunc(groups[1:], func(a, b []*check) int { return a[0].hornTries - b[0].hornTries })
	for len(groups) > 0 && ctx.Err() == nil && time.Now().Before(end) {
		group := slices.DeleteFunc(groups[0], func(c *check) bool { return c.verdict != "" || c.hornMisleads })
		groups = groups[1:]
		if len(group) == 0 {
			continue
		}
		var targets []*smt.Term
		for _, c := range group {
			targets = append(targets, c.target())
		}
		limit := slice
		if len(group) == 1 {
			limit = firstSlice << min(group[0].hornTries, 16)
		}
		switch answer, path := s.solve(ctx, limit, s.Or(targets...)); {
		case answer == smt.Impossible:
			for _, c := range group {
				s.cannotReach(c)
			}
		case answer == smt.Possible && s.follow(ctx, group, path):
			groups = slices.Insert(groups, 0, group)
		case len(group) > 1:
			groups = append(groups, group[:len(group)/2], group[len(group)/2:])
		case answer == smt.Possible:
			group[0].hornMisleads = true
		default:
			group[0].hornTries++
		}
	}
}

func (s *search) solve(ctx context.Context, limit time.Duration, target *smt.Term) (smt.Answer, [][]*big.Int) {
	isPossible := s.Not(cmp.Or(s.never, s.False))
	reach := smt.Reach{Variables: s.Cone(target), Goal: s.And(target, isPossible)}
	for _, step := range s.Steps {
		rule := smt.Rule{When: s.And(step.When, isPossible)}
		for _, variable := range reach.Variables {
			rule.Next = append(rule.Next, step.After(variable))
		}
		reach.Rules = append(reach.Rules, rule)
	}
	answer, path, err := reach.Solve(ctx, limit)
	s.noteFailure(ctx, err)
	return answer, path
}

// follow finds the steps that take the variables along a path to the target of one of some checks,
// and has them confirmed. It reports whether there are such steps.
func (s *search) follow(ctx context.Context, checks []*check, path [][]*big.Int) bool {
	// Making the inputs plain takes several questions for each.
	const longestPlain = 50
	st := s.newStepper(ctx, s.Limit, checks...)
	defer s.close(ctx, st.Solver)
	st.define(0)
	places := append([][]*big.Int{st.beginning()}, path...)
	end := st.At(0, st.are(st.variables, places[len(path)]))
	found, _ := st.find(0, checks, end)
	if found == nil {
		return false
	}
	var choices []symbolic.Choice
	for i, place := range places {
		wanted := found.target()
		if i < len(path) {
			wanted = s.And(st.moves, st.are(st.next, path[i]))
		}
		formula := st.At(0, s.And(st.are(st.variables, place), wanted))
		if st.check(formula) != smt.Possible {
			return false
		}
		if found.Row == nil && (len(path) < longestPlain || i == 0) {
			choices = append(choices, st.plainChoices(1, formula)...)
		} else {
			choices = append(choices, st.choices(1)...)
		}
	}
	if st.Err() != nil {
		return false
	}
	s.confirm(ctx, found, choices)
	return true
}
