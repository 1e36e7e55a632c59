// Package fsmimpl supports the code that fsmgen generates. Do not use it in
// code that you write: the only promise is that generated files keep working.
//
// It imports only the standard library and fsm's internal packages.
package fsmimpl

// Each generated file names the version that it needs, so that a runtime that is
// too old for it fails at compile time.
const (
	// SupportsVersion1 is for files that fill in Table.Rows themselves.
	SupportsVersion1 = true
	// SupportsVersion2 is for files that give Table.Transitions in their place, and whose
	// Code may also be a Chart, Regions, Settling, Timed, Indexed or Changed.
	SupportsVersion2 = true
)
