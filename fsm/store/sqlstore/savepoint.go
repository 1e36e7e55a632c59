package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm/store"
)

var errRolledBack = errors.New("SQLite rolled it back when an earlier statement failed")

// transact runs one operation under a savepoint, so that its failure leaves the
// transaction as it was, and usable. Where that cannot be, it ends it.
func (t *Tx) transact(ctx context.Context, d *database, work func(context.Context, *session) error) (err error) {
	if t.lost != nil {
		return t.lost
	}
	within := newTxContext(ctx, false)
	defer within.release()
	c := &session{db: d, tx: t.tx, kind: joined, hold: within.hold}
	if err := t.enter(ctx, c); err != nil {
		return err
	}
	earlier, returned := len(t.followers), false
	defer func() {
		if returned && err == nil {
			if err = c.control(ctx, releaseSavepoint); err == nil {
				t.followers = append(t.followers, c.followers...)
				return
			}
		}
		// A check may have used another store, or ended the transaction.
		t.followers = t.followers[:min(earlier, len(t.followers))]
		if failure := c.control(ctx, rollbackSavepoint, releaseSavepoint); failure != nil {
			err = t.lose(cmp.Or(err, failure))
		}
	}()
	err = within.explain(c.perform(within.ctx, work))
	returned = true
	return err
}

// enter takes the database's lock, if it has one, and sets the savepoint.
func (t *Tx) enter(ctx context.Context, c *session) error {
	if err := c.intact(ctx); err != nil {
		return t.lose(err)
	}
	switch err := c.control(ctx, lockDatabase, savepoint); {
	case err == nil || errors.Is(err, sql.ErrTxDone):
		return err
	case errors.Is(err, store.ErrConflict) && c.db.embedded:
		return fmt.Errorf("%w; so that your transactions wait for SQLite's lock, open it with _txlock=immediate and a busy_timeout", err)
	default:
		return t.lose(err)
	}
}

// lose ends the transaction. Were it left open after SQLite has rolled it back,
// each of the caller's later statements would commit by itself.
func (t *Tx) lose(cause error) error {
	if t.lost == nil {
		_ = t.Rollback() // fails if the database has done so already
		t.lost = fmt.Errorf("sqlstore: the whole transaction is lost: %w (%w)", cause, sql.ErrTxDone)
	}
	return t.lost
}

// control runs statements that the end of ctx must not cut short, since that
// would cost the caller the transaction.
func (c *session) control(ctx context.Context, statements ...statement) error {
	t := newTxContext(ctx, true)
	defer t.release()
	for _, st := range statements {
		if err := c.exec(t.ctx, st); err != nil {
			return t.explain(err)
		}
	}
	return nil
}

// intact checks that no statement of the user's has made SQLite roll back
// the transaction, which database/sql does not notice. Only then can another
// begin, and that one keeps what follows from committing.
func (c *session) intact(ctx context.Context) error {
	if c.db.embedded && c.exec(ctx, beginAgain) == nil {
		return errRolledBack
	}
	return nil
}
