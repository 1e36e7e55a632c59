package fsmtest

import (
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/values"
)

// Machine is the constraint that a generated machine type with data D satisfies.
type Machine[S fsm.State, D any] interface {
	fsm.Machine[S]
	Data() D
}

// A Suite tests machines of type M, with states S, events E and data D.
//
// It is a plain value: changing a copy leaves the original as it was, so a test
// can run a variation of it. Run is safe for concurrent use; the other methods
// are not.
type Suite[M Machine[S, D], S fsm.State, E fsm.Event, D any] struct {
	definition *fsm.Definition[M, S, E]
	construct  func(D) (M, error)
	settings   settings
}

// settings are the parts of a Suite that need no type parameters.
type settings struct {
	facts Facts
	// unsettled is the constructor without the automatic rows, or nil if there are none.
	unsettled   func(data reflect.Value) (fsmimpl.AnyMachine, error)
	generators  []Generator
	start       *values.Custom
	properties  []property
	bound       int
	requireRows bool
}

type property struct {
	name  string
	check func(move) error
}

// defaultBound keeps a machine that cannot be exhausted to a fraction of a second.
const defaultBound = 30_000

// New is for generated code, which calls it to declare its Suite.
func New[M Machine[S, D], S fsm.State, E fsm.Event, D any](definition *fsm.Definition[M, S, E], construct func(D) (M, error), facts Facts) Suite[M, S, E, D] {
	return Suite[M, S, E, D]{definition: definition, construct: construct, settings: settings{facts: facts, bound: defaultBound}}
}

// A Generator says which values a type or a field takes. Make one with [Type]
// or [Field], and give it to [Suite.Draw].
type Generator struct {
	// field is empty for a type's.
	field  string
	custom values.Custom
}

// Type draws every field, argument and element of type T from g.
func Type[T any](g *rapid.Generator[T]) Generator { return Field("", g) }

// Field draws one member of a struct from g. The name is in Go's terms, without
// a package: "TaskData.Progress", "TaskEventReport.Message" or "Fault.Kind".
// A retired field goes by its name in the spec: "OrderData.amount".
// It takes precedence over [Type].
func Field[T any](name string, g *rapid.Generator[T]) Generator {
	return Generator{name, values.Custom{Type: reflect.TypeFor[T](), Example: func(seed int) reflect.Value {
		return reflect.ValueOf(new(g.Example(seed))).Elem()
	}}}
}

// Draw replaces the built-in values with those of generators. Of two for one
// type or field, the later wins. One that nothing uses fails the test.
func (s *Suite[M, S, E, D]) Draw(generators ...Generator) {
	s.settings.generators = slices.Concat(s.settings.generators, generators)
}

// Start draws the data of new machines from g. Data that breaks an invariant is
// passed over.
//
// By default the fields that moves give values to start as zero, where the
// invariants allow it, and the others are drawn.
func (s *Suite[M, S, E, D]) Start(g *rapid.Generator[D]) { s.settings.start = new(Type(g).custom) }

// Property adds a check of accepted moves, ignored ones included. It fails by
// returning an error, and must depend on nothing but the move.
func (s *Suite[M, S, E, D]) Property(name string, check func(fsm.Move[M, S, E]) error) {
	s.settings.properties = append(slices.Clip(s.settings.properties), property{name, func(made move) error {
		return check(made.value.(fsm.Move[M, S, E]))
	}})
}

// Bound sets how many moves the breadth-first exploration may try: 30,000 by
// default. A move on large data counts as several.
func (s *Suite[M, S, E, D]) Bound(moves int) { s.settings.bound = moves }

// RequireRows makes a row that was never taken fail the test. Otherwise it is
// only logged.
func (s *Suite[M, S, E, D]) RequireRows() { s.settings.requireRows = true }

// Run tests the machine, and fails t with the first failure that it finds. It logs
// how far it explored, the rows never taken, and the values that it made up.
//
// Runs are repeatable. The flags -rapid.seed, -rapid.checks and -rapid.steps set
// the seed, number and length of the random walks.
func (s *Suite[M, S, E, D]) Run(t testing.TB) {
	t.Helper()
	newRun(newSubject(s.definition, s.construct), s.settings).report(t)
}
