// Package randomspec draws valid specs, and says what their machines must do.
//
// [Draw] gives the spec that has a number. [Machine.CheckWalks] draws scripts for it,
// with what an interpreter expects to see at each point, and a [Batch] plays
// them on the generated code.
//
// The interpreter follows appendix D of the W3C's SCXML recommendation, and shares no
// code with the compiler or the runtime. [Parse] is given the compiler by its caller,
// and a Batch runs fsmgen.
package randomspec
