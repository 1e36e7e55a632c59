// Package fsmtest tests any generated machine. "fsmgen generate --tests" writes
// a file that declares a [Suite], as TaskTests for a machine named task, and a
// test that runs it. To add generators, starting data or properties, call the
// suite's methods from an init function in a test file of your own.
//
// A run tries sequences of events. Their arguments, and the data of new machines,
// are mostly edge values: zero, the spec's constants, and the values next to
// those. It has four phases, and stops at the first failure:
//
//  1. A breadth-first search tries every short sequence. If that is all there
//     is to try, the run goes on to phase 4.
//  2. A narrow search skips machines that are much like earlier ones, and so
//     reaches states that are far from the start. With regions, a second one
//     tries each region's rows in each state of the others.
//  3. Loops that change a counter are repeated up to its limit, and searched from.
//  4. Random walks try values between the edges.
//
// At each move it checks that:
//
//   - no expression panics, whether in a move, a timeout or Available;
//   - no move is refused by an invariant;
//   - no move, accepted or refused, changes the machine that it was given, or
//     the event;
//   - no live machine is stuck, and the claims with with_data hold;
//   - no move leaves a finished machine, and automatic rows come to an end;
//   - machines and events come back from JSON, and a replayed move ends the same.
//
// Last, it undoes each backfill and split in the JSON that it has saved, and checks
// that loading the result does not panic and gives the same each time.
//
// It imports fsm and rapid. Only tests should import it.
package fsmtest
