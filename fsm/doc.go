// Package fsm is the runtime of the machines that fsmgen generates.
//
// A generated machine is a plain value, and a move is a pure function of that
// value and an event. This package holds what all machines share: the errors
// of a refused move ([Rejection]), the operations that hang on a machine's
// [Definition], and [Instance], which adds a lock, a clock and hooks.
// To keep many machines, or to keep them in a database, see package store.
//
// [Define], [Explain], [Blame], [Refusals] and [Settle] are for generated code.
//
// Copies of a machine are shallow. Treat the slices, maps and pointers that
// you give to a machine, or read from a machine or a [Move], as immutable.
//
// The package and everything that it imports use only the standard library.
package fsm
