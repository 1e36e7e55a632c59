// Package script is what fsmgen prove says to the program that it builds from a machine's
// generated code, and what that answers. Each message is a line of JSON. It imports only
// the standard library.
package script

import (
	"encoding/json"
	"math/big"
	"time"
)

// Marker starts each answer, since the user's package may print too.
const Marker = "fsmgen prove: "

// A Value is the part of a Go value that the prover follows. The zero Value is Go's zero.
type Value struct {
	// Number is an integer, 1 for true, the length of a slice or a map, or a time as [Nanoseconds] gives it.
	Number *big.Int `json:",omitempty"`
	Text   []byte   `json:",omitempty"`
	// IsSet means that it is not nil.
	IsSet bool `json:",omitempty"`
	// Members has those of a struct by their Go names, and a pointer's target under "".
	Members map[string]Value `json:",omitempty"`
}

// Int returns Number, or zero if there is none.
func (v Value) Int() *big.Int {
	if v.Number == nil {
		return new(big.Int)
	}
	return v.Number
}

// Nanoseconds returns how long after the zero time t is.
func Nanoseconds(t time.Time) *big.Int {
	n := big.NewInt(t.Unix() - time.Time{}.Unix())
	n.Mul(n, big.NewInt(int64(time.Second)))
	return n.Add(n, big.NewInt(int64(t.Nanosecond())))
}

// Time is the inverse of [Nanoseconds].
func Time(nanoseconds *big.Int) time.Time {
	seconds, rest := new(big.Int).DivMod(nanoseconds, big.NewInt(int64(time.Second)), new(big.Int))
	return time.Unix(seconds.Int64()+time.Time{}.Unix(), rest.Int64()).UTC()
}

// A Script makes a machine, and fires events at it.
type Script struct {
	Data   Value
	Events []Event
}

// An Event is one of the spec's, by its place among them.
type Event struct {
	Index int
	Args  Value
}

// A Request asks for a script to be played.
type Request struct {
	Machine string
	Script  Script
	// Walks is how many random walks to take as well, from the machines on the way.
	Walks int
}

// An Ending is how the last move of a script went. The creation counts as a move.
type Ending string

// The endings.
const (
	Accepted  Ending = "accepted"
	Refused   Ending = "refused"
	Invariant Ending = "invariant"
	Unsettled Ending = "unsettled"
	Panicked  Ending = "panicked"
	// Derailed means that an earlier move failed, or that a value could not be made.
	Derailed Ending = "derailed"
)

// A Machine is the state and the data of one.
type Machine struct {
	State int
	Data  Value
	// Name names its state and its active leaves.
	Name string
}

// An Outcome is what generated code has made of a script.
type Outcome struct {
	Ending Ending
	// Detail is the name of the invariant, or the value of the panic.
	Detail string
	// Before and After are on either side of the last move. A creation has no Before,
	// and only a move that was accepted has an After.
	Before, After Machine
	// Rows has the numbers of those that were taken, also on the walks.
	Rows []int
	// BrokenClaims has the places of those among the claims with with_data.
	BrokenClaims []int
	// Moves reports that one of the events, with some arguments that were tried, moves After.
	Moves bool
	// PanicsIn names the method of the definition that panics on After, if one does.
	// Detail is then the value of that panic.
	PanicsIn string
	Shown    Sequence
}

// A Sequence is a script as a person or another tool reads it.
type Sequence struct {
	// Data has the starting data as JSON, without the fields that are zero.
	Data map[string]json.RawMessage `json:"data"`
	// Events are fired in order.
	Events []ShownEvent `json:"events"`
	// Go is all of that as statements.
	Go []string `json:"go"`
}

// A ShownEvent is an event as a definition's MarshalEvent gives it.
type ShownEvent struct {
	Event string          `json:"event"`
	Args  json.RawMessage `json:"args"`
}
