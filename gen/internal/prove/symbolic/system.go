// Package symbolic states what a machine does as terms over its state and data, and what is
// to be proved of it as goals that must or must not be reached. It reads the resolved table and
// the checked types, and runs no solver.
//
// A step is one of a move's: the creation, the rows of an event, or automatic rows. Whatever
// generated code can do, the steps can. They can do more only through a part of an expression
// that is not followed, which is why every sequence that is found has to be confirmed.
package symbolic

import (
	"cmp"
	"go/ast"
	"go/token"
	"maps"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A System is one machine. Its Variables start as zero, which is a machine that is yet to be created.
type System struct {
	*smt.Builder
	Variables []*smt.Term
	// Chosen is the place among Steps of the one that is taken.
	Chosen *smt.Term
	Steps  []*Step

	spec *typecheck.Spec
	m    *model.Machine
	// spend is called for each piece of work.
	spend func()
	// current has the variables of the machine itself, and atRest is that it waits for an event.
	current machine
	atRest  *smt.Term
	// automatic is nil if there are no such rows.
	creation, automatic, inspection *Step
	isBuilt                         bool

	layout
	guessing
	counting
	watching
	assumptions []string
}

// A layout says which terms stand for what.
type layout struct {
	shapes typeutil.Map
	data   *shape
	// places and owners have each data field's member of data and its states, by its name in the spec.
	places         map[string]member
	owners         map[string][]*model.State
	fieldsByGoName map[string]*model.Field
	// lastInside has the Index of the last state that is in each.
	lastInside map[*model.State]int
	hasRegions bool
	// regions has those with a field.
	regions []*model.State
	// texts has the strings that are known, each at its identity. The first specTexts are the spec's.
	texts       []string
	textNumbers map[string]int
	specTexts   int
}

// guessing has what is not followed.
type guessing struct {
	// helpers has the package's functions, by the position of their names.
	helpers    map[token.Pos]*ast.FuncDecl
	panicky    map[ast.Node]bool
	answers    map[string]value
	guesses    map[*smt.Term]*guess
	unfollowed map[ast.Expr]*Unfollowed
	readOfHeld *Unfollowed
}

// A Step is one way for the variables to change.
type Step struct {
	// When is the condition that it is the one chosen, and that it moves the machine.
	When *smt.Term
	// Next has the new value of each variable that it may change.
	Next map[*smt.Term]*smt.Term
	// Inputs are the starting data or the arguments, and Practical is that a program can make them.
	Inputs    []*smt.Term
	Practical *smt.Term

	// tried is the condition that it is the one chosen, and that its expressions are evaluated.
	tried *smt.Term
	event *model.Event
	input value
	*effect
}

// After returns the value of a variable after the step.
func (step *Step) After(variable *smt.Term) *smt.Term { return cmp.Or(step.Next[variable], variable) }

// New returns the system of a spec, in a package with some files. It calls spend often, now and
// later, with the number of terms that it has made. That can panic to stop it.
func New(spec *typecheck.Spec, files []*ast.File, spend func(terms int)) *System {
	s := &System{
		Builder: smt.NewBuilder(), spec: spec, m: spec.Machine, spend: func() { spend(0) },
		layout: layout{
			places: map[string]member{}, owners: map[string][]*model.State{}, fieldsByGoName: map[string]*model.Field{},
			lastInside: map[*model.State]int{}, hasRegions: spec.Machine.HasRegions(), textNumbers: map[string]int{},
		},
		guessing: guessing{
			helpers: helpersIn(files), panicky: map[ast.Node]bool{}, answers: map[string]value{},
			guesses: map[*smt.Term]*guess{}, unfollowed: map[ast.Expr]*Unfollowed{},
		},
		counting: counting{map[*smt.Term][]*smt.Term{}, map[*smt.Term]*smt.Term{}, map[*smt.Term]bool{}},
	}
	s.Grown = spend
	s.regions = slices.DeleteFunc(slices.Clone(s.m.States), func(state *model.State) bool { return state.Field == nil })
	s.layOutData()
	s.findReadOfHeld()
	s.current = s.machineOf(s.newCount(len(s.m.States)), s.anyValue(s.data))
	s.Variables = slices.Clone(s.current)
	s.addSteps()
	s.isBuilt, s.specTexts = true, len(s.texts)
	return s
}

func helpersIn(files []*ast.File) map[token.Pos]*ast.FuncDecl {
	helpers := map[token.Pos]*ast.FuncDecl{}
	for _, file := range files {
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Body != nil {
				helpers[function.Name.Pos()] = function
			}
		}
	}
	return helpers
}

