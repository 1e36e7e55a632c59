package fsmtest

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/values"
)

// mostVariants limits the combinations of one event's arguments.
const mostVariants = 256

// A run is one call of Suite.Run.
type run[M Machine[S, D], S fsm.State, E fsm.Event, D any] struct {
	Suite[M, S, E, D]
	builder *values.Builder
	events  []*event[S, E]
	// data is the domain of starting data, and starts its valid edges.
	data   *values.Domain
	starts []*input[D]
	// sampled names what has too many combinations of edges to try them all.
	sampled []string

	taken map[rowKey]bool
	// saved has the values that have come back from JSON, in each state.
	saved map[savedValue[S]]bool
	// work is the effort so far, in moves on small data.
	work  int
	loops []loop[M, E, D]
	// looped has the names of the events of each of loops, and how many share them.
	looped map[string]int
	log    []string
}

type rowKey struct {
	number int
	event  string
}

// An event is one of the spec's, with the values to fire.
type event[S fsm.State, E fsm.Event] struct {
	name   string
	domain *values.Domain
	edges  []*input[E]
	// legal has the states with a row for it.
	legal map[S]bool
}

// An input is an event or starting data. Machines get the value itself, so that
// pointers keep their identity, and the copy shows what it was at first.
type input[T any] struct {
	value, pristine T
	size            int
	// parsed is an event after its round trip, once that has been checked.
	parsed *T
}

func newInput[T any](v reflect.Value) *input[T] {
	value, _ := reflect.TypeAssert[T](v)
	_, size := deep.Hash(v)
	return &input[T]{value: value, pristine: deep.Clone(value), size: size}
}

// fresh returns an input that no earlier move can have spoiled.
func (in *input[T]) fresh() *input[T] {
	return &input[T]{value: deep.Clone(in.pristine), pristine: in.pristine}
}

func newRun[M Machine[S, D], S fsm.State, E fsm.Event, D any](suite Suite[M, S, E, D]) *run[M, S, E, D] {
	b := &values.Builder{
		Hints:   suite.facts.hints(),
		Enums:   suite.facts.Enums,
		ByField: map[string]*values.Custom{},
		ByType:  map[reflect.Type]*values.Custom{},
		Printer: deep.NewPrinter(reflect.TypeFor[M]()),
	}
	for _, g := range suite.generators {
		if g.field == "" {
			b.ByType[g.custom.Type] = &g.custom
		} else {
			b.ByField[g.field] = &g.custom
		}
	}
	return &run[M, S, E, D]{Suite: suite, builder: b, taken: map[rowKey]bool{}, saved: map[savedValue[S]]bool{}, looped: map[string]int{}}
}

// all goes through the phases, up to the first fault.
func (r *run[M, S, E, D]) all() *fault[E, D] {
	r.chooseEvents()
	r.chooseData()
	if len(r.builder.Problems) > 0 {
		return nil
	}
	f := r.chooseStarts()
	if f != nil || len(r.builder.Problems) > 0 {
		return f
	}
	if r.checkGeneratorsUsed(); len(r.builder.Problems) > 0 {
		return nil
	}
	if f := r.exploreAll(); f != nil {
		return f
	}
	return r.walks()
}

func (r *run[M, S, E, D]) chooseEvents() {
	table := r.definition.Table()
	byName := map[string]*event[S, E]{}
	for _, declared := range table.Events {
		t := reflect.TypeOf(declared.Zero)
		r.markOptional(t, declared.Args)
		members := make([]*values.Domain, t.NumField())
		for i := range members {
			members[i] = r.builder.Member(t, i)
		}
		e := &event[S, E]{name: declared.Name, domain: values.Struct(t, members, mostVariants), legal: map[S]bool{}}
		for _, edge := range e.domain.Edges {
			e.edges = append(e.edges, newInput[E](edge))
		}
		if e.domain.Partial {
			r.sampled = append(r.sampled, "the arguments of "+e.name)
		}
		r.events, byName[e.name] = append(r.events, e), e
	}
	for _, row := range table.Rows {
		for _, s := range row.From {
			byName[row.Event].legal[s] = true
		}
	}
}

func (r *run[M, S, E, D]) markOptional(t reflect.Type, fields []fsmimpl.Field) {
	for i, field := range fields {
		if key := values.Key(t, i); field.Optional {
			r.builder.Hints[key] = r.builder.Hints[key].Merge(values.Hint{Nil: true})
		}
	}
}

// checkGeneratorsUsed catches a misspelt name, or one that an edit has removed.
func (r *run[M, S, E, D]) checkGeneratorsUsed() {
	for _, name := range slices.Sorted(maps.Keys(r.builder.ByField)) {
		if !r.builder.ByField[name].Used {
			r.problem("the generator for %q is not used: nothing that is drawn has that name, in the form Struct.Member", name)
		}
	}
	for _, g := range r.generators {
		if g.field == "" && !r.builder.ByType[g.custom.Type].Used {
			r.problem("the generator for %s is not used: nothing that is drawn has exactly that type", r.builder.Printer.Type(g.custom.Type))
		}
	}
}

func (r *run[M, S, E, D]) problem(format string, args ...any) {
	r.builder.Problems = append(r.builder.Problems, fmt.Sprintf(format, args...))
}

// logf adds a line to the log, unless it is there.
func (r *run[M, S, E, D]) logf(format string, args ...any) {
	if line := fmt.Sprintf(format, args...); !slices.Contains(r.log, line) {
		r.log = append(r.log, line)
	}
}
