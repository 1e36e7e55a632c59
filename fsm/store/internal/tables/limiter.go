package tables

import (
	"context"
	"database/sql"
)

// A PoolAdapter is the driver of a *sql.DB that keeps no connections, and borrows each from another pool.
type PoolAdapter interface {
	MaxConns() int
	// DropConns has that pool replace its connections, each once it is not in use.
	DropConns()
}

// MaxConns returns the limit on a pool's connections, or zero.
func MaxConns(pool *sql.DB) int {
	if adapter, ok := pool.Driver().(PoolAdapter); ok {
		return adapter.MaxConns()
	}
	return pool.Stats().MaxOpenConnections
}

// A Limiter bounds how many of a pool's connections a store uses for one purpose, unless the pool
// has a limit of its own. Callers get their places in order of arrival.
type Limiter struct {
	pool   *sql.DB
	places chan struct{}
}

// NewLimiter returns a limiter with that many places.
func NewLimiter(pool *sql.DB, places int) *Limiter {
	return &Limiter{pool, make(chan struct{}, places)}
}

// Enter waits for a place.
func (l *Limiter) Enter(ctx context.Context) (leave func(), err error) {
	select {
	case l.places <- struct{}{}:
		return l.leave, nil
	default:
	}
	if MaxConns(l.pool) > 0 {
		return func() {}, nil
	}
	select {
	case l.places <- struct{}{}:
		return l.leave, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *Limiter) leave() { <-l.places }

// InTransaction commits what f does, unless that fails.
func InTransaction(ctx context.Context, pool *sql.DB, isolation sql.IsolationLevel, f func(*sql.Tx) error) error {
	tx, err := pool.BeginTx(ctx, &sql.TxOptions{Isolation: isolation})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // the error that matters is the one returned
	if err := f(tx); err != nil {
		return err
	}
	return tx.Commit()
}
