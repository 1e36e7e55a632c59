// Package deadlines gives every statement on a pool a deadline. River fetches jobs under a context
// that never ends, so without one a connection that goes silent would stop a queue for good.
//
// It imports only the standard library.
package deadlines

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"time"
)

// Wrap returns a pool that passes its statements on to pool. One whose context has no deadline gets
// limit. Closing the result leaves pool open.
func Wrap(pool *sql.DB, limit time.Duration) *sql.DB { return sql.OpenDB(connector{pool, limit}) }

type connector struct {
	pool  *sql.DB
	limit time.Duration
}

func (c connector) Connect(context.Context) (driver.Conn, error) { return &conn{connector: c}, nil }
func (c connector) Driver() driver.Driver                        { return c.pool.Driver() }

// A conn holds one of the pool's connections only during a statement or a transaction.
type conn struct {
	connector
	// tx is the transaction under way, if any, and abandon ends it.
	tx      *sql.Tx
	abandon context.CancelFunc
}

// target returns where a statement goes, and its context.
func (c *conn) target(ctx context.Context) (target, context.Context, context.CancelFunc) {
	cancel := func() {}
	if _, hasDeadline := ctx.Deadline(); !hasDeadline {
		ctx, cancel = context.WithTimeout(ctx, c.limit)
	}
	if c.tx != nil {
		return c.tx, ctx, cancel
	}
	return c.pool, ctx, cancel
}

type target interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	to, ctx, cancel := c.target(ctx)
	defer cancel()
	return to.ExecContext(ctx, query, values(args)...)
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	to, ctx, cancel := c.target(ctx)
	inner, err := to.QueryContext(ctx, query, values(args)...)
	if err != nil {
		cancel()
		return nil, err
	}
	return rows{inner, cancel}, nil
}

func values(args []driver.NamedValue) []any {
	plain := make([]any, len(args))
	for i, arg := range args {
		plain[i] = arg.Value
	}
	return plain
}

// CheckNamedValue leaves every argument to the pool's own driver.
func (*conn) CheckNamedValue(*driver.NamedValue) error { return nil }

func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (_ driver.Tx, err error) {
	ctx, c.abandon = context.WithCancel(ctx)
	defer time.AfterFunc(c.limit, c.abandon).Stop()
	c.tx, err = c.pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.IsolationLevel(options.Isolation), ReadOnly: options.ReadOnly})
	if err != nil {
		c.abandon()
		return nil, err
	}
	return c, nil
}

func (c *conn) Commit() error   { return c.end(c.tx.Commit) }
func (c *conn) Rollback() error { return c.end(c.tx.Rollback) }

func (c *conn) end(how func() error) error {
	defer c.abandon()
	defer time.AfterFunc(c.limit, c.abandon).Stop()
	c.tx = nil
	return how()
}

func (*conn) Prepare(string) (driver.Stmt, error) { return nil, errors.ErrUnsupported }
func (*conn) Begin() (driver.Tx, error)           { return nil, errors.ErrUnsupported }
func (*conn) Close() error                        { return nil }

type rows struct {
	inner  *sql.Rows
	cancel context.CancelFunc
}

func (r rows) Columns() []string {
	columns, _ := r.inner.Columns() // it fails only once they are closed
	return columns
}

func (r rows) Next(dest []driver.Value) error {
	if !r.inner.Next() {
		if err := r.inner.Err(); err != nil {
			return err
		}
		return io.EOF
	}
	pointers := make([]any, len(dest))
	for i := range dest {
		pointers[i] = (*any)(&dest[i])
	}
	return r.inner.Scan(pointers...)
}

func (r rows) Close() error {
	defer r.cancel()
	return r.inner.Close()
}
