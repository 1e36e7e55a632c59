package fsmtest

import (
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/values"
)

// A comparedArg is an argument that an expression relates to a data field. No
// edge value gets past a guard such as event.amount == data.total, so the
// searches also give the argument whatever the field holds at the time.
type comparedArg struct {
	// arg is the argument's index in the event, and field the path into the data.
	arg   int
	field []int
	// others has each combination of the other arguments' edges.
	others []reflect.Value
}

func (r *run) findComparedArgs(e *event) {
	t := e.domain.Type
	for arg, domain := range e.domain.Members {
		key := values.Key(t, arg)
		if !isScalar(domain.Type) || r.builder.ByField[key] != nil || r.builder.ByType[domain.Type] != nil {
			continue
		}
		group := slices.IndexFunc(r.facts.Groups, func(g Group) bool { return slices.Contains(g.Fields, key) })
		if group < 0 {
			continue
		}
		var others []reflect.Value
		for _, edge := range e.domain.Edges {
			others = append(others, values.With(edge, arg, domain.Edges[0]))
		}
		others = values.Distinct(others)
		for _, field := range membersNamed(r.data.Type, r.facts.Groups[group].Fields, domain.Type) {
			e.compared = append(e.compared, comparedArg{arg, field, others})
		}
	}
}

func isScalar(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return zero.CanInt() || zero.CanUint() || zero.CanFloat() || t.Kind() == reflect.String
}

// membersNamed returns the paths, through nested structs, to the members of t
// that have one of the keys and the wanted type.
func membersNamed(t reflect.Type, keys []string, wanted reflect.Type) [][]int {
	var paths [][]int
	for i := range t.NumField() {
		switch member := t.Field(i); {
		case !member.IsExported():
		case member.Type == wanted && slices.Contains(keys, values.Key(t, i)):
			paths = append(paths, []int{i})
		case member.Type.Kind() == reflect.Struct:
			for _, path := range membersNamed(member.Type, keys, wanted) {
				paths = append(paths, append([]int{i}, path...))
			}
		}
	}
	return paths
}

// inputs returns the values of e to fire at m.
func (e *event) inputs(m machine) []*input {
	if !e.isLegal(m) {
		return e.edges[:1] // no expression will see the arguments
	}
	inputs := slices.Clip(e.edges)
	for _, c := range e.compared {
		held, domain := m.data.FieldByIndex(c.field), e.domain.Members[c.arg]
		// A move may have cut a rune in two, which no caller would.
		if slices.ContainsFunc(domain.Edges, held.Equal) || !domain.Admits(held) || !utf8.ValidString(held.String()) {
			continue
		}
		for _, rest := range c.others {
			inputs = append(inputs, newInput(values.With(rest, c.arg, held)))
		}
	}
	return inputs
}
