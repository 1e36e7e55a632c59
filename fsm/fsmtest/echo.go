package fsmtest

import (
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/values"
)

// An echo is an argument that meets a data field in an expression. No fixed edge
// gets past a guard such as event.amount == data.total, so the exploration also
// gives the argument whatever the field holds.
type echo struct {
	arg   int
	field []int
	// others has each combination of the other arguments' edges.
	others []reflect.Value
}

func (r *run) chooseEchoes(e *event) {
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
		seen := map[uint64]bool{}
		for _, edge := range e.domain.Edges {
			rest := withMember(edge, arg, domain.Edges[0])
			if hash, _ := deep.Hash(rest); !seen[hash] {
				seen[hash], others = true, append(others, rest)
			}
		}
		for _, field := range membersNamed(r.data.Type, r.facts.Groups[group].Fields, domain.Type) {
			e.echoes = append(e.echoes, echo{arg, field, others})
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

func withMember(v reflect.Value, i int, member reflect.Value) reflect.Value {
	changed := reflect.New(v.Type()).Elem()
	changed.Set(v)
	changed.Field(i).Set(member)
	return changed
}

// inputs returns the values of e to fire at m.
func (e *event) inputs(m machine) []*input {
	if !e.legal[m.state] {
		return e.edges[:1] // no expression will see the arguments
	}
	inputs := slices.Clip(e.edges)
	for _, echo := range e.echoes {
		held, domain := m.data.FieldByIndex(echo.field), e.domain.Members[echo.arg]
		// A move may have cut a rune in two, which no caller would.
		if slices.ContainsFunc(domain.Edges, held.Equal) || !domain.Admits(held) || !utf8.ValidString(held.String()) {
			continue
		}
		for _, rest := range echo.others {
			inputs = append(inputs, newInput(withMember(rest, echo.arg, held)))
		}
	}
	return inputs
}
