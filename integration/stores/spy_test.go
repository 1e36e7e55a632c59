package stores

import (
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"sync"
	"sync/atomic"
	"testing"
)

// A spy stands between a pool and its real driver, and counts what passes.
type spy struct {
	driver.Driver
	commits, rows atomic.Int64
	// onCommit, if set, is called before each commit.
	onCommit atomic.Pointer[func()]

	mu sync.Mutex
	// peak is the most connections that have been open at once.
	open, peak int
	// queries holds the latest arguments of each.
	queries map[string][]any
}

// spied returns d as it is reached through a new spy.
func spied(t *testing.T, d database) (database, *spy) {
	s := &spy{Driver: d.connect(t).Driver(), queries: map[string][]any{}}
	d.Driver = rand.Text()
	sql.Register(d.Driver, s)
	return d, s
}

// holdCommit keeps the next commit waiting until release is called.
func (s *spy) holdCommit(t *testing.T) (release func()) {
	held, release := context.WithCancel(t.Context())
	s.onCommit.Store(new(func() {
		s.onCommit.Store(nil)
		<-held.Done()
	}))
	return release
}

func (s *spy) opened(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open += n
	s.peak = max(s.peak, s.open)
}

func (s *spy) Open(dsn string) (driver.Conn, error) {
	conn, err := s.Driver.Open(dsn)
	if err != nil {
		return nil, err
	}
	s.opened(1)
	return spyConn{conn.(fullConn), s}, nil
}

type fullConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ExecerContext
	driver.QueryerContext
}

type spyConn struct {
	fullConn
	spy *spy
}

func (c spyConn) Close() error {
	c.spy.opened(-1)
	return c.fullConn.Close()
}

func (c spyConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	tx, err := c.fullConn.BeginTx(ctx, options)
	return spyTx{tx, c.spy}, err
}

func (c spyConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = arg.Value
	}
	c.spy.mu.Lock()
	c.spy.queries[query] = values
	c.spy.mu.Unlock()
	rows, err := c.fullConn.QueryContext(ctx, query, args)
	return spyRows{rows, c.spy}, err
}

// Prepare leaves the work until the statement is run, so that it passes through c.
func (c spyConn) Prepare(query string) (driver.Stmt, error) {
	return spyStmt{conn: c, query: query}, nil
}

type spyStmt struct {
	driver.Stmt // for the methods that database/sql no longer calls
	conn        spyConn
	query       string
}

func (spyStmt) Close() error  { return nil }
func (spyStmt) NumInput() int { return -1 }

func (s spyStmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.query, args)
}

func (s spyStmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.query, args)
}

type spyTx struct {
	driver.Tx
	spy *spy
}

func (tx spyTx) Commit() error {
	if f := tx.spy.onCommit.Load(); f != nil {
		(*f)()
	}
	tx.spy.commits.Add(1)
	return tx.Tx.Commit()
}

type spyRows struct {
	driver.Rows
	spy *spy
}

func (r spyRows) Next(dest []driver.Value) error {
	err := r.Rows.Next(dest)
	if err == nil {
		r.spy.rows.Add(1)
	}
	return err
}
