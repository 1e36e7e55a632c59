package fsmtest

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/claims"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/values"
)

// mostVariants limits the combinations of one event's arguments.
const mostVariants = 256

// A run is one call of Suite.Run.
type run struct {
	*subject
	settings
	changeTests
	builder *values.Builder
	claims  *claims.Follower
	events  []*event
	// data is the domain of starting data, and starts its valid edges.
	data   *values.Domain
	starts []*input
	// sampled names what has too many combinations of edges to try them all.
	sampled []string

	// taken has the rows that some move has taken.
	taken map[rowKey]bool
	// saved has the values that have come back from JSON, in each set of active states.
	saved map[savedValue]bool
	// work counts the moves so far. One on large data counts as several.
	work  int
	loops []loop
	// loopsNamed counts the loops that have each name.
	loopsNamed map[string]int
	log        []string
}

// An event is one of the spec's, with the values to fire.
type event struct {
	name   string
	domain *values.Domain
	edges  []*input
	// compared has the arguments that also take the values of data fields.
	compared []comparedArg
	// rowsIn has its rows in each leaf, in the order that they are tried.
	rowsIn map[uint16][]*fsmimpl.Transition
}

// isLegal reports whether one of m's leaves has a row for e.
func (e *event) isLegal(m machine) bool {
	return slices.ContainsFunc(m.leaves, func(leaf uint16) bool { return e.rowsIn[leaf] != nil })
}

// An input is an event or starting data. Machines are given value itself, so that
// its pointers keep their identity. original is a deep copy, which shows whether
// a move has changed it.
type input struct {
	value, original reflect.Value
	size            int
	// event is value, if that is an event. parsed is the event after it has been
	// saved and loaded, or nil until then.
	event, parsed fsm.Event
}

func newInput(v reflect.Value) *input {
	in := &input{value: v, original: deep.Clone(v)}
	in.event, _ = reflect.TypeAssert[fsm.Event](v)
	_, in.size = deep.Hash(v)
	return in
}

// fresh returns an input that no earlier move can have spoiled.
func (in *input) fresh() *input { return newInput(deep.Clone(in.original)) }

func newRun(s *subject, suite settings) *run {
	b := &values.Builder{
		Hints:   suite.facts.hints(),
		Enums:   suite.facts.Enums,
		ByField: map[string]*values.Custom{},
		ByType:  map[reflect.Type]*values.Custom{},
		Printer: deep.NewPrinter(s.machineType),
	}
	for _, g := range suite.generators {
		if g.field == "" {
			b.ByType[g.custom.Type] = &g.custom
		} else {
			b.ByField[g.field] = &g.custom
		}
	}
	return &run{
		subject: s, settings: suite, builder: b, claims: claims.NewFollower(s.plain, suite.facts.Claims),
		taken: map[rowKey]bool{}, saved: map[savedValue]bool{}, loopsNamed: map[string]int{},
	}
}

// all goes through the phases, up to the first failure.
func (r *run) all() *failure {
	r.chooseEvents()
	r.chooseData()
	r.chooseChanges()
	if len(r.builder.Problems) > 0 {
		return nil
	}
	for _, e := range r.events {
		r.findComparedArgs(e)
	}
	f := r.chooseStarts()
	if f != nil || len(r.builder.Problems) > 0 {
		return f
	}
	r.checkGeneratorsUsed()
	if len(r.builder.Problems) > 0 {
		return nil
	}
	if f := r.exploreAll(); f != nil {
		return f
	}
	if f := r.walks(); f != nil {
		return f
	}
	r.loadEarlierForms()
	return nil
}

func (r *run) chooseEvents() {
	byName := map[string]*event{}
	for _, declared := range r.declared {
		t := reflect.TypeOf(declared.Zero)
		r.markOptional(t, declared.Args)
		members := make([]*values.Domain, t.NumField())
		for i := range members {
			members[i] = r.builder.Member(t, i)
		}
		e := &event{name: declared.Name, domain: values.Struct(t, members, mostVariants), rowsIn: map[uint16][]*fsmimpl.Transition{}}
		edges := e.domain.Edges
		if r.timed[e.name] { // a timeout gives no arguments
			edges = values.Distinct(append(slices.Clip(edges), reflect.Zero(t)))
		}
		for _, edge := range edges {
			e.edges = append(e.edges, newInput(edge))
		}
		if e.domain.Partial {
			r.sampled = append(r.sampled, "the arguments of "+e.name)
		}
		r.events, byName[e.name] = append(r.events, e), e
	}
	for leaf, row := range r.plain.AllRows() {
		if e := byName[row.Event]; e != nil {
			e.rowsIn[leaf] = append(e.rowsIn[leaf], &r.plain.Transitions[row.Number-1])
		}
	}
}

func (r *run) markOptional(t reflect.Type, fields []fsmimpl.Field) {
	for i, field := range fields {
		if key := values.Key(t, i); field.Optional {
			r.builder.Hints[key] = r.builder.Hints[key].Merge(values.Hint{Nil: true})
		}
	}
}

// checkGeneratorsUsed catches a misspelt name, or one that an edit has removed.
func (r *run) checkGeneratorsUsed() {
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

func (r *run) problem(format string, args ...any) {
	r.builder.Problems = append(r.builder.Problems, fmt.Sprintf(format, args...))
}

// logf adds a line to the log, unless it is there.
func (r *run) logf(format string, args ...any) {
	if line := fmt.Sprintf(format, args...); !slices.Contains(r.log, line) {
		r.log = append(r.log, line)
	}
}
