package stores

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

func BenchmarkSQLiteMove(b *testing.B)   { benchmarkMove(b, newSQLite) }
func BenchmarkPostgresMove(b *testing.B) { benchmarkMove(b, newPostgres) }

// benchmarkMove reports the store's throughput as a share of a hand-written
// transaction's: on the same tables, and on bare ones that have no index for
// listing. Without waiting for the disk, the store's own work shows the most.
func benchmarkMove(b *testing.B, newDatabase func(testing.TB) database) {
	for _, synced := range []bool{true, false} {
		b.Run(fmt.Sprint("synced=", synced), func(b *testing.B) {
			fill := func() (*orders, database) {
				d := newDatabase(b)
				s, _ := openOrders(b, d.unsynced())
				for i := range benchEntries {
					create(b, s, strconv.Itoa(i), order.OrderData{})
				}
				ok(b, s.Close())
				if !synced {
					d = d.unsynced()
				}
				s, _ = open(b, d, order.OrderMachine, sqlstore.Options{Paused: true})
				return s, d
			}
			s, _ := fill()
			s.Start()
			_, indexed := fill()
			_, bare := fill()
			for _, index := range []string{"namespace", "state", "namespace_state", "due", "expiry", "finish", "namespace_finish"} {
				execute(b, bare.connect(b), `DROP INDEX fsm_order_by_`+index)
			}
			times := interleave(b,
				moves(b, func(ctx context.Context, k store.Key, e order.OrderEvent) error { return errOf(s.Fire(ctx, k, e)) }),
				moves(b, newHandWritten(b, indexed).fire),
				moves(b, newHandWritten(b, bare).fire))
			b.ReportMetric(times[0], "ns/move")
			b.ReportMetric(times[1]/times[0], "x-hand-written")
			b.ReportMetric(times[2]/times[0], "x-bare")
		})
	}
}

const benchEntries = 1000

// moves returns a contender that takes each order to another state in turn.
func moves(b *testing.B, fire func(context.Context, store.Key, order.OrderEvent) error) func() time.Duration {
	ctx, made := b.Context(), 0
	events := []order.OrderEvent{order.OrderEventReserve{}, order.OrderEventLapse{}}
	return func() time.Duration {
		return timeEach(20, func(int) {
			must(b, fire(ctx, key(strconv.Itoa(made%benchEntries)), events[made/benchEntries%2]))
			made++
		})
	}
}

// handWritten is the transaction that a careful user would write, with prepared
// statements: read the row under a lock, move, update, and record the event.
type handWritten struct {
	db                   *sql.DB
	read, update, record *sql.Stmt
}

func newHandWritten(b *testing.B, d database) *handWritten {
	lock := " FOR UPDATE"
	if d.Dialect == sqlstore.SQLite {
		file, settings, _ := strings.Cut(d.DSN, "?")
		d.DSN, lock = file+"?_txlock=immediate&"+settings, ""
	}
	db := d.connect(b)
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
