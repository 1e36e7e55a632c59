package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
)

// transact runs work in a transaction of the store's own, and then its hooks.
func (d *database) transact(ctx context.Context, work func(context.Context, *session) error) error {
	c, run := &session{db: d}, transactOnServer
	if d.embedded {
		run = transactEmbedded
	}
	committing, err := run(ctx, c, work)
	if committing {
		announce(c.effects)
	}
	return err
}

func transactOnServer(ctx context.Context, c *session, work func(context.Context, *session) error) (committing bool, err error) {
	t := newTether(ctx)
	defer t.release()
	c.hold = t.hold
	if c.tx, err = c.db.pool.BeginTx(t.ctx, &sql.TxOptions{Isolation: c.db.isolation}); err != nil {
		return false, t.explain(c.db.failure(err))
	}
	committing, err = c.complete(t.ctx, work)
	return committing, t.explain(err)
}

// transactEmbedded heeds ctx while it waits. Once it has the lock, nothing can
// keep it waiting.
func transactEmbedded(ctx context.Context, c *session, work func(context.Context, *session) error) (committing bool, err error) {
	start := time.Now()
	if err := c.db.takeTurn(ctx); err != nil {
		return false, err
	}
	defer func() { <-c.db.turn }()
	var conn *sql.Conn
	err = c.db.patiently(ctx, start, func() (err error) {
		conn, err = c.beginImmediate(ctx)
		return err
	})
	if err != nil {
		return false, cmp.Or(ctx.Err(), c.db.failure(err))
	}
	defer conn.Close()
	c.hold = sync.OnceValue(ctx.Err)
	return c.complete(context.WithoutCancel(ctx), work)
}

// takeTurn waits for the writers of this process that came first.
func (d *database) takeTurn(ctx context.Context) error {
	select {
	case d.turn <- struct{}{}:
		return nil // without the cost of a timer
	default:
	}
	select {
	case d.turn <- struct{}{}:
		return nil
	case <-time.After(lockPatience):
		return fmt.Errorf("%w: table %s: earlier writes have kept the database locked for %v", store.ErrConflict, d.table, lockPatience)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// beginImmediate starts a transaction that has the database's write lock.
func (c *session) beginImmediate(ctx context.Context) (*sql.Conn, error) {
	conn, err := c.db.pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	ctx = c.statementContext(ctx)
	if c.tx, err = conn.BeginTx(ctx, nil); err == nil {
		if err = c.run(ctx, lockDatabase); err == nil {
			return conn, nil
		}
		_ = c.tx.Rollback() // as in complete
	}
	_ = conn.Close() // fails only if it is closed already
	return nil, err
}

// complete runs work and ends the transaction. It reports whether it came to a
// commit, which leaves the effects to be announced.
func (c *session) complete(ctx context.Context, work func(context.Context, *session) error) (committing bool, err error) {
	defer func() { _ = c.tx.Rollback() }() // the error that matters is the one returned
	if err := work(ctx, c); err != nil || !c.wrote {
		return false, err
	}
	if err := c.hold(); err != nil {
		return false, err
	}
	idle := c.idle()
	return true, c.outcome(idle, commit(c.tx, c.effects))
}
