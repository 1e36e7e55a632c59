package stores

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"modernc.org/sqlite"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/indexed"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

// crowd is how many entries of each kind the store holds while its work is
// counted. An operation that scans any kind stands out.
const crowd = 5000

type indexedOrders = sqlstore.Store[indexed.Order, indexed.OrderState, indexed.OrderEvent]

func indexedOrder(t *testing.T, data indexed.OrderData) indexed.Order {
	m, err := indexed.NewOrder(data)
	ok(t, err)
	return m
}

// fillCrowd stores live entries with deadlines and finished ones with retentions. A few in
// another namespace are in the middle, far from the start in either order, and one of those
// was last moved by a process without the index.
func fillCrowd(t *testing.T, d database, s *indexedOrders, db *sql.DB) {
	ctx := t.Context()
	for _, id := range []string{"live", "finished"} {
		ok(t, errOf(s.CreateWith(ctx, key(id), indexedOrder(t, indexed.OrderData{TTL: time.Hour}), store.Policy{Retention: time.Hour})))
	}
	ok(t, errOf(s.Fire(ctx, key("finished"), indexed.OrderEventPay{})))
	clone(t, db, "live", crowd-1)
	for _, id := range []string{"x", "y", "z"} {
		rare := store.Key{Namespace: "rare", ID: id}
		ok(t, errOf(s.Create(ctx, rare, indexedOrder(t, indexed.OrderData{Items: 7}))))
		ok(t, errOf(s.Fire(ctx, rare, indexed.OrderEventArchive{})))
	}
	clone(t, db, "finished", crowd-1)
	old, _ := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
	ok(t, errOf(old.Fire(ctx, store.Key{Namespace: "rare", ID: "z"}, order.OrderEventAdd{})))
	execute(t, db,
		`INSERT INTO "fsm_order$requests" SELECT seq, 'r', 'add', '{}' FROM fsm_order`,
		`INSERT INTO "fsm_order$waiting" SELECT seq, 1, -1, 0, NULL FROM fsm_order`) // for a clock that the spec lacks
	for _, table := range []string{"", "_history", "$index", "$waiting", "$requests"} {
		execute(t, db, `ANALYZE "fsm_order`+table+`"`)
	}
	is(t, errOf(s.CreateWith(ctx, key("counts"), indexedOrder(t, indexed.OrderData{}), store.Policy{Capacity: 1})), store.ErrFull)
}

