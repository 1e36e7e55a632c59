package stores

import (
	"database/sql"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

// misleadingStatistics are ways to analyse a table that is about to grow.
var misleadingStatistics = map[string][]string{
	"none":                       nil,
	"of a small table":           {`ANALYZE fsm_order`},
	"with a namespace for a row": {`UPDATE fsm_order SET namespace = id`, `ANALYZE fsm_order`, `UPDATE fsm_order SET namespace = 'shop'`},
}

func TestPostgresPlansWhateverTheStatistics(t *testing.T) {
	for name, analyse := range misleadingStatistics {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inBubble(t, newPostgres(t), func(t *testing.T, d database) {
				s, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
				db.SetMaxOpenConns(1)
				execute(t, db, `ALTER TABLE fsm_order SET (autovacuum_enabled = false)`)
				operations := growAfter(t, s, db, analyse)
				for i, mode := range []string{"force_custom_plan", "force_generic_plan"} {
					execute(t, db, `SET plan_cache_mode = `+mode)
					for name, operation := range operations {
						before := rowsRead(t, db)
						operation(i)
						synctest.Wait()
						if read := rowsRead(t, db) - before; read > 400 {
							t.Errorf("%s, with %s: %d rows were read", name, mode, read)
						}
					}
				}
			})
		})
	}
}

// growAfter fills a store, with some statements run while it is small. It returns the operations that
// want only a few entries of many, as functions of a number that makes their keys unique.
func growAfter(t *testing.T, s *orders, db *sql.DB, statements []string) map[string]func(n int) {
	ctx, m := t.Context(), newOrder(t, order.OrderData{})
	create(t, s, "early", order.OrderData{})
	clone(t, db, "early", 60)
	execute(t, db, statements...)
	create(t, s, "live", order.OrderData{})
	create(t, s, "paid", order.OrderData{}, order.OrderEventPay{})
	clone(t, db, "live", 1500)
	clone(t, db, "paid", 1500)
	execute(t, db, `UPDATE fsm_order SET parent_id = 'live', parent = '{}' WHERE id LIKE 'live.%'`)
	ok(t, errOf(s.CreateWith(ctx, store.Key{Namespace: "small", ID: "live"}, m, store.Policy{NamespaceCapacity: 1})))
	size := count(t, db, `fsm_order WHERE namespace = 'shop'`)

	operations := map[string]func(int){
		"evict": func(n int) {
			ok(t, errOf(s.CreateWith(ctx, key(fmt.Sprint("new ", n)), m, store.Policy{NamespaceCapacity: size})))
		},
		"find none to evict": func(int) {
			is(t, errOf(s.CreateWith(ctx, store.Key{Namespace: "small", ID: "new"}, m, store.Policy{NamespaceCapacity: 1})), store.ErrFull)
		},
		"create again": func(int) { is(t, errOf(s.Create(ctx, key("live.1400"), m)), store.ErrDuplicate) },
		"fire together": func(int) {
			ok(t, together(8, func(i int) error { return errOf(s.Fire(ctx, key(fmt.Sprint("live.", 1400+i)), order.OrderEventAdd{})) }))
		},
	}
	for _, query := range []store.Query[order.OrderState]{{AllNamespaces: true}, {Namespace: "shop"}, {Namespace: "small"}, {Parent: key("live")}} {
		for _, query.Newest = range []bool{false, true} {
			first := query
			first.Limit = 20
			operations[fmt.Sprintf("list %+v", first)] = func(int) {
				page, err := s.List(ctx, first)
				second := first
				second.Cursor = page.Next
				ok(t, errors.Join(err, errOf(s.List(ctx, second))))
			}
		}
	}
	return operations
}
