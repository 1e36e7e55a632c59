// Package store holds many machines of one spec, each under a [Key].
//
// A [Store] checks every move against the value that it holds, fires timeouts
// whether or not anyone is looking, keeps history, and lets finished machines
// go when their retention ends or their room is needed. [Memory] does so
// within one process. Package sqlstore does so in SQLite or PostgreSQL, and
// package storetest holds the suite that all of them pass.
//
// The package imports only the standard library, fsm and their internals.
package store
