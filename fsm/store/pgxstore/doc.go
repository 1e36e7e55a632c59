// Package pgxstore opens a [sqlstore.Store] on a pgx pool, and lets it take part in a pgx transaction.
// It is an adapter of connections: the store, its tables and its promises are those of package sqlstore.
//
// Its stores also tell each other of their commits, with NOTIFY and LISTEN, so that waiters, timeouts and
// readers of the feed in other processes need not wait for a poll.
//
// The package imports pgx, fsm, sqlstore and their internals.
package pgxstore
