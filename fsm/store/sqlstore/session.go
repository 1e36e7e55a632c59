package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// A session is one operation's use of a transaction.
type session struct {
	db *database
	tx *sql.Tx
	// joined means that tx is the caller's.
	joined bool
	// wrote is whether there is anything to commit.
	wrote   bool
	effects []effect
	// hold marks the point of no return, after which the operation goes on
	// even if its context ends. It fails if that has happened already.
	hold func() error
	// answered is when the last statement ended, if the hold timeout applies.
	answered time.Time
}

// A transact runs work in a transaction, and undoes all of it if work fails or
// panics. It is what differs between a Store and a Joined.
type transact func(ctx context.Context, work func(context.Context, *session) error) error

// statementContext keeps SQLite from being interrupted, which would roll back
// the whole transaction. Once it has its lock it waits for nothing.
func (c *session) statementContext(ctx context.Context) context.Context {
	if c.db.embedded {
		return context.WithoutCancel(ctx)
	}
	return ctx
}

// stmt returns st as prepared for the transaction, or nil. A caller's
// transaction may come from another *sql.DB than the prepared statements.
func (c *session) stmt(ctx context.Context, st statement) *sql.Stmt {
	if c.joined || c.db.prepared[st] == nil {
		return nil
	}
	return c.tx.StmtContext(ctx, c.db.prepared[st])
}

func (c *session) text(st statement) string {
	if c.joined {
		return c.db.joinedSQL[st]
	}
	return c.db.sql[st]
}

// run executes st, if the dialect has a use for it.
func (c *session) run(ctx context.Context, st statement, args ...any) (err error) {
	if stmt := c.stmt(ctx, st); stmt != nil {
		_, err = stmt.ExecContext(ctx, args...)
	} else if text := c.text(st); text != "" {
		_, err = c.tx.ExecContext(ctx, text, args...)
	}
	return err
}

func (c *session) exec(ctx context.Context, st statement, args ...any) error {
	idle := c.idle()
	return c.outcome(idle, c.run(c.statementContext(ctx), st, args...))
}

func (c *session) query(ctx context.Context, st statement, each func(scanner) error, args ...any) error {
	ctx, idle := c.statementContext(ctx), c.idle()
	if stmt := c.stmt(ctx, st); stmt != nil {
		return c.outcome(idle, rowsOf(stmt.QueryContext(ctx, args...)).each(each))
	}
	return c.outcome(idle, rowsOf(c.tx.QueryContext(ctx, c.text(st), args...)).each(each))
}

// idle returns how long the transaction has kept the server waiting.
func (c *session) idle() time.Duration {
	if c.answered.IsZero() {
		return 0
	}
	return time.Since(c.answered)
}

// outcome dresses the error of a statement that was sent after idle. It names
// the hold timeout, of which the driver may see only a broken connection.
func (c *session) outcome(idle time.Duration, err error) error {
	if !c.joined && !c.db.embedded {
		c.answered = time.Now()
	}
	if err != nil && idle >= c.db.holdTimeout {
		err = fmt.Errorf("the transaction was idle for longer than the HoldTimeout of %v: %w", c.db.holdTimeout, err)
	}
	return c.db.failure(err)
}
