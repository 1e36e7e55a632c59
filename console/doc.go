// Package console serves web pages on which an operator can see the machines in stores,
// find one that is stuck, read its history and move it on.
//
// A service mounts the handler of [New] under any prefix, behind its own sign-in. Without
// [Options.Authorize] it is read-only, and open only to the computer that it runs on.
//
// It is a module of its own, because it lays out diagrams with github.com/d2lang/dagro.
package console
