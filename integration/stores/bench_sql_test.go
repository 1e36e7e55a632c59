package stores

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

func BenchmarkSQLiteMove(b *testing.B)   { benchmarkMove(b, newSQLite) }
func BenchmarkPostgresMove(b *testing.B) { benchmarkMove(b, newPostgres) }

const (
	benchEntries = 4096
	benchCallers = 32
)

// filled returns a database of orders that hold for as long as given once they are reserved.
func filled(b *testing.B, newDatabase func(testing.TB) database, hold time.Duration) database {
	d := newDatabase(b)
	s, _ := openOrders(b, d.unsynced())
	m := newOrder(b, order.OrderData{Hold: hold})
	inParallel(b, benchCallers, benchEntries, func(i int) error { return errOf(s.Create(b.Context(), key(strconv.Itoa(i)), m)) })
	ok(b, s.Close())
	return d
}

// inParallel has callers share the calls of f for the numbers below n, and returns the time
// for each.
func inParallel(b *testing.B, callers, n int, f func(i int) error) time.Duration {
	start := time.Now()
	must(b, together(callers, func(caller int) error {
		for i := caller; i < n; i += callers {
			if err := f(i); err != nil {
				return err
			}
		}
		return nil
	}))
	return time.Since(start) / time.Duration(n)
}

// benchmarkMove reports the store's rate as a multiple of a hand-written transaction's, with
// each database's default durability.
func benchmarkMove(b *testing.B, newDatabase func(testing.TB) database) {
	for _, callers := range []int{1, benchCallers} {
		b.Run(fmt.Sprint("callers=", callers), func(b *testing.B) {
			s, _ := openOrders(b, filled(b, newDatabase, 0))
			times := interleave(b,
				moves(b, callers, func(ctx context.Context, k store.Key, e order.OrderEvent) error { return errOf(s.Fire(ctx, k, e)) }),
				moves(b, callers, newHandWritten(b, filled(b, newDatabase, 0)).fire))
			b.ReportMetric(times[0], "ns/move")
			b.ReportMetric(times[1]/times[0], "x-hand-written")
		})
	}
	b.Run("timeouts", func(b *testing.B) {
		times := interleave(b,
			timeouts(b, filled(b, newDatabase, -time.Second)),
			moves(b, benchCallers, newHandWritten(b, filled(b, newDatabase, 0)).fire))
		b.ReportMetric(times[0], "ns/timeout")
		b.ReportMetric(times[1]/times[0], "x-hand-written")
	})
}

// moves returns a contender that takes each order to another state in turn.
func moves(b *testing.B, callers int, fire func(context.Context, store.Key, order.OrderEvent) error) func() time.Duration {
	ctx, made, round := b.Context(), 0, 32*callers
	events := []order.OrderEvent{order.OrderEventReserve{}, order.OrderEventLapse{}}
	return func() time.Duration {
		defer func() { made += round }()
		return inParallel(b, callers, round, func(i int) error {
			// Neighbours in time are not neighbours in the table.
			return fire(ctx, key(strconv.Itoa((made+i)*1237%benchEntries)), events[(made+i)/benchEntries%2])
		})
	}
}

// timeouts returns a contender that starts a store in which every order is overdue.
func timeouts(b *testing.B, d database) func() time.Duration {
	filler, _ := open(b, d.unsynced(), order.OrderMachine, sqlstore.Options{Paused: true})
	db := d.connect(b)
	return func() time.Duration {
		inParallel(b, benchCallers, benchEntries, func(i int) error {
			return errOf(filler.Fire(b.Context(), key(strconv.Itoa(i*1237%benchEntries)), order.OrderEventReserve{}))
		})
		s, err := sqlstore.Open(b.Context(), db, d.Dialect, order.OrderMachine, sqlstore.Options{Paused: true})
		must(b, err)
		defer s.Close()
		var fired sync.WaitGroup
		fired.Add(benchEntries)
		s.OnMove(func(context.Context, store.Key, order.OrderMove) { fired.Done() })
		start := time.Now()
		s.Start()
		fired.Wait()
		return time.Since(start) / benchEntries
	}
}

// handWritten is the transaction that a careful user would write, with prepared
// statements: read the row under a lock, move, update, and record the event.
// It has a connection for each caller on PostgreSQL, and one on SQLite, which is its
// fastest. Its tables are like the store's, but they have been analysed.
type handWritten struct {
	db                   *sql.DB
	read, update, record *sql.Stmt
}

func newHandWritten(b *testing.B, d database) *handWritten {
	lock, connections := " FOR UPDATE", benchCallers
	if d.Dialect == sqlstore.SQLite {
		d.DSN, lock, connections = d.DSN+"?_txlock=immediate", "", 1
	}
	db := d.connect(b)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	execute(b, db, `ANALYZE fsm_order`)
	prepare := func(query string) *sql.Stmt {
		stmt, err := db.Prepare(query)
		ok(b, err)
		return stmt
	}
	return &handWritten{
		db:     db,
		read:   prepare(`SELECT seq, value FROM fsm_order WHERE namespace = $1 AND id = $2` + lock),
		update: prepare(`UPDATE fsm_order SET state = $1, version = $2, value = $3, updated_at = $4 WHERE seq = $5`),
		record: prepare(`INSERT INTO fsm_order_history (seq, version, event, args, at) VALUES ($1, $2, $3, $4, $5)`),
	}
}

func (h *handWritten) fire(ctx context.Context, k store.Key, event order.OrderEvent) error {
	tx, err := h.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var seq int64
	var value []byte
	var m order.Order
	if err := tx.StmtContext(ctx, h.read).QueryRowContext(ctx, k.Namespace, k.ID).Scan(&seq, &value); err != nil {
		return err
	}
	if err := cmp.Or(m.UnmarshalJSON(value), m.Fire(event)); err != nil {
		return err
	}
	value, valueErr := m.MarshalJSON()
	name, args, eventErr := order.OrderMachine.MarshalEvent(event)
	now, version := time.Now().UnixMicro(), int64(m.Version())
	_, updateErr := tx.StmtContext(ctx, h.update).ExecContext(ctx, m.State().String(), version, string(value), now, seq)
	_, recordErr := tx.StmtContext(ctx, h.record).ExecContext(ctx, seq, version, name, string(args), now)
	if err := cmp.Or(valueErr, eventErr, updateErr, recordErr); err != nil {
		return err
	}
	return tx.Commit()
}
