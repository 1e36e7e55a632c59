// Package fsmimpl is the runtime without its types. Generated code describes a spec to it
// in a [Table], and fsmkit's own packages work on any machine through a [Definition]. Do not
// use it in code that you write: it changes from release to release.
//
// A state is a uint16 here, and zero stands for the machine itself.
//
// It imports only the standard library, roworder and fsm's internal packages.
package fsmimpl

// SupportsVersion3 is what generated files name, so that a file from another version of
// fsmgen fails to compile. It takes the next number whenever they need something new.
const SupportsVersion3 = true
