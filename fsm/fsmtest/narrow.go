package fsmtest

import (
	"reflect"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
)

// mostValuesPerField limits the values of one field that count as new, since a
// counter has no end of them.
const mostValuesPerField = 12

// A narrowing picks the machines that the narrow search goes on from.
type narrowing struct {
	// byLeaf asks what is new in each active leaf, and not in the parallel state around
	// them. So a row of one region is followed in each state of another.
	byLeaf bool
	seen   map[uint16]*seenInState
}

func newNarrowing(byLeaf bool) *narrowing { return &narrowing{byLeaf, map[uint16]*seenInState{}} }

type seenInState struct {
	// rows has the rows that have led to the state.
	rows map[int]bool
	// values has the hashes of each field's values, with nested structs flattened.
	values []map[uint64]bool
}

// keeps records that some rows have led to m. It reports whether m is the first to
// reach its state by one of them, or has a value in some field that is new there.
func (n *narrowing) keeps(m machine, rows []rowKey) (isNew bool) {
	states, hashes := []uint16{m.state}, memberHashes(nil, m.data)
	if n.byLeaf {
		states = m.leaves
	}
	for _, s := range states {
		if n.seen[s] == nil {
			n.seen[s] = &seenInState{rows: map[int]bool{}}
			isNew = true
		}
		isNew = n.seen[s].add(rows, hashes) || isNew
	}
	return isNew
}

func (seen *seenInState) add(rows []rowKey, hashes []uint64) (isNew bool) {
	for _, row := range rows {
		isNew = isNew || !seen.rows[row.number]
		seen.rows[row.number] = true
	}
	for i, hash := range hashes {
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
