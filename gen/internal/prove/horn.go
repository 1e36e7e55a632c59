package prove

import (
	"context"
	"math/big"
	"time"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/gen/internal/prove/symbolic"
)

// solveHornClauses asks of each open target whether any number of steps leads to it.
func (s *search) solveHornClauses(ctx context.Context, slice time.Duration) {
	for _, c := range s.open() {
		if c.verdict != "" || c.hornMisleads || ctx.Err() != nil {
			continue
		}
		reach := smt.Reach{Variables: s.Cone(c.target()), Goal: c.target()}
		for _, step := range s.Steps {
			rule := smt.Rule{When: step.When}
			for _, variable := range reach.Variables {
				rule.Next = append(rule.Next, step.After(variable))
			}
			reach.Rules = append(reach.Rules, rule)
		}
		answer, path, err := reach.Solve(ctx, slice)
		s.noteFailure(ctx, err)
		switch answer {
		case smt.Impossible:
			s.cannotReach(c)
		case smt.Possible:
			s.follow(ctx, c, path)
		}
	}
}

// follow finds the steps that take the variables along a path to a check's target.
func (s *search) follow(ctx context.Context, c *check, path [][]*big.Int) {
	// Making the inputs plain takes several questions for each.
	const longestPlain = 50
	st := s.newStepper(ctx, s.Limit, c)
	defer s.close(ctx, st.Solver)
	st.define(0)
	var choices []symbolic.Choice
	now := st.beginning()
	for i := range len(path) + 1 {
		wanted := c.target()
		if i < len(path) {
			wanted = s.And(st.moves, st.are(st.next, path[i]))
		}
		formula := st.At(0, s.And(st.are(st.variables, now), wanted))
		if answer := st.check(formula); answer != smt.Possible {
			c.hornMisleads = answer == smt.Impossible
			return
		}
		if c.Row == nil && (len(path) < longestPlain || i == 0) {
			choices = append(choices, st.plainChoices(1, formula)...)
		} else {
			choices = append(choices, st.choices(1)...)
		}
		if i < len(path) {
			now = path[i]
		}
	}
	if st.Err() == nil {
		s.confirm(ctx, c, choices)
	}
}
