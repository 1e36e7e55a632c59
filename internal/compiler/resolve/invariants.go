package resolve

import (
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// findInvariants finds the fields that each invariant reads, and from them the
// invariants that each row can break. Rows that set the same fields share one
// list, so the lists do not grow with rows times invariants. It returns false
// if they are too long all the same.
func (r *resolver) findInvariants(report *source.Report) bool {
	// readers has, by a field's name, the indexes of the invariants that read it.
	readers := map[string][]int{}
	for i, invariant := range r.m.Invariants {
		for _, sel := range invariant.Expr.Reads(goexpr.Data) {
			if field := r.m.Field(sel.Name); field != nil && !slices.Contains(invariant.Fields, field) {
				invariant.Fields = append(invariant.Fields, field)
				readers[field.Text] = append(readers[field.Text], i)
			}
		}
	}
	r.invariants = map[*model.Row][]*model.Invariant{}
	lists, checks := map[string][]*model.Invariant{}, 0
	for _, row := range r.m.Rows {
		var fields []string
		for _, set := range row.Set {
			if readers[set.Field.Text] != nil {
				fields = append(fields, set.Field.Text)
			}
		}
		slices.Sort(fields)
		key := strings.Join(fields, "\n")
		if lists[key] == nil {
			lists[key] = r.invariantsOn(fields, readers)
			if checks += len(lists[key]); checks > maxChecks {
				report.Errorf(row.Pos, source.Limit, "the rows need more than %d checks of invariants, counting rows that set the same fields once", maxChecks)
				return false
			}
		}
		r.invariants[row] = lists[key]
	}
	return true
}

// invariantsOn returns the invariants that read any of the fields, in file order.
func (r *resolver) invariantsOn(fields []string, readers map[string][]int) []*model.Invariant {
	var indexes []int
	for _, field := range fields {
		indexes = append(indexes, readers[field]...)
	}
	slices.Sort(indexes)
	var invariants []*model.Invariant
	for _, i := range slices.Compact(indexes) {
		invariants = append(invariants, r.m.Invariants[i])
	}
	return slices.Clip(invariants)
}
