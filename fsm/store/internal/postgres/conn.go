package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

// shortWait is how long a transaction that must not wait for a lock does so. That is long before
// the server would look for a deadlock.
const shortWait = 50 * time.Millisecond

// A conn implements [tables.Conn]. Another's transaction is left as it is, with no settings and no deadlines.
type conn struct {
	*Dialect
	tx   *sql.Tx
	mode backend.Mode
	// waits means that it may wait for the lock of an entry.
	waits bool
	// carried is a statement that is to go with the next writes.
	carried *backend.Statement

	// ctx ends the transaction, which watchdog does if the server is silent for too long. Both are nil in another's.
	ctx      context.Context
	watchdog *time.Timer
	release  func()
	// lockWait is the transaction's lock_timeout, once it has been set.
	lockWait time.Duration
	// answered is when the last statement ended, and idle how long it was until the next.
	answered time.Time
	idle     time.Duration
}

// Begin implements [tables.Dialect].
func (d *Dialect) Begin(ctx context.Context, mode backend.Mode) (tables.Conn, error) {
	c := &conn{Dialect: d, mode: mode}
	if mode.Outer != nil {
		c.tx, c.waits = mode.Outer.SQL, true
		return c, nil
	}
	leave := func() {}
	// Batches and background work have bounds of their own.
	if !mode.Skips || !mode.Shared && !mode.Endless {
		var err error
		if leave, err = d.alone.Enter(ctx); err != nil {
			return nil, err
		}
		c.waits = !mode.Skips && d.mayWait()
	}
	ctx, cancel := context.WithCancelCause(ctx)
	c.ctx, c.watchdog = ctx, time.AfterFunc(d.deadline, func() { cancel(errSilent) })
	c.release = func() {
		c.watchdog.Stop()
		cancel(nil)
		if c.waits {
			d.waiting.Add(-1)
		}
		leave()
	}
	// Whatever the server's default is, a writer that has waited for a row's lock must go on with the
	// row's new value, and only this level lets it.
	var err error
	c.tx, err = d.pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	c.watchdog.Stop()
	if err != nil {
		defer c.release()
		return nil, d.explainSilence(ctx, err)
	}
	return c, nil
}

// mayWait takes one of the places for a transaction that waits for a lock, if there is one. The rest give up at once
// and try again, so that locked entries do not use up the connections of all the others.
func (d *Dialect) mayWait() bool {
	places := maxWaiting
	if limit := tables.MaxConns(d.pool); limit > 0 {
		places = limit / 2
	}
	if int(d.waiting.Add(1)) <= places {
		return true
	}
	d.waiting.Add(-1)
	return false
}

func (c *conn) SQL() *sql.Tx { return c.tx }

func (c *conn) Query(ctx context.Context, name string, args []any, each tables.Each) error {
	return c.send(ctx, c.deadlineOf(name), c.statements[name], args, each)
}

// send runs one statement. The first of a transaction, which always returns rows, also makes its
// settings, at no cost of a round trip.
func (c *conn) send(ctx context.Context, deadline time.Duration, text string, args []any, each tables.Each) (err error) {
	if c.ctx != nil {
		if c.lockWait == 0 && each != nil {
			text = "WITH first AS (" + text + ") SELECT * FROM first WHERE (SELECT " + c.holdSetting() + " || " + c.lockSetting(false) + ") IS NOT NULL"
		}
		ctx = c.ctx
		defer c.watch(deadline, &err)()
	}
	if each == nil {
		_, err = c.tx.ExecContext(ctx, c.forSize(text), args...)
		return err
	}
	rows, err := c.tx.QueryContext(ctx, c.forSize(text), args...)
	return tables.ReadRows(rows, err, each)
}

// lockSetting returns the call that sets how long the transaction waits for a lock. The longer wait ends
// before the statement's deadline, so that it does not pass for silence.
func (c *conn) lockSetting(forUser bool) string {
	c.lockWait = shortWait
	if !c.mode.Shared && (c.waits || c.mode.Skips || forUser) {
		c.lockWait = c.deadline * 3 / 4
	}
	return "set_config('lock_timeout', '" + strconv.FormatInt(c.lockWait.Milliseconds(), 10) + "', true)"
}

// watch gives the server until a deadline to answer. The function that it returns ends that, and explains *err.
func (c *conn) watch(deadline time.Duration, err *error) func() {
	if !c.answered.IsZero() {
		c.idle = time.Since(c.answered)
	}
	c.watchdog.Reset(deadline)
	return func() {
		c.watchdog.Stop()
		c.answered = time.Now()
		*err = c.explainSilence(c.ctx, *err)
		// Of the hold timeout, the driver may see only a broken connection.
		if *err != nil && c.idle >= c.hold {
			*err = fmt.Errorf("the transaction was idle for longer than the HoldTimeout of %v: %w", c.hold, *err)
		}
	}
}

