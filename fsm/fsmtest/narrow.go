package fsmtest

import (
	"reflect"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
)

// mostValuesPerField limits the values of one field that count as new, since a
// counter has no end of them.
const mostValuesPerField = 12

// A narrowing picks the machines that the narrow search goes on from. It has
// what has been seen in each state.
type narrowing map[uint16]*seenInState

type seenInState struct {
	// rows has the rows that have led to the state.
	rows map[int]bool
	// values has the hashes of each field's values, with nested structs flattened.
	values []map[uint64]bool
}

// keeps records that a row has led to m. It reports whether m is the first to
// reach its state by that row, or has a value in some field that is new there.
func (n narrowing) keeps(m machine, row int) bool {
	if n[m.state] == nil {
		n[m.state] = &seenInState{rows: map[int]bool{}}
	}
	seen := n[m.state]
	isNew := !seen.rows[row]
	seen.rows[row] = true
	for i, hash := range memberHashes(nil, m.data) {
		if i == len(seen.values) {
			seen.values = append(seen.values, map[uint64]bool{})
		}
		if field := seen.values[i]; !field[hash] && len(field) < mostValuesPerField {
			field[hash], isNew = true, true
		}
	}
	return isNew
}

func memberHashes(hashes []uint64, v reflect.Value) []uint64 {
	if v.Kind() != reflect.Struct {
		hash, _ := deep.Hash(v)
		return append(hashes, hash)
	}
	for i := range v.NumField() {
		hashes = memberHashes(hashes, v.Field(i))
	}
	return hashes
}
