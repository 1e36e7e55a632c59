// Package engine works out what an operation does to one stored machine, as a
// [Change] that the store has only to write. It also reads histories and plans
// queries. It holds no entries, so each store adds only locking and storage.
//
// Package store imports this one, so the structs of store's that are needed here
// are repeated, and the compiler checks each conversion between the two.
//
// It imports only the standard library, fsm and internal packages.
package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/addon"
)

// An Engine moves the machines of one spec.
type Engine[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	Def *fsm.Definition[M, S, E]
	// Encoded sends every value and event through JSON and goes on with what
	// comes back, so that what is recorded is exactly what happened.
	Encoded bool
	// Spec is a positive number that tells this spec from its other versions.
	Spec int64
	// Regions is whether a machine can be in several leaf states at once, and Indexed
	// whether any field has an index.
	Regions, Indexed bool
	// Tracer is that of the store's link.
	Tracer *atomic.Pointer[addon.Tracer]
}

// New returns the engine for def.
func New[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], encoded bool) *Engine[M, S, E] {
	g := &Engine[M, S, E]{Def: def, Encoded: encoded}
	table := def.Table()
	g.Regions = slices.ContainsFunc(table.States, func(s fsmimpl.TypedState[S]) bool { return s.Parallel })
	g.Indexed = len(table.Indexes) > 0
	if encoded {
		g.Spec = Hash(fingerprint(def)...)
	}
	return g
}

func fingerprint[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E]) []string {
	table := def.Table()
	parts := []string{table.Fingerprint}
	for _, index := range table.Indexes {
		parts = append(parts, index.Name)
	}
	return parts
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

// Encode calls the machine's own method, because json.Marshal would rewrite
// the bytes of a json.RawMessage within it.
func (g *Engine[M, S, E]) Encode(m M) ([]byte, error) {
	marshaler, ok := any(m).(json.Marshaler)
	if !ok {
		return nil, fmt.Errorf("%T is not a generated machine", m)
	}
	encoded, err := marshaler.MarshalJSON()
	if err == nil && !utf8.Valid(encoded) {
		return nil, errNotUTF8
	}
	return encoded, err
}

var errNotUTF8 = errors.New("it holds raw JSON that is not UTF-8")

// Decode returns the machine whose JSON form is encoded. That runs the spec's
// invariants on data that an earlier spec wrote, so a panic is an error too.
func (g *Engine[M, S, E]) Decode(encoded []byte) (m M, err error) {
	defer Rescue(&err)
	unmarshaler, ok := any(&m).(json.Unmarshaler)
	if !ok {
		return m, fmt.Errorf("%T is not a generated machine", m)
	}
	if err := unmarshaler.UnmarshalJSON(encoded); err != nil {
		return m, err
	}
	if m.State() == 0 {
		return m, errors.New("the value is null")
	}
	return m, nil
}

// LoadEvent returns an event that was stored, perhaps under an earlier spec.
func (g *Engine[M, S, E]) LoadEvent(name, args string) (e E, err error) {
	defer Rescue(&err)
	return g.Def.LoadEvent(name, []byte(args))
}

// Rescue turns a panic into an error, when deferred.
func Rescue(err *error) {
	if r := recover(); r != nil {
		*err = Aborted(r)
	}
}