// newCount returns a new variable from 0 to most.
func (s *System) newCount(most int) *smt.Term { return s.NewInt(s.Int(0).Value(), s.Int(most).Value()) }

func (s *System) addSteps() {
	add := func(step *Step) *Step {
		s.Steps = append(s.Steps, step)
		return step
	}
	given := s.startingData()
	s.creation = add(&Step{input: given, effect: s.create(given)})
	for _, event := range s.m.Events {
		args := s.input(s.argumentsShape(event))
		add(&Step{event: event, input: args, effect: s.take(s.current, event, args)})
	}
	settled := s.True
	if s.m.Auto != nil {
		s.automatic = add(&Step{input: value{shape: &shape{}}, effect: s.take(s.current, s.m.Auto, value{})})
		settled = s.And(s.Not(s.automatic.picks), s.Not(s.automatic.fails))
	}
	looking := &effect{risks: s.inspect(s.current), after: s.current, picks: s.False, moves: s.False, fails: s.False}
	s.inspection = add(&Step{input: value{shape: &shape{}}, effect: looking})

	inRange, startsInRange := s.countersInRange(given)
	exists := s.And(s.isValid(s.current), inRange)
	s.atRest, s.Chosen = s.And(exists, settled), s.newCount(len(s.Steps)-1)
	for i, step := range s.Steps {
		ready := s.atRest
		switch step {
		case s.creation:
			ready = s.And(s.Equal(s.current[0], s.Int(0)), startsInRange)
		case s.automatic:
			ready = exists
		}
		s.complete(step, s.And(s.Equal(s.Chosen, s.Int(i)), ready))
	}
}

func (s *System) argumentsShape(event *model.Event) *shape {
	return s.wholeShape(s.spec.Names.EventType(event))
}

// complete fills in what a step has beside its effect.
func (s *System) complete(step *Step, tried *smt.Term) {
	step.tried, step.When = tried, s.And(tried, step.moves, s.Not(step.fails))
	step.Inputs, step.Practical = step.input.terms, s.practical(step.input)
	step.Next = map[*smt.Term]*smt.Term{}
	for i, variable := range s.current {
		if step.after[i] != variable {
			step.Next[variable] = step.after[i]
		}
	}
}

// Cone returns the variables on which some conditions depend, now or after any steps.
func (s *System) Cone(conditions ...*smt.Term) []*smt.Term {
	used := s.usedBy(conditions...)
	return slices.DeleteFunc(slices.Clone(s.Variables), func(v *smt.Term) bool { return !used[v] })
}

// usedBy returns all the terms on which some conditions depend.
func (s *System) usedBy(conditions ...*smt.Term) map[*smt.Term]bool {
	used, queue := map[*smt.Term]bool{}, slices.Clone(conditions)
	for _, step := range s.Steps {
		queue = append(queue, step.When)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		smt.Walk(used, func(t *smt.Term) {
			for i := 0; t.IsVariable() && i < len(s.Steps); i++ {
				if next := s.Steps[i].Next[t]; next != nil {
					queue = append(queue, next)
				}
			}
		}, queue[0])
	}
	return used
}

func (s *System) assume(text string) {
	if !slices.Contains(s.assumptions, text) {
		s.assumptions = append(s.assumptions, text)
	}
}

// Assumptions returns what every proof takes for granted, other than about [System.AllUnfollowed].
func (s *System) Assumptions() []string { return s.assumptions }

// AllUnfollowed returns every part of an expression that is not followed.
func (s *System) AllUnfollowed() []Unfollowed {
	return outermost(slices.Collect(maps.Values(s.unfollowed)))
}

// UnfollowedIn returns those that a goal reads or, if there are none, those on the way to it.
func (s *System) UnfollowedIn(g *Goal) []Unfollowed {
	direct := map[*smt.Term]bool{}
	smt.Walk(direct, func(*smt.Term) {}, g.about...)
	var parts []*Unfollowed
	for _, used := range []map[*smt.Term]bool{direct, s.usedBy(g.about...)} {
		for t, guess := range s.guesses {
			if used[t] && guess.about != nil {
				parts = append(parts, guess.about)
			}
		}
		if len(parts) > 0 {
			break
		}
	}
	return outermost(parts)
}