// ForRows sends the statements as one, each with an array for every parameter if it has several rows.
func (c *conn) ForRows(ctx context.Context, statements []tables.Rows, each tables.Each) error {
	var names []string
	var args []any
	for _, rows := range statements {
		if each == nil {
			c.written.Add(int64(len(rows.Values)))
		}
		switch {
		case len(rows.Values) == 1:
			names, args = append(names, rows.Name), append(args, rows.Values[0]...)
		case c.statements[rows.Name+"Many"] != "":
			names, args = append(names, rows.Name+"Many"), appendArrays(args, rows.Values)
		default: // it is too rare to have a second form
			for _, values := range rows.Values {
				if err := c.Query(ctx, rows.Name, values, each); err != nil {
					return err
				}
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	if s := c.carried; s != nil && each == nil {
		c.carried = nil
		return c.send(ctx, c.deadline, c.join(names, s.Text), append(args, s.Args...), s.Each)
	}
	return c.send(ctx, c.deadline, c.join(names, ""), args, each)
}

// Carry implements [tables.Carrier].
func (c *conn) Carry(s *backend.Statement) { c.carried = s }

// Flush implements [tables.Carrier].
func (c *conn) Flush(ctx context.Context) error {
	s := c.carried
	if s == nil {
		return nil
	}
	c.carried = nil
	return c.send(ctx, c.deadline, s.Text, s.Args, s.Each)
}

func appendArrays(args []any, rows [][]any) []any {
	var array []byte
	for column := range rows[0] {
		array = append(array[:0], '{')
		for _, row := range rows {
			array = appendElement(array, row[column])
		}
		array = append(array, '}')
		args = append(args, string(array))
	}
	return args
}

// join returns one statement that runs all the named ones, with their parameters numbered in turn.
// last, unless it is empty, is the text of one more that begins with WITH.
func (d *Dialect) join(names []string, last string) string {
	key := [2]string{strings.Join(names, " "), last}
	if text, ok := d.joined.Load(key); ok {
		return text.(string)
	}
	var parts []string
	var text string
	var statements []string
	for _, name := range names {
		statements = append(statements, d.statements[name])
	}
	if last != "" {
		statements = append(statements, strings.Replace(last, "WITH", ",", 1))
	}
	before := 0
	for i, statement := range statements {
		if i > 0 {
			parts = append(parts, fmt.Sprintf("part%d AS (%s)", i, text))
		}
		highest := 0
		text = tables.Parameter.ReplaceAllStringFunc(statement, func(parameter string) string {
			n, _ := strconv.Atoi(parameter[1:]) // it is digits
			highest = max(highest, n)
			return "$" + strconv.Itoa(before+n)
		})
		before += highest
	}
	if len(parts) > 0 {
		text = "WITH " + strings.Join(parts, ", ") + " " + text
	}
	d.joined.Store(key, text)
	return text
}

func (c *conn) Lock(ctx context.Context, keys [][]any, each tables.Each) error {
	if len(keys) > 1 {
		return c.Query(ctx, "tryLockEntries", appendArrays(nil, keys), each)
	}
	if c.waits {
		return c.send(ctx, c.deadline, c.statements["readEntry"]+" FOR UPDATE", keys[0], each)
	}
	found := false
	err := c.send(ctx, c.deadline, c.statements["readEntry"]+" FOR UPDATE SKIP LOCKED", keys[0], func(scan func(...any) error) error {
		found = true
		return each(scan)
	})
	if err != nil || found || c.mode.Skips {
		return err
	}
	return c.Query(ctx, "readExpiry", keys[0], func(func(...any) error) error { return backend.ErrLocked })
}

func (c *conn) LockNumbered(ctx context.Context, seqs any, each tables.Each) error {
	text := c.statements["readEntries"] + " FOR UPDATE"
	if c.mode.Skips {
		text += " SKIP LOCKED"
	}
	return c.send(ctx, c.deadline, text, []any{seqs}, each)
}

// Call gives the code twice a statement's deadline. That is HoldTimeout, unless that is very short.
func (c *conn) Call(ctx context.Context, f func(context.Context) error) (refusal, failure error) {
	if c.ctx == nil {
		return f(ctx), nil
	}
	if c.lockWait == shortWait && !c.mode.Shared {
		if err := c.send(ctx, c.deadline, "SELECT "+c.lockSetting(true), nil, nil); err != nil {
			return nil, err
		}
	}
	c.watchdog.Reset(2 * c.deadline)
	defer c.watchdog.Stop()
	refusal = f(c.ctx)
	if errors.Is(context.Cause(c.ctx), errSilent) {
		return nil, fmt.Errorf("a function in the transaction took longer than the HoldTimeout of %v", c.hold)
	}
	return refusal, nil
}

func (c *conn) Commit() (err error) {
	defer c.watch(c.deadline, &err)()
	return c.tx.Commit()
}

func (c *conn) End() {
	if c.ctx != nil {
		c.watchdog.Reset(c.deadline)
		_ = c.tx.Rollback() // the error that matters is the one returned
		c.release()
	}
}
