package stores

import (
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"modernc.org/sqlite"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

// crowd is how many entries of each kind the store holds while its work is
// counted. An operation that scans any kind stands out.
const crowd = 5000

// fillCrowd stores live entries with deadlines and finished ones with
// retentions, then a few in another namespace, last in every order.
func fillCrowd(t *testing.T, s *orders, db *sql.DB) {
	for i, id := range []string{"live", "finished"} {
		ok(t, errOf(s.CreateWith(t.Context(), key(id), newOrder(t, order.OrderData{TTL: time.Hour}), store.Policy{Retention: time.Hour})))
		if i == 1 {
			ok(t, errOf(s.Fire(t.Context(), key(id), order.OrderEventPay{})))
		}
	}
	const copied = `state, version, created_at, updated_at, finished_at, due_at, expires_at, retention, evictable, deadlines, value`
	for i := 1; i < crowd; i *= 2 {
		execute(t, db, fmt.Sprintf(`INSERT INTO fsm_order (namespace, id, %s) SELECT namespace, id || '.%d', %[1]s FROM fsm_order ORDER BY seq LIMIT %[3]d`,
			copied, i, 2*min(i, crowd-i)))
	}
	execute(t, db, `INSERT INTO fsm_order_history (seq, version, at, args) SELECT seq, 0, 0, value FROM fsm_order WHERE seq > 2`)
	for _, id := range []string{"x", "y", "z"} {
		rare := store.Key{Namespace: "rare", ID: id}
		ok(t, errOf(s.Create(t.Context(), rare, newOrder(t, order.OrderData{}))))
		ok(t, errOf(s.Fire(t.Context(), rare, order.OrderEventArchive{})))
	}
	execute(t, db, `ANALYZE fsm_order`, `ANALYZE fsm_order_history`)
}

// everyOperation returns each operation, as a function of a number that makes
// its keys unique.
func everyOperation(t *testing.T, s *orders) map[string]func(n int) {
	ctx := t.Context()
	cycle := func(namespace string, n int, policy store.Policy) store.Key {
		k := store.Key{Namespace: namespace, ID: fmt.Sprint(policy, n)}
		ok(t, errOf(s.CreateWith(ctx, k, newOrder(t, order.OrderData{}), policy)))
		ok(t, errOf(s.Fire(ctx, k, order.OrderEventPay{})))
		return k
	}
	operations := map[string]func(int){
		"get": func(int) { ok(t, errOf(s.Get(ctx, key("live")))) },
		"fire and verify": func(int) {
			ok(t, errors.Join(errOf(s.Fire(ctx, key("live"), order.OrderEventAdd{})), s.Verify(ctx, key("live"))))
		},
		"create and delete":    func(n int) { ok(t, s.Delete(ctx, cycle("shop", n, store.Policy{}))) },
		"evict":                func(n int) { cycle("shop", n, store.Policy{Capacity: 2*crowd + 3}) },
		"evict in a namespace": func(n int) { cycle("small", n, store.Policy{NamespaceCapacity: 1}) },
		"timeout, wait and retention": func(n int) {
			k := key(fmt.Sprint("timed", n))
			ok(t, errOf(s.CreateWith(ctx, k, newOrder(t, order.OrderData{TTL: 300 * time.Millisecond}), store.Policy{Retention: time.Millisecond})))
			is(t, errOf(s.Wait(ctx, k, func(order.Order) bool { return false })), store.ErrNotFound)
		},
	}
	for _, namespace := range []string{"", "shop", "rare", "none"} {
		for _, states := range [][]order.OrderState{nil, {order.OrderStateLegacy}, {order.OrderStateHeld}, {order.OrderStateOpen, order.OrderStatePaid}} {
			query := store.Query[order.OrderState]{Namespace: namespace, AllNamespaces: namespace == "", States: states, Limit: 2}
			operations[fmt.Sprintf("list %q %v", namespace, states)] = func(int) { ok(t, errOf(s.List(ctx, query))) }
		}
	}
	return operations
}

// testNoScans counts work, which unlike time does not depend on the load.
// counter reads a running total from the pool's only connection.
func testNoScans(t *testing.T, d database, counter func(*testing.T, *sql.DB) int, limit int) {
	inBubble(t, d, func(t *testing.T, d database) {
		s, db := openOrders(t, d)
		db.SetMaxOpenConns(1)
		fillCrowd(t, s, db)
		cost := func(f func()) int {
			before := counter(t, db)
			f()
			synctest.Wait()
			return counter(t, db) - before
		}
		if scan := cost(func() { column[int](t, db, `SELECT sum(length(value)) FROM fsm_order`) }); scan < 2*limit {
			t.Fatalf("a scan costs %d, so a limit of %d would not catch one", scan, limit)
		}
		operations := everyOperation(t, s)
		for _, name := range slices.Sorted(maps.Keys(operations)) {
			// PostgreSQL may change to a generic plan on the sixth use.
			for n := range 8 {
				if got := cost(func() { operations[name](n) }); got > limit {
					t.Errorf("%s, use %d: cost %d, limit %d", name, n+1, got, limit)
					break
				}
			}
		}
	})
}

func TestSQLiteNoOperationScans(t *testing.T) {
	pages := func(t *testing.T, db *sql.DB) (total int) {
		conn, err := db.Conn(t.Context())
		ok(t, err)
		defer conn.Close()
		ok(t, conn.Raw(func(raw any) error {
			hits, _, hitsErr := raw.(sqlite.DBStatus).Status(sqlite.DBStatusCacheHit, false)
			misses, _, missesErr := raw.(sqlite.DBStatus).Status(sqlite.DBStatusCacheMiss, false)
			total = hits + misses
			return errors.Join(hitsErr, missesErr)
		}))
		return total
	}
	// Small pages, so that even an index takes many.
	d := newSQLite(t)
	execute(t, d.connect(t), `PRAGMA page_size = 512; VACUUM`)
	testNoScans(t, d, pages, 500)
}

func TestPostgresNoOperationScans(t *testing.T) {
	rows := func(t *testing.T, db *sql.DB) int {
		execute(t, db, `SELECT pg_stat_force_next_flush()`)
		return column[int](t, db, `SELECT
			(SELECT sum(seq_tup_read) FROM pg_stat_user_tables WHERE schemaname = current_schema()) +
			(SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE schemaname = current_schema())`)[0]
	}
	testNoScans(t, newPostgres(t), rows, 500)
}
