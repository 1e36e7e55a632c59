package fsmtest

import (
	"reflect"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
)

// mostNovel is how many values of one field count as news. A counter has no end
// of them.
const mostNovel = 12

// A novelty picks, from many structs of one type, a few that show each value of
// each field. It has the hashes seen so far for each member, at any depth.
type novelty []map[uint64]bool

// adds records v, and reports whether some member has a value not seen before.
func (n *novelty) adds(v reflect.Value) bool {
	news := false
	for i, hash := range memberHashes(nil, v) {
		if i == len(*n) {
			*n = append(*n, map[uint64]bool{})
		}
		if seen := (*n)[i]; !seen[hash] && len(seen) < mostNovel {
			seen[hash], news = true, true
		}
	}
	return news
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
