package stores

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
	"github.com/fsmkit/fsmkit/integration/stores/internal/renamed"
)

func ids[M fsm.Machine[S], S fsm.State](page store.Page[M, S]) (good, corrupt []string) {
	for _, entry := range page.Entries {
		good = append(good, entry.Key.ID)
	}
	for _, err := range page.Corrupt {
		corrupt = append(corrupt, err.Key.ID)
	}
	return good, corrupt
}

func TestSQLiteFormerNames(t *testing.T) {
	t.Parallel()
	inBubble(t, newSQLite(t), testFormerNames)
}

func TestPostgresFormerNames(t *testing.T) {
	t.Parallel()
	inBubble(t, newPostgres(t), testFormerNames)
}

func testFormerNames(t *testing.T, d database) {
	ctx := t.Context()
	old, db := openOrders(t, d)
	for _, id := range []string{"a", "b", "c"} {
		create(t, old, id, order.OrderData{Hold: time.Minute}, order.OrderEventAdd{Token: "x"}, order.OrderEventReserve{})
	}
	ok(t, old.Close())

	s, _ := open(t, d, renamed.OrderMachine, sqlstore.Options{})
	entry, err := s.Fire(ctx, key("b"), renamed.OrderEventAddLine{})
	ok(t, err)
	same(t, "the lines", entry.Machine.Data().Lines, 2)
	same(t, "the names stored", column[string](t, db, `SELECT state FROM fsm_order ORDER BY id`), []string{"held", "reserved", "held"})
	reserved := []renamed.OrderState{renamed.OrderStateReserved}
	for _, query := range []store.Query[renamed.OrderState]{{Namespace: "shop", States: reserved}, {AllNamespaces: true, States: reserved}} {
		page, err := s.List(ctx, query)
		ok(t, err)
		found, _ := ids(page)
		same(t, "the reserved orders", found, []string{"a", "b", "c"})
	}

	pass(time.Minute)
	same(t, "the states after the timeout", column[string](t, db, `SELECT DISTINCT state FROM fsm_order`), []string{"open"})
	history, err := s.History(ctx, key("a"))
	ok(t, err)
	same(t, "the first event", history.Records[0].Event.EventName(), "add_line")
	ok(t, errors.Join(s.Verify(ctx, key("a")), s.Verify(ctx, key("b"))))
}

func TestSQLiteCorruptRows(t *testing.T) {
	t.Parallel()
	inBubble(t, newSQLite(t), testCorruptRows)
}

func TestPostgresCorruptRows(t *testing.T) {
	t.Parallel()
	inBubble(t, newPostgres(t), testCorruptRows)
}

// spoil stores orders that are due in a second and that package renamed cannot
// read. It returns their ids, each of which is a word of its error.
func spoil(t *testing.T, s *orders, db *sql.DB) []string {
	soon := order.OrderData{TTL: time.Second}
	create(t, s, "legacy", soon, order.OrderEventArchive{})
	create(t, s, "not_negative", order.OrderData{TTL: time.Second, Items: -1})
	spoilt := []string{"legacy", "not_negative"}
	for _, damage := range [][2]string{
		{"malformed", `value = '{"state":'`},
		{"null", `value = 'null'`},
		{"deadlines", `deadlines = 'soon'`},
		{"columns", `version = 9`},
	} {
		create(t, s, damage[0], soon)
		execute(t, db, `UPDATE fsm_order SET `+damage[1]+` WHERE id = '`+damage[0]+`'`)
		spoilt = append(spoilt, damage[0])
	}
	return spoilt
}

