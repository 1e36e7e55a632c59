// Package postgres locks, reads and writes a store's tables in PostgreSQL. Every statement that
// it starts has a deadline, so a connection that has gone silent holds nothing up for long.
//
// It imports only the standard library, backend and tables.
package postgres

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

//go:embed statements.sql
var ownStatements string

//go:embed schema
var schema embed.FS

// Unless the pool has a limit of its own, these bound the connections that a store has in use: for
// queries, and for the transactions of one operation. Only some of the latter may wait for a lock.
const (
	maxReaders = 8
	maxAlone   = 16
	maxWaiting = maxAlone / 2
)

const (
	// maxHoldTimeout fits the server's setting, which is milliseconds in 32 bits.
	maxHoldTimeout = 24 * 24 * time.Hour
	// slowFactor is how many times the usual deadline a statement gets that reads a whole table.
	slowFactor = 20
	// maxMigrationWait is how long a migration goes on trying to lock the tables.
	maxMigrationWait = 30 * time.Second
)

// Dialect implements [tables.Dialect].
type Dialect struct {
	pool       *sql.DB
	table      string
	statements map[string]string
	// hold is Options.HoldTimeout, and deadline how long the server may take to answer.
	hold, deadline time.Duration
	report         func(error)

	readers, alone *tables.Limiter
	// waiting counts the transactions that may wait for a lock.
	waiting atomic.Int32
	// highest is the highest number of an entry so far, and written counts the rows that this process has written.
	highest, written atomic.Int64
	// joined has the text of each set of statements that has been sent as one.
	joined sync.Map
	// checking is set while the pool's idle connections are being checked, and checks waits for that.
	checking atomic.Bool
	checks   sync.WaitGroup
}

// New returns the dialect for the store whose main table is named. report is told of connections that go silent.
func New(pool *sql.DB, table string, hold time.Duration, report func(error)) *Dialect {
	hold = min(hold, maxHoldTimeout)
	return &Dialect{
		pool: pool, table: table, statements: tables.Statements(ownStatements, table), hold: hold, deadline: max(hold/2, time.Second), report: report,
		readers: tables.NewLimiter(pool, maxReaders), alone: tables.NewLimiter(pool, maxAlone),
	}
}

// Name implements [tables.Dialect].
func (d *Dialect) Name() string { return "postgres" }

// Statement implements [tables.Dialect].
func (d *Dialect) Statement(name string) string { return d.statements[name] }

// Script implements [tables.Dialect].
func (d *Dialect) Script(from int) string { return tables.Script(schema, d.table, from) }

// Prepare implements [tables.Dialect]. The drivers cache statements themselves, in a way that suits the user's pooler.
func (d *Dialect) Prepare(context.Context) error { return nil }

// Close implements [tables.Dialect].
func (d *Dialect) Close() error {
	d.checks.Wait()
	return nil
}

// Configure implements [tables.Dialect].
func (d *Dialect) Configure(ctx context.Context) error {
	var encoding string
	err := d.query(ctx, d.deadline, `SELECT current_setting('server_encoding')`, nil, func(scan func(...any) error) error { return scan(&encoding) })
	// SQL_ASCII stores bytes as they come.
	if err == nil && encoding != "UTF8" && encoding != "SQL_ASCII" {
		return fmt.Errorf("the database's encoding is %s, which cannot hold all text; create it with ENCODING 'UTF8'", encoding)
	}
	return err
}

// Migrate implements [tables.Dialect]. Processes queue for an advisory lock. The one that has it waits for the
// tables until past deadlock_timeout, which is when autovacuum gives way, and then lets others have a turn.
func (d *Dialect) Migrate(ctx context.Context, f func(*sql.Tx) error) error {
	const waitPastAutovacuum = `SELECT set_config('lock_timeout', (setting::bigint + 500)::text, true) FROM pg_settings WHERE name = 'deadlock_timeout'`
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		err := tables.InTransaction(ctx, d.pool, sql.LevelReadCommitted, func(tx *sql.Tx) error {
			if _, err := tx.ExecContext(ctx, "SELECT "+d.holdSetting()+"; "+d.statements["lockSchema"]+"; "+waitPastAutovacuum); err != nil {
				return err
			}
			return f(tx)
		})
		if err == nil || time.Since(start) > maxMigrationWait || d.Classify(err) != tables.LockTimeout && d.Classify(err) != tables.Conflict {
			return err
		}
	}
}

// holdSetting ends with the transaction. It is rounded up, because zero would mean no limit.
func (d *Dialect) holdSetting() string {
	return fmt.Sprintf(`set_config('idle_in_transaction_session_timeout', '%d', true)`, (d.hold + time.Millisecond - 1).Milliseconds())
}

