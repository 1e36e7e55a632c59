package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
)

// transactAlone runs do for one operation: in tx, or if that is nil in a transaction of
// the store's own. key stands for the lock that it may have to wait for.
func (d *database) transactAlone(ctx context.Context, tx *Tx, key store.Key, do work) error {
	if tx != nil {
		return tx.transact(ctx, d, do)
	}
	if !d.embedded {
		leaveKey, err := d.takeKey(ctx, key)
		if err != nil {
			return err
		}
		defer leaveKey()
		leave, err := d.enter(ctx, d.alone)
		if err != nil {
			return err
		}
		defer leave()
	}
	return d.transact(ctx, &session{kind: alone}, false, do)
}

// transactInBulk runs do in a transaction that may be one of an endless series.
func (d *database) transactInBulk(ctx context.Context, kind sessionKind, do work) error {
	return d.transact(ctx, &session{kind: kind}, true, do)
}

// transact runs do in a transaction of the store's own.
func (d *database) transact(ctx context.Context, c *session, inBulk bool, do work) (err error) {
	within := newTxContext(ctx, false)
	defer within.release()
	c.db, c.hold = d, within.hold
	if d.embedded {
		release, err := c.beginEmbedded(ctx, inBulk)
		if err != nil {
			return err
		}
		defer release()
	} else if c.tx, err = d.pool.BeginTx(within.ctx, &sql.TxOptions{Isolation: d.isolation}); err != nil {
		return within.explain(d.failure(err))
	}
	defer func() { _ = c.tx.Rollback() }() // the error that matters is the one returned
	if err := c.perform(within.ctx, do); err != nil || !c.wrote {
		return within.explain(err)
	}
	if err := c.hold(); err != nil {
		return err
	}
	c.committing = true
	idle := c.idle()
	return within.explain(c.outcome(idle, commit(c.tx, c.followers)))
}

// beginEmbedded starts a transaction that has the database's write lock. It heeds ctx
// while it waits. Once it has the lock, nothing can keep it waiting.
func (c *session) beginEmbedded(ctx context.Context, inBulk bool) (release func(), err error) {
	d, start := c.db, time.Now()
	if err := d.takeWriter(ctx); err != nil {
		return nil, err
	}
	if inBulk {
		d.giveWay()
	}
	var conn *sql.Conn
	err = d.retryWhileLocked(ctx, start, func() (err error) {
		conn, err = c.tryBegin(ctx)
		return err
	})
	if err != nil {
		d.writer.leave()
		return nil, cmp.Or(ctx.Err(), d.failure(err))
	}
	d.noteLocked()
	return func() {
		_ = conn.Close() // fails only if it is closed already
		d.lastRelease = time.Now()
		d.writer.leave()
	}, nil
}

// tryBegin does not wait. The driver's own wait is unfair and cannot be interrupted, so
// it is turned off for this one step.
func (c *session) tryBegin(ctx context.Context) (_ *sql.Conn, err error) {
	conn, err := c.db.pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	ctx = c.statementContext(ctx)
	setWait := func(milliseconds int64) (err error) {
		if c.db.busyTimeout > 0 {
			_, err = conn.ExecContext(ctx, fmt.Sprint("PRAGMA busy_timeout = ", milliseconds))
		}
		return err
	}
	c.tx = nil
	if err = setWait(0); err == nil {
		c.tx, err = conn.BeginTx(ctx, nil)
	}
	if err == nil {
		_, err = c.stmt(ctx, c.db.prepared[lockDatabase]).ExecContext(ctx)
	}
	if err = cmp.Or(err, setWait(c.db.busyTimeout)); err == nil {
		return conn, nil
	}
	if c.tx != nil {
		_ = c.tx.Rollback() // as in transact
	}
	_ = conn.Close()
	return nil, err
}