// everyOperation returns each operation, as a function of a number that makes
// its keys unique.
func everyOperation(t *testing.T, s *indexedOrders, limit int) map[string]func(n int) {
	ctx, m := t.Context(), indexedOrder(t, indexed.OrderData{})
	cycle := func(namespace string, n int, policy store.Policy) store.Key {
		k := store.Key{Namespace: namespace, ID: fmt.Sprint(policy, n)}
		ok(t, errOf(s.CreateWith(ctx, k, m, policy)))
		ok(t, errOf(s.Fire(ctx, k, indexed.OrderEventPay{})))
		return k
	}
	operations := map[string]func(int){
		"get": func(int) { ok(t, errOf(s.Get(ctx, key("live")))) },
		"fire and verify": func(n int) {
			ok(t, errOf(s.FireWith(ctx, key("live"), indexed.OrderEventAdd{}, store.FireOptions{ID: fmt.Sprint(n)})))
			ok(t, s.Verify(ctx, key("live")))
		},
		"fire together": func(n int) {
			ok(t, together(4, func(i int) error {
				return errOf(s.FireWith(ctx, key(fmt.Sprint("live.", 100+i)), indexed.OrderEventAdd{}, store.FireOptions{ID: fmt.Sprint(n)}))
			}))
		},
		"records": func(n int) { ok(t, errOf(s.Records(ctx, key("live"), store.RecordQuery{Newest: n%2 == 0}))) },
		"trim and purge": func(n int) {
			k := cycle("shop", n, store.Policy{MaxHistory: 1})
			ok(t, errors.Join(errOf(s.Override(ctx, k, m, byOps)), s.Purge(ctx, k)))
		},
		"create and delete":    func(n int) { ok(t, s.Delete(ctx, cycle("shop", n, store.Policy{}))) },
		"evict":                func(n int) { cycle("shop", n, store.Policy{Capacity: 2*crowd + 3}) },
		"evict in a namespace": func(n int) { cycle("small", n, store.Policy{NamespaceCapacity: 1}) },
		"timeout, wait and retention": func(n int) {
			k := key(fmt.Sprint("timed", n))
			ok(t, errOf(s.CreateWith(ctx, k, indexedOrder(t, indexed.OrderData{TTL: 300 * time.Millisecond}), store.Policy{Retention: time.Millisecond})))
			is(t, errOf(s.Wait(ctx, k, func(indexed.Order) bool { return false })), store.ErrNotFound)
		},
	}
	for _, namespace := range []string{"", "shop", "rare", "none"} {
		for _, states := range [][]indexed.OrderState{nil, {indexed.OrderStateLegacy}, {indexed.OrderStateHeld}, {indexed.OrderStateOpen, indexed.OrderStatePaid}} {
			// No match, a common one and a rare one.
			for _, where := range [][]fsm.Match{nil, withItems(0).Where, withItems(7).Where} {
				query := store.Query[indexed.OrderState]{Namespace: namespace, AllNamespaces: namespace == "", States: states, Where: where, Limit: limit}
				name := fmt.Sprintf("%q %v %v", namespace, states, where)
				for _, query.Newest = range []bool{false, true} {
					query := query
					operations[fmt.Sprint("list ", name, query.Newest)] = func(int) { ok(t, errOf(s.List(ctx, query))) }
				}
				if namespace == "rare" || len(states) == 1 || slices.Equal(where, withItems(7).Where) { // it may read what it counts
					operations["count "+name] = func(int) { ok(t, errOf(s.Count(ctx, query))) }
				}
			}
		}
	}
	return operations
}

