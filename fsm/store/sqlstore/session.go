package sqlstore

import (
	"context"
	"database/sql"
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

// run executes st, if the dialect has a use for it.
func (c *session) run(ctx context.Context, st statement, args ...any) (err error) {
	if stmt := c.stmt(ctx, st); stmt != nil {
		_, err = stmt.ExecContext(ctx, args...)
	} else if c.db.sql[st] != "" {
		_, err = c.tx.ExecContext(ctx, c.db.sql[st], args...)
	}
	return err
}

func (c *session) exec(ctx context.Context, st statement, args ...any) error {
	return c.db.failure(c.run(c.statementContext(ctx), st, args...))
}

func (c *session) query(ctx context.Context, st statement, each func(scanner) error, args ...any) error {
	ctx = c.statementContext(ctx)
	if stmt := c.stmt(ctx, st); stmt != nil {
		return c.db.failure(rowsOf(stmt.QueryContext(ctx, args...)).each(each))
	}
	return c.db.failure(rowsOf(c.tx.QueryContext(ctx, c.db.sql[st], args...)).each(each))
}
