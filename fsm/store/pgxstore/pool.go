package pgxstore

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

// openDB is stdlib.OpenDBFromPool with connections that know their pgx transactions.
func openDB(use poolUse) *sql.DB {
	db := sql.OpenDB(poolConnector{stdlib.GetPoolConnector(use.pool), use})
	db.SetMaxIdleConns(0) // they go back to the pool, for its other users
	return db
}

type poolConnector struct {
	driver.Connector
	poolUse
}

func (c poolConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &pooledConn{Conn: conn.(*stdlib.Conn)}, nil
}

func (c poolConnector) Driver() driver.Driver {
	d := poolDriver{c.Connector.Driver(), c.pool}
	if c.listen {
		return listeningDriver{d}
	}
	return d
}

// A poolDriver tells a store what its *sql.DB does not know of the pool.
type poolDriver struct {
	driver.Driver
	pool *pgxpool.Pool
}

var _ tables.PoolAdapter = poolDriver{}

func (d poolDriver) MaxConns() int { return int(d.pool.Stat().MaxConns()) }

func (d poolDriver) DropConns() { d.pool.Reset() }

// A listeningDriver also gives riverwork the pool, for River to listen on.
type listeningDriver struct{ poolDriver }

func (d listeningDriver) PgxPool() *pgxpool.Pool { return d.pool }

// A pooledConn is borrowed for one statement or one transaction.
type pooledConn struct {
	*stdlib.Conn
	tx pgx.Tx
}

// BeginTx needs no other options than these, since only fsmkit and River have the *sql.DB.
func (c *pooledConn) BeginTx(ctx context.Context, options driver.TxOptions) (_ driver.Tx, err error) {
	var pgxOptions pgx.TxOptions
	if sql.IsolationLevel(options.Isolation) == sql.LevelReadCommitted {
		pgxOptions.IsoLevel = pgx.ReadCommitted
	}
	c.tx, err = c.Conn.Conn().BeginTx(ctx, pgxOptions)
	if err != nil {
		return nil, err
	}
	return pooledTx{ctx, c.tx}, nil
}

func (c *pooledConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if lend(c.tx, args) {
		return driver.ResultNoRows, nil
	}
	return c.Conn.ExecContext(ctx, query, args)
}

type pooledTx struct {
	ctx context.Context
	tx  pgx.Tx
}

func (t pooledTx) Commit() error { return t.tx.Commit(t.ctx) }

func (t pooledTx) Rollback() error { return t.tx.Rollback(t.ctx) }