// testNoScans counts work, which unlike time does not depend on the load.
// counter reads a running total from the pool's only connection.
func testNoScans(t *testing.T, d database, counter func(*testing.T, *sql.DB) int, limit, uses int) {
	inBubble(t, d, func(t *testing.T, d database) {
		s, db := open(t, d, indexed.OrderMachine, sqlstore.Options{})
		db.SetMaxOpenConns(1)
		fillCrowd(t, d, s, db)
		cost := func(f func()) int {
			before := counter(t, db)
			f()
			synctest.Wait()
			return counter(t, db) - before
		}
		if scan := cost(func() { column[int](t, db, `SELECT sum(length(value)) FROM fsm_order`) }); scan < 2*limit {
			t.Fatalf("a scan costs %d, so a limit of %d would not catch one", scan, limit)
		}
		operations := everyOperation(t, s, 2)
		for _, name := range slices.Sorted(maps.Keys(operations)) {
			for n := range uses {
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
	d.Driver = "sqlite"
	execute(t, d.connect(t), `PRAGMA page_size = 512; VACUUM`)
	testNoScans(t, d, pages, 500, 2)
}

// rowsRead is PostgreSQL's running total.
func rowsRead(t *testing.T, db *sql.DB) int {
	execute(t, db, `SELECT pg_stat_force_next_flush()`)
	return column[int](t, db, `SELECT
		(SELECT sum(seq_tup_read) FROM pg_stat_user_tables WHERE schemaname = current_schema()) +
		(SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE schemaname = current_schema())`)[0]
}

func TestPostgresNoOperationScans(t *testing.T) {
	// It may change to a generic plan on the sixth use.
	testNoScans(t, newPostgres(t), rowsRead, 500, 7)
}

// A connection keeps its plans until the table is next analysed.
func TestPostgresPlansFromASmallTableDoNotScan(t *testing.T) {
	for _, analysed := range []bool{false, true} {
		inBubble(t, newPostgres(t).with("plan_cache_mode", "force_generic_plan"), func(t *testing.T, d database) {
			s, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
			db.SetMaxOpenConns(1)
			execute(t, db, `ALTER TABLE fsm_order SET (autovacuum_enabled = false)`)
			create(t, s, "a", order.OrderData{})
			clone(t, db, "a", 60)
			if analysed {
				execute(t, db, `ANALYZE fsm_order`)
			}
			use := func(id string) {
				ok(t, errOf(s.Get(t.Context(), key(id))))
				is(t, errOf(s.Get(t.Context(), key("Missing"))), store.ErrNotFound)
			}
			use("a")
			create(t, s, "b", order.OrderData{})
			clone(t, db, "b", 2000)
			before := rowsRead(t, db)
			use("b.2000")
			if read := rowsRead(t, db) - before; read > 10 {
				t.Errorf("analysed %v: %d rows were read", analysed, read)
			}
		})
	}
}

// PostgreSQL compiles a query that it expects to cost more than jit_above_cost. That takes
// up to a second, each time, however little the query then reads.
func TestPostgresNoQueryLooksCostly(t *testing.T) {
	const jitAboveCost = 100_000
	inBubble(t, newPostgres(t).with("jit", "off"), func(t *testing.T, d database) {
		watched, spy := spied(t, d)
		s, _ := open(t, watched, indexed.OrderMachine, sqlstore.Options{})
		db := d.connect(t)
		fillCrowd(t, d, s, db)
		for _, operation := range everyOperation(t, s, 1000) {
			operation(0)
		}
		ok(t, s.Close())
		for query, args := range spy.queries {
			var text []byte
			var plans []struct {
				Plan struct {
					Cost float64 `json:"Total Cost"`
				}
			}
			ok(t, db.QueryRow(`EXPLAIN (FORMAT JSON) `+query, args...).Scan(&text))
			ok(t, json.Unmarshal(text, &plans))
			if cost := plans[0].Plan.Cost; cost > jitAboveCost/4 {
				t.Errorf("the expected cost is %.0f for %s", cost, strings.Join(strings.Fields(query), " "))
			}
		}
	})
}

func TestPostgresFillingNewTablesDoesNotScan(t *testing.T) {
	for _, analysed := range []bool{false, true} {
		inBubble(t, newPostgres(t).with("plan_cache_mode", "force_generic_plan"), func(t *testing.T, d database) {
			s, db := open(t, d, indexed.OrderMachine, sqlstore.Options{Paused: true})
			db.SetMaxOpenConns(1)
			tables := []string{"fsm_order", "fsm_order_history", `"fsm_order$index"`, `"fsm_order$requests"`}
			for _, table := range tables {
				execute(t, db, `ALTER TABLE `+table+` SET (autovacuum_enabled = false)`)
			}
			fill := func(from, to int) {
				ok(t, together(to-from, func(i int) error {
					k := key(fmt.Sprint(from + i))
					return errors.Join(errOf(s.CreateWith(t.Context(), k, indexedOrder(t, indexed.OrderData{}), store.Policy{MaxHistory: 1})),
						errOf(s.FireWith(t.Context(), k, indexed.OrderEventAdd{}, store.FireOptions{ID: "r"})), errOf(s.Fire(t.Context(), k, indexed.OrderEventPay{})))
				}))
			}
			fill(0, 8)
			if analysed {
				execute(t, db, `ANALYZE `+strings.Join(tables, ", "))
			}
			fill(8, 16)
			fill(16, 4000)
			before := rowsRead(t, db)
			fill(4000, 4008)
			ok(t, s.Purge(t.Context(), key("4000")))
			if read := rowsRead(t, db) - before; read > 500 {
				t.Errorf("analysed %v: %d rows were read", analysed, read)
			}
		})
	}
}
