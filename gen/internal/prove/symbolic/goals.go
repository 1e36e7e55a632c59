package symbolic

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A Goal is something that a machine must never come to or, for a row, must be able to.
type Goal struct {
	Rule source.Rule
	// Subject is the invariant, the state, the expression, the row or the claim.
	Subject string
	Pos     source.Pos
	// Targets are conditions on a step. The next is sought only if the way to one was not real.
	Targets []Target
	// Row is set for a row's.
	Row *model.Row

	// about has the terms that it is made of, without those that only say that a step is tried.
	about []*smt.Term
	site  site
	// claim is the place of one among those with with_data.
	claim int
}

// A Target is a condition under which a goal seems to be reached.
type Target struct {
	*smt.Term
	// Settles means that the goal cannot be reached unless this can.
	Settles bool
}

// watching has the variables that only goals read.
type watching struct {
	// guessed is that a step has depended on something unfollowed, or nil if none can.
	guessed *smt.Term
	// lastingGoals has the goals that a move must not only come by, but be accepted after.
	lastingGoals []lastingGoal
}

type lastingGoal struct {
	*Goal
	// hits has the condition on each step that may reach it.
	hits map[*Step]*smt.Term
}

// Goals returns all but those of [System.Stuck]. Call it once.
func (s *System) Goals() []*Goal {
	goals := slices.Concat(s.invariantGoals(), s.siteGoals(), s.endlessGoals(), s.rowGoals(), s.claimGoals())
	s.watchLastingGoals()
	s.watchGuesses(goals)
	for _, g := range goals {
		if last := g.Targets[len(g.Targets)-1]; s.guessed != nil {
			g.Targets = append(g.Targets, Target{Term: s.And(last.Term, s.guessesNothing())})
		}
	}
	return goals
}

// addVariable adds one that each step sets to what next returns.
func (s *System) addVariable(variable *smt.Term, next func(*Step) *smt.Term) {
	s.Variables = append(s.Variables, variable)
	for _, step := range s.Steps {
		step.Next[variable] = next(step)
	}
}

// inAnyStep returns the goal that a condition holds in whichever step is tried.
func (s *System) inAnyStep(g *Goal, condition func(*Step) *smt.Term) *Goal {
	var hits []*smt.Term
	for _, step := range s.Steps {
		if hit := condition(step); hit != nil {
			hits, g.about = append(hits, s.And(step.tried, hit)), append(g.about, hit)
		}
	}
	g.Targets = []Target{{s.Or(hits...), true}}
	return g
}

func (s *System) invariantGoals() (goals []*Goal) {
	for _, invariant := range s.m.Invariants {
		g := &Goal{Rule: source.BrokenInvariant, Subject: invariant.Name, Pos: invariant.Pos}
		goals = append(goals, s.inAnyStep(g, func(step *Step) *smt.Term {
			if step == s.creation {
				return nil // Data that the constructor refuses makes no machine.
			}
			return step.broken[invariant]
		}))
	}
	return goals
}

// siteGoals returns those of the expressions that may panic or wrap.
func (s *System) siteGoals() (goals []*Goal) {
	seen := map[site]bool{}
	for _, step := range s.Steps {
		for _, at := range step.sites {
			if seen[at] {
				continue
			}
			seen[at] = true
			g := &Goal{Rule: at.rule, Subject: at.text, Pos: at.pos, site: at}
			goals = append(goals, s.inAnyStep(g, func(step *Step) *smt.Term {
				if step == s.creation && at.rule == source.Overflow && step.when[at] != nil {
					return s.And(step.when[at], s.Not(step.fails))
				}
				return step.when[at]
			}))
		}
	}
	return goals
}

// endlessGoals returns the goal of a move that is refused for its number of steps.
func (s *System) endlessGoals() []*Goal {
	if s.automatic == nil {
		return nil
	}
	steps := s.newCount(mostSteps)
	s.addVariable(steps, func(step *Step) *smt.Term {
		switch step {
		case s.creation:
			return s.Int(0)
		case s.automatic:
			return s.If(s.Equal(steps, s.Int(mostSteps)), steps, s.Add(steps, s.Int(1)))
		default:
			return s.Int(1)
		}
	})
	goesOnAfter := func(count int) *smt.Term { return s.And(s.automatic.When, s.AtMost(s.Int(count), steps)) }
	first := slices.IndexFunc(s.m.Rows, func(row *model.Row) bool { return row.Auto })
	// Most moves that go on for a while go on for ever, and the shorter way there is easier to find.
	return []*Goal{{
		Rule: source.EndlessMove, Subject: "the automatic rows", Pos: s.m.Rows[first].Pos, about: []*smt.Term{s.automatic.picks},
		Targets: []Target{{goesOnAfter(1 + automaticStepsWithHeld), true}, {goesOnAfter(mostSteps), s.m.Deferred == nil}},
	}}
}

// lasting is inAnyStep for a goal that counts only in a move that is accepted.
func (s *System) lasting(g *Goal, hits map[*Step]*smt.Term) *Goal {
	s.lastingGoals = append(s.lastingGoals, lastingGoal{g, hits})
	return s.inAnyStep(g, func(step *Step) *smt.Term {
		if hits[step] == nil {
			return nil
		}
		return s.And(hits[step], s.Not(step.fails))
	})
}

