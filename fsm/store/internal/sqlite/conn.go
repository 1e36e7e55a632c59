package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

// How a store waits for the lock, which it has to ask for again and again.
const (
	MaxLockWait  = 30 * time.Second
	minLockPause = 100 * time.Microsecond
	maxLockPause = time.Millisecond
)

// SQLite gives its lock to whoever asks at the right moment. So after batches have kept it for
// maxStretch, the store leaves it free for long enough that other stores will ask. SQLite's own busy
// handler asks only every 100 ms, so it gets a longer gap after maxRush, well within the usual busy timeout.
const (
	maxStretch = 25 * time.Millisecond
	shortGap   = 2 * maxLockPause
	maxRush    = 3 * time.Second
	longGap    = 110 * time.Millisecond
)

// A conn implements [tables.Conn]. It has the lock of the whole database, so nothing can keep it waiting.
// Its statements do not heed their contexts, since to interrupt SQLite rolls back the whole transaction.
type conn struct {
	*Dialect
	tx *sql.Tx
	// own is the connection, unless the transaction is another's.
	own *sql.Conn
}

// Begin implements [tables.Dialect].
func (d *Dialect) Begin(ctx context.Context, mode backend.Mode) (tables.Conn, error) {
	c := &conn{Dialect: d}
	if mode.Outer != nil {
		c.tx = mode.Outer.SQL
		if err := c.join(ctx); err != nil {
			return nil, err
		}
		return c, nil
	}
	start := time.Now()
	queued, err := d.takeWriter(ctx)
	if err != nil {
		return nil, err
	}
	d.giveWay(mode.Endless, queued)
	if err := d.retryWhileLocked(ctx, start, func() error { return c.tryBegin(ctx) }); err != nil {
		<-d.writer
		return nil, err
	}
	d.noteLocked()
	return c, nil
}

func (c *conn) join(ctx context.Context) error {
	if err := c.checkIntact(ctx); err != nil {
		return err
	}
	err := c.Query(ctx, "lockDatabase", nil, nil)
	if err != nil && c.Classify(err) == tables.Conflict {
		return fmt.Errorf("%w; so that your transactions wait for SQLite's lock, open it with _txlock=immediate and a busy_timeout", err)
	}
	return err
}

var errLockedTooLong = errors.New("the database is locked by this store's earlier writes, and has been for " + MaxLockWait.String())

// takeWriter waits for the writers of this process that came first, and reports whether there were any.
func (d *Dialect) takeWriter(ctx context.Context) (queued bool, err error) {
	select {
	case d.writer <- struct{}{}:
		return false, nil // this has not cost a timer
	default:
	}
	select {
	case d.writer <- struct{}{}:
		return true, nil
	case <-time.After(MaxLockWait):
		return true, errLockedTooLong
	case <-ctx.Done():
		return true, ctx.Err()
	}
}

// giveWay is called with the turn to write. A caller that comes alone leaves gaps enough by itself.
func (d *Dialect) giveWay(endless, queued bool) {
	switch {
	case (endless || queued) && d.busyTimeout > 0 && d.lastRelease.Sub(d.rushBegan) >= maxRush:
		time.Sleep(longGap - time.Since(d.lastRelease))
	case endless && d.lastRelease.Sub(d.stretchBegan) >= maxStretch:
		time.Sleep(shortGap - time.Since(d.lastRelease))
	}
}

// noteLocked records that the store has just taken the lock.
func (d *Dialect) noteLocked() {
	now := time.Now()
	gap := now.Sub(d.lastRelease)
	if gap >= shortGap {
		d.stretchBegan = now
	}
	if gap >= longGap {
		d.rushBegan = now
	}
}

