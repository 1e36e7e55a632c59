package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// A sessionKind says whose transaction a session is in.
type sessionKind int

const (
	// alone is a transaction of the store's for one operation, which may wait for locks.
	alone sessionKind = iota
	// batch is one that operations may share, so it waits for no entry's lock.
	batch
	// joined is the user's.
	joined

	kindCount
)

// A session is the use of a transaction by one operation, or by a batch of them.
type session struct {
	db   *database
	tx   *sql.Tx
	kind sessionKind
	// pending holds the rows of values that wait for flush.
	pending [bulkCount][][]any
	// wrote is whether there is anything to commit, and committing whether that was tried.
	wrote, committing bool
	followers         []follower
	// hold marks the point of no return, after which the operation goes on
	// even if its context ends. It fails if that has happened already.
	hold func() error
	// answered is when the last statement ended, if the hold timeout applies.
	answered time.Time
}

// A work is what is done in a transaction. All of it is undone if it fails or panics.
type work = func(ctx context.Context, c *session) error

func (c *session) perform(ctx context.Context, do work) error {
	if err := do(ctx, c); err != nil {
		return err
	}
	return c.flush(ctx)
}

// statementContext keeps SQLite from being interrupted, which would roll back
// the whole transaction. Once it has its lock it waits for nothing.
func (c *session) statementContext(ctx context.Context) context.Context {
	if c.db.embedded {
		return context.WithoutCancel(ctx)
	}
	return ctx
}

// stmt returns prepared as a part of the transaction, or nil. A user's transaction
// may come from another *sql.DB than the prepared statements.
func (c *session) stmt(ctx context.Context, prepared *sql.Stmt) *sql.Stmt {
	if c.kind == joined || prepared == nil {
		return nil
	}
	return c.tx.StmtContext(c.statementContext(ctx), prepared)
}

func (c *session) exec(ctx context.Context, st statement, args ...any) error {
	return c.query(ctx, st, nil, args...)
}

// query runs st, if the dialect has a use for it.
func (c *session) query(ctx context.Context, st statement, each func(scanner) error, args ...any) error {
	if text := c.db.sql[c.kind][st]; text != "" {
		return c.send(ctx, c.stmt(ctx, c.db.prepared[st]), text, each, args)
	}
	return nil
}

// send runs stmt, or text if that is nil. each reads the rows that it returns, or is nil.
func (c *session) send(ctx context.Context, stmt *sql.Stmt, text string, each func(scanner) error, args []any) (err error) {
	ctx, idle := c.statementContext(ctx), c.idle()
	switch {
	case stmt != nil && each != nil:
		err = rowsOf(stmt.QueryContext(ctx, args...)).each(each)
	case stmt != nil:
		_, err = stmt.ExecContext(ctx, args...)
	case each != nil:
		err = rowsOf(c.tx.QueryContext(ctx, text, args...)).each(each)
	default:
		_, err = c.tx.ExecContext(ctx, text, args...)
	}
	return c.outcome(idle, err)
}

// idle returns how long the transaction has kept the server waiting.
func (c *session) idle() time.Duration {
	if c.answered.IsZero() {
		return 0
	}
	return time.Since(c.answered)
}

// outcome returns the error for the caller of a statement that was sent after idle. It
// names the hold timeout, of which the driver may see only a broken connection.
func (c *session) outcome(idle time.Duration, err error) error {
	if c.kind != joined && !c.db.embedded {
		c.answered = time.Now()
	}
	if err != nil && idle >= c.db.holdTimeout {
		err = fmt.Errorf("the transaction was idle for longer than the HoldTimeout of %v: %w", c.db.holdTimeout, err)
	}
	return c.db.failure(err)
}
