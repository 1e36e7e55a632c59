package resolve

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// An invariantIndex has the places of a machine's invariants.
type invariantIndex struct {
	// own has those of the machine, and ofStates the others, by the name of each field that they read.
	own, ofStates map[string][]int
	// in has those of each state.
	in map[*model.State][]int
}

// indexInvariants also finds the fields that each one reads.
func indexInvariants(m *model.Machine) invariantIndex {
	index := invariantIndex{map[string][]int{}, map[string][]int{}, map[*model.State][]int{}}
	for i, invariant := range m.Invariants {
		readers := index.own
		if !invariant.State.IsRoot() {
			readers, index.in[invariant.State] = index.ofStates, append(index.in[invariant.State], i)
		}
		for _, sel := range invariant.Expr.Reads(goexpr.Data) {
			if field := m.Field(sel.Name); field != nil && !slices.Contains(invariant.Fields, field) {
				invariant.Fields = append(invariant.Fields, field)
				readers[field.Text] = append(readers[field.Text], i)
			}
		}
	}
	return index
}

// findInvariants finds those that each row can break. Rows that set the same fields share
// one list, so the lists do not grow with rows times invariants. It returns false if they
// are too long all the same.
func (r *resolver) findInvariants(report *source.Report) bool {
	index := indexInvariants(r.m)
	r.invariants = map[*model.Row][]*model.Invariant{}
	lists, checks := map[string][]*model.Invariant{}, 0
	for _, row := range r.m.Rows {
		var fields []string
		for _, set := range row.Set {
			if index.own[set.Field.Text] != nil {
				fields = append(fields, set.Field.Text)
			}
		}
		slices.Sort(fields)
		places, looked := r.stateInvariantsOf(row, index)
		checks += looked
		key := fmt.Sprintf("%q %d", fields, places)
		if lists[key] == nil {
			for _, field := range fields {
				places = append(places, index.own[field]...)
			}
			lists[key] = r.invariantsAt(places)
			checks += len(lists[key])
		}
		if checks > maxChecks {
			report.Errorf(row.Pos, source.Limit, "the rows need more than %d checks of invariants, counting rows that set the same fields once", maxChecks)
			return false
		}
		r.invariants[row] = lists[key]
	}
	return true
}

// stateInvariantsOf returns the places of those of the states that a row may enter, or that may
// be active when it sets a field that they read. It also returns how many it has looked at.
func (r *resolver) stateInvariantsOf(row *model.Row, index invariantIndex) (places []int, looked int) {
	if len(index.in) == 0 {
		return nil, 0
	}
	for _, set := range row.Set {
		for _, i := range index.ofStates[set.Field.Text] {
			looked++
			if mayBeActiveAfter(row, r.m.Invariants[i].State) {
				places = append(places, i)
			}
		}
	}
	if row.To == nil {
		return places, looked
	}
	outermost := r.m.Root
	for i, from := range row.From {
		// All of these contain the target, so the first in the file contains the others.
		if within := r.within(row, from); i == 0 || within.Index < outermost.Index {
			outermost = within
		}
	}
	for s := range model.Enter(outermost, row.Targets()...).Possible() {
		places, looked = append(places, index.in[s]...), looked+len(index.in[s])
	}
	return places, looked
}

func mayBeActiveAfter(row *model.Row, s *model.State) bool {
	switch {
	case row.To == nil:
		return row.Any || slices.ContainsFunc(row.From, func(from *model.State) bool { return model.Together(from, s) })
	case row.To.IsHistory():
		return model.Together(row.To.Parent, s)
	default:
		return model.Together(row.To, s)
	}
}

// invariantsAt returns those at some places, each once and in order.
func (r *resolver) invariantsAt(places []int) []*model.Invariant {
	slices.Sort(places)
	var invariants []*model.Invariant
	for _, i := range slices.Compact(places) {
		invariants = append(invariants, r.m.Invariants[i])
	}
	return slices.Clip(invariants)
}
