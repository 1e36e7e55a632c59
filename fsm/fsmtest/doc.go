// Package fsmtest tests any generated machine. "fsmgen generate --tests" writes
// a file that declares a [Suite], as TaskTests for a machine named task, and a
// test that runs it. To add generators, starting data or properties, call the
// suite's methods from an init function in a test file of your own.
//
// A run explores the machine breadth first with values from the edges of the
// spec's expressions, and then walks it with random ones. It checks that:
//
//   - no expression panics, whether in a move, a timeout or Available;
//   - no move is refused by an invariant;
//   - no move, accepted or refused, changes the machine that it was given, or
//     the event;
//   - final states absorb;
//   - machines and events come back from JSON, and a replayed move ends the same.
//
// It imports fsm and rapid. Only tests should import it.
package fsmtest
