// Package sqlstore is the [store.Store] that outlives its process. It keeps
// machines in SQLite or PostgreSQL through database/sql, and you choose the
// driver.
//
// A move writes its event and the new value in one transaction, under a lock on
// the entry. That is the only coordination, so any number of processes can share
// the tables. To make a move part of a transaction of your own, see [Join]. To write in a
// change's transaction, see [Store.BeforeChange], and to follow all changes, [Store.Changes].
//
// The package imports only the standard library, fsm, store and their internals.
package sqlstore
