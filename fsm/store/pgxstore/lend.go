package pgxstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

// WithTx calls f with the pgx transaction behind tx, and returns its error. It is for the functions that a store runs
// in a change's transaction, such as those of BeforeChange, so that they can use code written for pgx.
//
// f must not use tx, or end the transaction, or keep it. WithTx fails unless tx is on a pool of
// [Open] or comes from [Join].
func WithTx(tx *sql.Tx, f func(pgx.Tx) error) error {
	// f runs as a statement of tx. So if the move's context ends, database/sql does not roll back under it.
	l := &loan{f: f}
	_, err := tx.ExecContext(context.Background(), "SELECT 'pgxstore.WithTx'", l)
	switch {
	case l.made:
		return l.err
	case errors.Is(err, sql.ErrTxDone):
		return err
	default:
		return core.Invalid("pgxstore.WithTx needs a transaction that comes from pgxstore.Open or pgxstore.Join")
	}
}

// A loan is the argument of the statement that WithTx makes.
type loan struct {
	f    func(pgx.Tx) error
	made bool
	err  error
}

// lend reports whether args are those of WithTx, and if so calls its function.
func lend(tx pgx.Tx, args []driver.NamedValue) bool {
	if len(args) != 1 {
		return false
	}
	l, isLoan := args[0].Value.(*loan)
	if isLoan {
		l.made = true
		l.err = l.f(tx)
	}
	return isLoan
}