// tryBegin does not wait. The driver's own wait is unfair and cannot be interrupted, so
// it is turned off for this one step.
func (c *conn) tryBegin(ctx context.Context) (err error) {
	c.own, err = c.pool.Conn(ctx)
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	setWait := func(milliseconds int64) (err error) {
		if c.busyTimeout > 0 {
			_, err = c.own.ExecContext(ctx, fmt.Sprint("PRAGMA busy_timeout = ", milliseconds))
		}
		return err
	}
	c.tx = nil
	err = setWait(0)
	if err == nil {
		c.tx, err = c.own.BeginTx(ctx, nil)
	}
	if err == nil {
		err = c.Query(ctx, "lockDatabase", nil, nil)
	}
	err = cmp.Or(err, setWait(c.busyTimeout))
	if err != nil {
		c.release()
	}
	return err
}

func (c *conn) release() {
	if c.tx != nil {
		_ = c.tx.Rollback() // the error that matters is the one returned
	}
	_ = c.own.Close() // it fails only if it is closed already
}

// retryWhileLocked repeats attempt while it fails for another's lock, until MaxLockWait
// after start. That is what lets SQLite work with no busy timeout set.
func (d *Dialect) retryWhileLocked(ctx context.Context, start time.Time, attempt func() error) error {
	for pause := minLockPause; ; pause = min(2*pause, maxLockPause) {
		err := attempt()
		if err == nil || d.Classify(err) != tables.Conflict || time.Since(start) > MaxLockWait {
			return err
		}
		// A lock that is kept for this long is not a store's, so there is no gap to catch.
		if time.Since(start) > time.Second {
			pause = 20 * maxLockPause
		}
		time.Sleep(pause/2 + rand.N(pause/2))
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

func (c *conn) SQL() *sql.Tx { return c.tx }

func (c *conn) Query(ctx context.Context, name string, args []any, each tables.Each) error {
	return c.run(ctx, name, [][]any{args}, each)
}

// run costs no round trip for each row. Another's transaction may come from another *sql.DB than the
// prepared statements.
func (c *conn) run(ctx context.Context, name string, values [][]any, each tables.Each) (err error) {
	ctx = context.WithoutCancel(ctx)
	var stmt *sql.Stmt
	if prepared := c.prepared[name]; prepared != nil && c.own != nil {
		stmt = c.tx.StmtContext(ctx, prepared)
	} else if len(values) > 1 {
		if stmt, err = c.tx.PrepareContext(ctx, c.statements[name]); err != nil {
			return err
		}
		defer stmt.Close()
	}
	for _, args := range values {
		var rows *sql.Rows
		switch {
		case stmt != nil && each != nil:
			rows, err = stmt.QueryContext(ctx, args...)
		case stmt != nil:
			_, err = stmt.ExecContext(ctx, args...)
		case each != nil:
			rows, err = c.tx.QueryContext(ctx, c.statements[name], args...)
		default:
			_, err = c.tx.ExecContext(ctx, c.statements[name], args...)
		}
		if each != nil {
			err = tables.ReadRows(rows, err, each)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) ForRows(ctx context.Context, statements []tables.Rows, each tables.Each) error {
	for _, rows := range statements {
		if err := c.run(ctx, rows.Name, rows.Values, each); err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) Lock(ctx context.Context, keys [][]any, each tables.Each) error {
	return c.run(ctx, "readEntry", keys, each)
}

func (c *conn) LockNumbered(ctx context.Context, seqs any, each tables.Each) error {
	return c.Query(ctx, "readEntries", []any{seqs}, each)
}

func (c *conn) Call(ctx context.Context, f func(context.Context) error) (refusal, failure error) {
	refusal = f(ctx)
	return refusal, c.checkIntact(ctx)
}

// checkIntact finds out whether a statement of the user's has made SQLite roll back the transaction, which
// database/sql does not notice. Only then can another begin, and that one keeps what follows from committing.
func (c *conn) checkIntact(ctx context.Context) error {
	if _, err := c.tx.ExecContext(context.WithoutCancel(ctx), "BEGIN"); err == nil {
		return errors.New("SQLite rolled it back when an earlier statement failed")
	}
	return nil
}

func (c *conn) Commit() error { return c.tx.Commit() }

func (c *conn) End() {
	if c.own != nil {
		c.release()
		c.lastRelease = time.Now()
		<-c.writer
	}
}
