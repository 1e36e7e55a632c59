package backend

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// A Scope is the whole store, or one namespace.
type Scope struct {
	All       bool
	Namespace string
}

// A Page is a stretch of numbered items: entries by their order of creation, or
// records by their versions.
type Page struct {
	// The items' numbers are from Low to High.
	Low, High int64
	Limit     int
	// Newest means that the page starts from High.
	Newest bool
}

// Pass moves the start of the page past the item numbered last.
func (p *Page) Pass(last int64) {
	if p.Newest {
		p.High = last - 1
	} else {
		p.Low = last + 1
	}
}

// A Plan is a query that has been checked against the spec.
type Plan struct {
	Scope
	Page Page
	// States are as the query has them. Within holds each state that they select, by name or
	// through a parent, or else every state.
	States, Within []uint16
	// InRegion means that a machine's State does not tell whether it is selected.
	InRegion bool
	Where    []fsmimpl.Match
	// ParentID, unless empty, selects the children of that entry in the namespace.
	ParentID string
	// UpdatedBefore and EnteredBefore are Never if they are not set.
	UpdatedBefore, EnteredBefore Micros
	// Now is the time of the query.
	Now Micros
}

// Hash returns a positive number for a list of texts. SQL stores keep such
// numbers, so the function never changes.
func Hash(parts ...string) int64 {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return int64(binary.BigEndian.Uint64(hash.Sum(nil))>>1) | 1
}

// SpecNumber returns the number that tells a spec from its other versions.
func SpecNumber(table *fsmimpl.Table) int64 {
	parts := []string{table.Fingerprint}
	for _, index := range table.Indexes {
		parts = append(parts, index.Name)
	}
	return Hash(parts...)
}
