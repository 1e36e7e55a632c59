package pgxstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"runtime"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// Join is [sqlstore.Join] for a pgx transaction. Go on using tx for your own statements, but commit and roll back
// through the handle: committing tx itself keeps the moves and their jobs, and runs no hook.
//
// tx must not be nested in another, or else the hooks would run before the real commit.
func Join(tx pgx.Tx) *sqlstore.Tx {
	conn := &joinedConn{tx: tx}
	conn.ctx, conn.leave = context.WithCancel(context.Background())
	db := sql.OpenDB(conn)
	defer db.Close()                      // the transaction goes on
	sqlTx, _ := db.BeginTx(conn.ctx, nil) // nothing in it can fail
	handle := sqlstore.Join(sqlTx)
	// A *sql.Tx has a goroutine, which would otherwise be left behind by a caller who ends only tx.
	runtime.AddCleanup(handle, func(leave context.CancelFunc) { leave() }, conn.leave)
	return handle
}

// A joinedConn presents a pgx transaction to database/sql, as a connector, its one connection, and the transaction on that.
type joinedConn struct {
	tx pgx.Tx
	// ctx ends once the handle has no more use.
	ctx   context.Context
	leave context.CancelFunc
}

func (c *joinedConn) Connect(context.Context) (driver.Conn, error) { return c, nil }

func (c *joinedConn) Driver() driver.Driver { return stdlib.GetDefaultDriver() }

func (c *joinedConn) Begin() (driver.Tx, error) { return c, nil }

func (c *joinedConn) Close() error { return nil }

func (c *joinedConn) Commit() error {
	defer c.leave()
	return explainClosed(c.tx.Commit(context.Background()))
}

func (c *joinedConn) Rollback() error {
	if c.ctx.Err() != nil { // the handle has been dropped, and the transaction is still its owner's
		return nil
	}
	defer c.leave()
	return explainClosed(c.tx.Rollback(context.Background()))
}

// explainClosed has pgx's error for a transaction that has ended match that of database/sql too.
func explainClosed(err error) error {
	if errors.Is(err, pgx.ErrTxClosed) {
		return errors.Join(err, sql.ErrTxDone)
	}
	return err
}

// CheckNamedValue leaves every value to pgx.
func (c *joinedConn) CheckNamedValue(*driver.NamedValue) error { return nil }

func (c *joinedConn) Prepare(string) (driver.Stmt, error) {
	return nil, errors.New("pgxstore: a joined transaction prepares no statements; use Exec or Query, which pgx prepares by itself")
}

func (c *joinedConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if lend(c.tx, args) {
		return driver.ResultNoRows, nil
	}
	tag, err := c.tx.Exec(ctx, query, appendValues(nil, args)...)
	return driver.RowsAffected(tag.RowsAffected()), explainClosed(err)
}

// QueryContext asks for text, which is how database/sql takes the types that it does not know.
func (c *joinedConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	rows, err := c.tx.Query(ctx, query, appendValues([]any{pgx.QueryResultFormats{pgx.TextFormatCode}}, args)...)
	if err != nil {
		return nil, explainClosed(err)
	}
	// The columns, and most errors, come with the first row.
	r := &joinedRows{rows: rows, types: c.tx.Conn().TypeMap(), hasRow: rows.Next()}
	if !r.hasRow && rows.Err() != nil {
		return nil, rows.Err()
	}
	return r, nil
}

func appendValues(values []any, args []driver.NamedValue) []any {
	for _, arg := range args {
		values = append(values, arg.Value)
	}
	return values
}

// joinedRows is one row ahead of its reader.
type joinedRows struct {
	rows   pgx.Rows
	types  *pgtype.Map
	hasRow bool
}

func (r *joinedRows) Columns() (names []string) {
	for _, field := range r.rows.FieldDescriptions() {
		names = append(names, field.Name)
	}
	return names
}

func (r *joinedRows) Close() error {
	r.rows.Close()
	return r.rows.Err()
}

func (r *joinedRows) Next(dest []driver.Value) (err error) {
	if !r.hasRow {
		if err := r.rows.Err(); err != nil {
			return err
		}
		return io.EOF
	}
	for i, text := range r.rows.RawValues() {
		dest[i], err = r.decode(r.rows.FieldDescriptions()[i].DataTypeOID, text)
		if err != nil {
			return err
		}
	}
	r.hasRow = r.rows.Next()
	return nil
}

func (r *joinedRows) decode(oid uint32, text []byte) (driver.Value, error) {
	if text == nil {
		return nil, nil
	}
	if known, ok := r.types.TypeForOID(oid); ok {
		return known.Codec.DecodeDatabaseSQLValue(r.types, oid, pgx.TextFormatCode, text)
	}
	return string(text), nil
}