// Classify implements [tables.Dialect].
func (d *Dialect) Classify(err error) tables.Class {
	var coded interface{ SQLState() string }
	if !errors.As(err, &coded) {
		return tables.Other
	}
	switch code := coded.SQLState(); {
	case code == "40001" || code == "40P01": // serialization_failure, deadlock_detected
		return tables.Conflict
	case code == "55P03": // lock_not_available
		return tables.LockTimeout
	case code == "25006" || code == "42501": // read_only_sql_transaction, insufficient_privilege
		return tables.ReadOnly
	case strings.HasPrefix(code, "23") || strings.HasPrefix(code, "55") || strings.HasPrefix(code, "P0"):
		return tables.Refused
	default:
		return tables.Other
	}
}

// List implements [tables.Dialect].
func (d *Dialect) List(items []any) any {
	array := []byte{'{'}
	for _, item := range items {
		array = appendElement(array, item)
	}
	return string(append(array, '}'))
}

// appendElement adds a value to the text of an array that has been opened.
func appendElement(array []byte, value any) []byte {
	if len(array) > 1 {
		array = append(array, ',')
	}
	switch value := value.(type) {
	case int64:
		return strconv.AppendInt(array, value, 10)
	case bool:
		return strconv.AppendBool(array, value)
	case string:
		array = append(array, '"')
		for i := range len(value) {
			if value[i] == '"' || value[i] == '\\' {
				array = append(array, '\\')
			}
			array = append(array, value[i])
		}
		return append(array, '"')
	default:
		return append(array, "NULL"...)
	}
}

// Saw implements [tables.Dialect].
func (d *Dialect) Saw(seq int64) {
	if seq > d.highest.Load() {
		d.highest.Store(seq)
	}
}

// forSize marks a statement with the rough size of the tables. A connection keeps the plan of a text until the
// tables are analysed, and a plan that was made for small ones reads them whole. So the text changes as they grow.
func (d *Dialect) forSize(text string) string {
	return text + " -- size " + strconv.Itoa(bits.Len64(uint64(d.highest.Load()+d.written.Load())/64)/2)
}

// Deadline returns how long the server may take over an ordinary statement.
func (d *Dialect) Deadline() time.Duration { return d.deadline }

// deadlineOf returns how long the server may take over a statement.
func (d *Dialect) deadlineOf(name string) time.Duration {
	if strings.HasPrefix(name, "count") || name == "startCounting" || name == "listUnconverted" || name == "readEntering" {
		return slowFactor * d.deadline
	}
	return d.deadline
}

// Query implements [tables.Dialect].
func (d *Dialect) Query(ctx context.Context, name string, args []any, each tables.Each) error {
	leave, err := d.readers.Enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	return d.query(ctx, d.deadlineOf(name), d.forSize(d.statements[name]), args, each)
}

func (d *Dialect) query(ctx context.Context, deadline time.Duration, text string, args []any, each tables.Each) error {
	ctx, cancel := context.WithTimeoutCause(ctx, deadline, errSilent)
	defer cancel()
	rows, err := d.pool.QueryContext(ctx, text, args...)
	return d.explainSilence(ctx, tables.ReadRows(rows, err, each))
}

// errSilent wraps nothing, since it must not pass for the error of the caller's context.
var errSilent = errors.New("the database did not answer in time, which is half of HoldTimeout, so the connection was given up")

// explainSilence replaces the error of a statement that has missed its deadline.
func (d *Dialect) explainSilence(ctx context.Context, err error) error {
	if err == nil || !errors.Is(context.Cause(ctx), errSilent) {
		return err
	}
	if d.checking.CompareAndSwap(false, true) {
		d.checks.Go(d.checkIdle)
	}
	return errSilent
}

// checkIdle pings the pool's idle connections all at once, which drops those that are silent too. After a
// failover they all are, and each would otherwise cost one more statement its deadline.
func (d *Dialect) checkIdle() {
	defer d.checking.Store(false)
	if adapter, ok := d.pool.Driver().(tables.PoolAdapter); ok {
		adapter.DropConns()
	}
	ctx, cancel := context.WithTimeout(context.Background(), d.deadline/4)
	defer cancel()
	var pings, taken sync.WaitGroup
	for range d.pool.Stats().Idle {
		taken.Add(1)
		pings.Go(func() {
			conn, err := d.pool.Conn(ctx)
			taken.Done()
			if err == nil {
				_ = conn.PingContext(ctx) // the driver closes one that fails
				taken.Wait()              // or else another of these might get the same one
				_ = conn.Close()
			}
		})
	}
	go d.report(fmt.Errorf("sqlstore: table %s: %w", d.table, errSilent))
	pings.Wait()
}
