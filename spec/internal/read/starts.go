package read

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// start reads the key of that name in a field of owner, which is nil for an argument or a struct's member.
func (r *reader) start(owner *model.State, field *model.Field, n *node) {
	switch {
	case n == nil:
	case owner == nil:
		r.Errorf(n.Pos, source.BadValue, "only a field of the machine or of a state can have a start")
	case field.Retired:
		r.Errorf(n.Pos, source.BadValue, "field %q is retired, so no machine has it; remove start", field.Text)
	default:
		field.Start = r.goSource(n, "value")
	}
}

// orderStarts lists the fields of s that have a start, each after those that it reads.
func (r *reader) orderStarts(s *model.State) {
	// waiting is true for the fields that are still to be listed.
	waiting := map[*model.Field]bool{}
	declared := map[*model.Field]*model.Field{}
	for _, field := range s.Fields {
		waiting[field], declared[r.m.Field(field.Text)] = field.Start != nil, field
	}
	var visit func(path []*model.Field)
	visit = func(path []*model.Field) {
		field := path[len(path)-1]
		if !waiting[field] {
			return
		}
		for _, sel := range field.Start.Reads(goexpr.Data) {
			read := declared[r.m.Field(sel.Name)]
			if first := slices.Index(path, read); first < 0 {
				visit(append(path, read))
			} else if !field.Start.Bad {
				r.Errorf(field.Start.Pos, source.BadValue, "%s", describeStartCycle(path[first:]))
				field.Start.Bad = true
			}
		}
		waiting[field], s.Started = false, append(s.Started, field)
	}
	for _, field := range s.Fields {
		visit([]*model.Field{field})
	}
}

func describeStartCycle(cycle []*model.Field) string {
	var names []string
	for _, field := range append(slices.Clip(cycle), cycle[0]) {
		names = append(names, strconv.Quote(field.Text))
	}
	if len(cycle) == 1 {
		return "a start gives " + names[0] + " its first value, so it cannot read that field"
	}
	return "the start of " + strings.Join(names, " would need ") + "; let one of them read something else"
}
