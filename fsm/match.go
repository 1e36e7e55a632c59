package fsm

import "github.com/fsmkit/fsmkit/fsm/fsmimpl"

// A Match selects the stored machines in which an indexed field has one value.
// Generated code has a function that makes one for each field with "index: true",
// such as OrderByCustomerID. Matches are comparable.
type Match = fsmimpl.Match

// Matches returns the match that m meets for each of the spec's indexed fields.
func (d *Definition[M, S, E]) Matches(m M) []Match { return d.plain.Matches(fsmimpl.Box(&m)) }