func testCorruptRows(t *testing.T, d database) {
	ctx := t.Context()
	old, db := openOrders(t, d)
	spoilt := spoil(t, old, db)
	const rows = `SELECT id || state || version || value || deadlines || wake_at || updated_at FROM fsm_order WHERE id <> 'sound' ORDER BY id`
	before := column[string](t, db, rows)
	ok(t, errOf(old.CreateWith(ctx, key("sound"), newOrder(t, order.OrderData{TTL: 2 * time.Second}), store.Policy{Retention: time.Second})))
	ok(t, old.Close())

	reported := make(chan error, 100)
	s, _ := open(t, d, renamed.OrderMachine, sqlstore.Options{OnError: func(_ context.Context, err error) { reported <- err }})
	page, err := s.List(ctx, store.Query[renamed.OrderState]{Namespace: "shop"})
	ok(t, err)
	good, corrupt := ids(page)
	same(t, "the listing", [][]string{good, corrupt}, [][]string{{"sound"}, spoilt})

	pass(2 * time.Second)
	same(t, "the sound order", column[string](t, db, `SELECT state FROM fsm_order WHERE id = 'sound'`), []string{"abandoned"})
	pass(10 * time.Second)
	same(t, "the sound order", column[string](t, db, `SELECT state FROM fsm_order WHERE id = 'sound'`), nil)
	auditTables(t, db)
	same(t, "errors reported", len(reported), 1)
	summary := <-reported
	is(t, summary, store.ErrCorrupt)
	mentions(t, summary, fmt.Sprint("cannot fire: ", len(spoilt)))

	for _, id := range spoilt {
		for _, err := range []error{
			errOf(s.Get(ctx, key(id))),
			errOf(s.Fire(ctx, key(id), renamed.OrderEventAbandon{})),
			errOf(s.Wait(ctx, key(id), renamed.Order.IsFinal)),
			s.Verify(ctx, key(id)),
			s.Delete(ctx, key(id)),
		} {
			named, _ := errors.AsType[*store.CorruptError](err)
			if named == nil || named.Key != key(id) || !strings.Contains(named.Reason, id) || errors.Is(err, fsm.ErrInvariant) {
				t.Fatalf("%s: got the error %v", id, err)
			}
		}
	}
	same(t, "the corrupt rows", column[string](t, db, rows), before)

	// One is mended by hand and catches up. Another is deleted by hand.
	execute(t, db, `UPDATE fsm_order SET version = 0 WHERE id = 'columns'`, `DELETE FROM fsm_order WHERE id = 'null'`)
	pass(time.Minute)
	same(t, "the mended order", column[string](t, db, `SELECT state FROM fsm_order WHERE id = 'columns'`), []string{"abandoned"})
	auditTables(t, db)
}

func TestSQLiteVerifyFindsTampering(t *testing.T) {
	t.Parallel()
	testVerifyFindsTampering(t, newSQLite(t))
}

func TestPostgresVerifyFindsTampering(t *testing.T) {
	t.Parallel()
	testVerifyFindsTampering(t, newPostgres(t))
}

func testVerifyFindsTampering(t *testing.T, d database) {
	s, db := openOrders(t, d)
	for reason, damage := range map[string]string{
		"replays to":         `UPDATE fsm_order SET value = replace(value, '"items":1', '"items":2')`,
		"are missing":        `DELETE FROM fsm_order_history WHERE version = 1`,
		"up to version 2":    `DELETE FROM fsm_order_history`,
		`unknown event "ad"`: `UPDATE fsm_order_history SET event = 'ad' WHERE version = 1`,
		"cannot lapse":       `UPDATE fsm_order_history SET event = 'lapse' WHERE version = 2`,
		"the initial value":  `UPDATE fsm_order_history SET args = '[]' WHERE version = 0`,
	} {
		create(t, s, "a", order.OrderData{}, order.OrderEventAdd{}, order.OrderEventAbandon{})
		ok(t, s.Verify(t.Context(), key("a")))
		execute(t, db, damage)
		err := s.Verify(t.Context(), key("a"))
		is(t, err, store.ErrCorrupt)
		mentions(t, err, key("a").String(), reason)
		ok(t, s.Delete(t.Context(), key("a")))
	}
}