// watchLastingGoals gives each a second target, for when an automatic row refuses the move that has
// come by it. A new machine picks one goal to watch, so that two variables serve them all.
func (s *System) watchLastingGoals() {
	if s.automatic == nil {
		return
	}
	watched, wasHit := s.newCount(len(s.lastingGoals)), s.NewBool()
	picked := s.newCount(len(s.lastingGoals))
	nextWatched := func(step *Step) *smt.Term { return s.If(s.Bool(step == s.creation), picked, watched) }
	s.addVariable(watched, nextWatched)
	s.addVariable(wasHit, func(step *Step) *smt.Term {
		hits := []*smt.Term{wasHit}
		for i, g := range s.lastingGoals {
			if hit := g.hits[step]; hit != nil {
				hits = append(hits, s.And(s.Equal(nextWatched(step), s.Int(i)), hit))
			}
		}
		return s.Or(hits...)
	})
	for i, g := range s.lastingGoals {
		ways := []*smt.Term{s.And(s.inspection.tried, s.Equal(watched, s.Int(i)), wasHit)}
		for _, step := range s.Steps {
			if hit := g.hits[step]; hit != nil {
				// No automatic row follows an event that is only ignored or held.
				ways = append(ways, s.And(step.tried, hit, s.Not(step.fails), s.Not(step.moves)))
			}
		}
		g.Targets = append(g.Targets, Target{s.Or(ways...), true})
	}
}

// watchGuesses adds the variable that tells whether a way to one of the goals is sure to be real.
func (s *System) watchGuesses(goals []*Goal) {
	var conditions []*smt.Term
	for _, g := range goals {
		conditions = append(conditions, g.about...)
	}
	used := s.usedBy(conditions...)
	guesses, isNeeded := map[*Step]*smt.Term{}, false
	for _, step := range s.Steps {
		var uses []*smt.Term
		if s.readOfHeld != nil {
			uses = append(uses, s.isSet(s.heldEvents()))
		}
		for _, use := range step.guessed {
			if slices.ContainsFunc(use.terms, func(t *smt.Term) bool { return used[t] }) {
				uses = append(uses, use.when)
			}
		}
		guesses[step], isNeeded = s.Or(uses...), isNeeded || len(uses) > 0
	}
	if isNeeded {
		s.guessed = s.NewBool()
		s.addVariable(s.guessed, func(step *Step) *smt.Term { return s.Or(s.guessed, guesses[step]) })
	}
}

// guessesNothing returns the condition that no step so far has depended on anything unfollowed.
// The step at hand may.
func (s *System) guessesNothing() *smt.Term {
	if s.guessed == nil {
		return s.True
	}
	return s.Not(s.guessed)
}

func (s *System) rowGoals() (goals []*Goal) {
	hits := map[*model.Row]map[*Step]*smt.Term{}
	for _, step := range s.Steps {
		ways := map[*model.Row][]*smt.Term{}
		for _, p := range step.taken {
			ways[p.Row] = append(ways[p.Row], p.when)
		}
		for _, p := range step.taken {
			if hits[p.Row] == nil {
				hits[p.Row] = map[*Step]*smt.Term{}
			}
			if hits[p.Row][step] == nil {
				hits[p.Row][step] = s.Or(ways[p.Row]...)
			}
		}
	}
	for _, row := range s.m.Rows {
		if !allowsDeadRow(row) {
			goals = append(goals, s.lasting(&Goal{Rule: source.DeadRow, Subject: fmt.Sprint("row ", row.Number), Pos: row.Pos, Row: row}, hits[row]))
		}
	}
	return goals
}

// allowsDeadRow reports whether all of a row's events waive that, or all of its states.
func allowsDeadRow(row *model.Row) bool {
	eventMinds := func(e *model.Event) bool { return !slices.Contains(e.Allow, source.DeadRow) }
	stateMinds := func(s *model.State) bool { return !s.Allows(source.DeadRow) && !s.Allows(source.UnreachableState) }
	return !row.Auto && !slices.ContainsFunc(row.Events, eventMinds) || !row.Any && !slices.ContainsFunc(row.From, stateMinds)
}

func (s *System) claimGoals() (goals []*Goal) {
	withData := 0
	for _, claim := range s.m.Claims {
		g := &Goal{Rule: source.FalseClaim, Subject: claim.String(), Pos: claim.Pos, claim: withData}
		if !claim.WithData {
			// It has been proved of every path, whatever the guards.
			g.Targets, goals = []Target{{s.False, true}}, append(goals, g)
			continue
		}
		withData++
		passed, hits := s.NewBool(), map[*Step]*smt.Term{}
		s.addVariable(passed, func(step *Step) *smt.Term {
			passes, breaks := s.watchClaim(claim, step, passed)
			hits[step] = s.And(step.moves, breaks)
			return passes
		})
		goals = append(goals, s.lasting(g, hits))
	}
	return goals
}

// watchClaim returns whether, after a step, the machine has been in the state that a claim
// remembers, and whether the step breaks the claim.
func (s *System) watchClaim(claim *model.Claim, step *Step, passed *smt.Term) (passes, breaks *smt.Term) {
	var active []*smt.Term
	for _, state := range claim.States {
		active = append(active, s.isActive(step.after, state))
	}
	switch claim.Kind {
	case model.Never:
		from, target := claim.States[0], claim.States[1]
		enters := s.Or(s.And(passed, s.leaves(step.effect, target)), s.Bool(target.Inside(from)))
		return s.Or(passed, active[0]), s.And(enters, active[1])
	case model.OnlyThrough:
		passes = s.Or(passed, active[1])
		return passes, s.And(active[0], s.Not(passes))
	default:
		return s.False, s.And(active...)
	}
}
