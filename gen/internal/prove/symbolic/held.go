package symbolic

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// The queue of held events is no part of the system. When a held event is taken, the machine does
// what it would if the event were fired at that point, and any event can be fired. So the queue
// leads to no machine that cannot be reached without it, as long as no expression reads it.

// The limits on a move, as the runtime has them.
const (
	mostSteps = 1000
	mostHeld  = 64
)

// automaticStepsWithHeld is how many automatic steps can follow each event of a move that
// releases a full queue, if the move is to stay within mostSteps.
const automaticStepsWithHeld = mostSteps/(mostHeld+1) - 1

// findReadOfHeld notes the first place, if any, where an expression reads the held events.
func (s *System) findReadOfHeld() {
	if expr, sel := s.m.ReadOfHeld(); expr != nil {
		s.readOfHeld = &Unfollowed{Pos: expr.At(expr.Offset(sel.Node.Pos())), Text: "data." + sel.Name}
		s.unfollowed[sel.Node] = s.readOfHeld
	}
}

// CanFailRelease reports whether a goal is one that makes a move fail while it offers the held events.
func (s *System) CanFailRelease(g *Goal) bool {
	isOffered := func(step *Step) bool {
		holdsIt := func(row *model.Row) bool { return row.Defer && slices.Contains(row.Events, step.event) }
		return step == s.automatic || slices.ContainsFunc(s.m.Rows, holdsIt)
	}
	if g.Rule == source.Panic {
		return slices.ContainsFunc(s.Steps, func(step *Step) bool { return step.when[g.site] != nil && isOffered(step) })
	}
	return g.Rule == source.EndlessMove
}

// heldEvents returns any queue, for an expression that reads it.
func (s *System) heldEvents() value {
	queue := s.sameAnswer("the held events", s.places[s.m.Deferred.Text].shape)
	for _, t := range queue.terms {
		s.guesses[t].about = s.readOfHeld
	}
	return queue
}
