package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"sync"
	"time"
)

// commitGrace is how long a transaction that is past the point of no return
// may outlast its context. It only matters when the server stops answering.
const commitGrace = 30 * time.Second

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

// transact runs work in a transaction of the store's own, and then its hooks.
func (d *database) transact(ctx context.Context, work func(context.Context, *session) error) error {
	effects, err := d.attempt(ctx, work)
	announce(effects)
	return err
}

// attempt is transact, but returns the effects that are left to announce.
func (d *database) attempt(ctx context.Context, work func(context.Context, *session) error) ([]effect, error) {
	if d.embedded {
		select {
		case d.turn <- struct{}{}:
			defer func() { <-d.turn }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	t := newTether(ctx)
	defer t.release()
	c := &session{db: d, hold: t.hold}
	if err := d.patiently(ctx, func() error { return c.begin(t.ctx) }); err != nil {
		return nil, t.explain(d.failure(err))
	}
	defer func() { _ = c.tx.Rollback() }() // a failed rollback drops the connection
	if err := work(t.ctx, c); err != nil || !c.wrote {
		return nil, t.explain(err)
	}
	if err := t.hold(); err != nil {
		return nil, err
	}
	return c.effects, t.explain(d.failure(commit(c.tx, c.effects)))
}

func (c *session) begin(ctx context.Context) (err error) {
	if c.tx, err = c.db.pool.BeginTx(ctx, &sql.TxOptions{Isolation: c.db.isolation}); err != nil {
		return err
	}
	if err = c.run(ctx, lockDatabase); err != nil {
		_ = c.tx.Rollback() // as in attempt
	}
	return err
}

// A tether ties a transaction to its caller's context until hold. So an
// operation that returns the context's error has changed nothing: a commit is
// not abandoned halfway, with its outcome unknown.
type tether struct {
	caller, ctx context.Context
	cancel      context.CancelFunc
	stop        func() bool

	mu   sync.Mutex
	held bool
}

func newTether(caller context.Context) *tether {
	t := &tether{caller: caller}
	t.ctx, t.cancel = context.WithCancel(context.WithoutCancel(caller))
	t.stop = context.AfterFunc(caller, func() {
		if t.isHeld() {
			select {
			case <-t.ctx.Done():
			case <-time.After(commitGrace):
			}
		}
		t.cancel()
	})
	return t
}

func (t *tether) isHeld() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.held
}

func (t *tether) hold() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.caller.Err(); err != nil && !t.held {
		return err
	}
	t.held = true
	return nil
}

func (t *tether) release() {
	t.stop()
	t.cancel()
}

// explain replaces an error that the end of the context caused.
func (t *tether) explain(err error) error {
	switch {
	case err == nil || t.caller.Err() == nil:
		return err
	case !t.isHeld():
		return t.caller.Err()
	case t.ctx.Err() != nil:
		// Not wrapped: it must not pass for the context's own error.
		return fmt.Errorf("sqlstore: gave up %v after the context ended, and the move may have been committed: %s", commitGrace, err.Error())
	default:
		return err
	}
}
