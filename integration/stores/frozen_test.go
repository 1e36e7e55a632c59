package stores

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

// The files in testdata/v1 are what schema version 1 made of fillFrozen, and
// users have databases like them. They never change. A new format gets a new
// directory and a migration, and these files must still open.

func frozen(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	ok(t, err)
	return string(text)
}

// fillFrozen runs at the start of a bubble, so its times are always the same.
func fillFrozen(t *testing.T, s *orders) {
	create(t, s, "held", order.OrderData{Hold: time.Minute, TTL: time.Hour, Extra: json.RawMessage(`{"z":1.10,"a":"<\u0000é>"}`)},
		order.OrderEventAdd{Token: "it's"}, order.OrderEventReserve{})
	ok(t, errOf(s.CreateWith(t.Context(), key("paid"), newOrder(t, order.OrderData{}), store.Policy{Retention: 2 * time.Minute, NoEvict: true})))
	ok(t, errOf(s.Create(t.Context(), store.Key{ID: "far"}, newOrder(t, order.OrderData{TTL: math.MaxInt64}))))
	create(t, s, "deleted", order.OrderData{}, order.OrderEventAbandon{})
	ok(t, s.Delete(t.Context(), key("deleted")))
	pass(time.Second)
	ok(t, errOf(s.Fire(t.Context(), key("paid"), order.OrderEventPay{Receipt: "r1"})))
}

func everything[M fsm.Machine[S], S fsm.State, E fsm.Event](t *testing.T, s *sqlstore.Store[M, S, E]) (entries []store.Entry[M, S], histories []store.History[M, E]) {
	t.Helper()
	page, err := s.List(t.Context(), store.Query[S]{AllNamespaces: true})
	ok(t, err)
	same(t, "corrupt entries", page.Corrupt, nil)
	for _, entry := range page.Entries {
		history, err := s.History(t.Context(), entry.Key)
		ok(t, errors.Join(err, s.Verify(t.Context(), entry.Key)))
		histories = append(histories, history)
	}
	return page.Entries, histories
}

// These select all that defines the tables.
const (
	describeSQLite = `
		SELECT concat_ws(' ', t.name, t.strict, t.wr, c.name, c.type, c."notnull", c.dflt_value, c.pk) FROM pragma_table_list AS t, pragma_table_info(t.name) AS c
		UNION ALL SELECT sql FROM sqlite_schema WHERE type <> 'table' AND sql IS NOT NULL
		ORDER BY 1`
	describePostgres = `
		SELECT concat_ws(' ', table_name, column_name, data_type, is_nullable, collation_name, identity_generation)
			FROM information_schema.columns WHERE table_schema = current_schema()
		UNION ALL SELECT replace(indexdef, current_schema(), '') FROM pg_indexes WHERE schemaname = current_schema()
		UNION ALL SELECT prosrc FROM pg_proc WHERE pronamespace = current_schema()::regnamespace
		UNION ALL SELECT pg_get_triggerdef(oid, true) FROM pg_trigger WHERE tgrelid IN (SELECT oid FROM pg_class WHERE relnamespace = current_schema()::regnamespace)
		ORDER BY 1`
)

func TestSQLiteFrozenFormat(t *testing.T) {
	t.Parallel()
	testFrozenFormat(t, newSQLite, "v1/sqlite.sql", describeSQLite)
}

func TestPostgresFrozenFormat(t *testing.T) {
	t.Parallel()
	testFrozenFormat(t, newPostgres, "v1/postgres.sql", describePostgres)
}

func testFrozenFormat(t *testing.T, newDatabase func(testing.TB) database, dump, describe string) {
	old, fresh := newDatabase(t), newDatabase(t)
	synctest.Test(t, func(t *testing.T) {
		execute(t, old.connect(t), frozen(t, dump))
		s, db := openOrders(t, old)
		today, todayDB := openOrders(t, fresh)
		fillFrozen(t, today)

		// Changing the tables without a migration would show here.
		same(t, "the schema", column[string](t, db, describe), column[string](t, todayDB, describe))
		entries, histories := everything(t, s)
		wantEntries, wantHistories := everything(t, today)
		same(t, "the entries", entries, wantEntries)
		for _, history := range wantHistories {
			for i := range history.Records { // version 1 did not record the states
				history.Records[i].Path = store.Record[order.OrderEvent]{}.Path
			}
		}
		same(t, "the histories", histories, wantHistories)

		// The counts, the policies and the clocks all carry on.
		is(t, errOf(s.CreateWith(t.Context(), key("new"), newOrder(t, order.OrderData{}), store.Policy{Capacity: 3})), store.ErrFull)
		create(t, s, "new", order.OrderData{})
		pass(2 * time.Minute)
		same(t, "the rows", column[string](t, db, `SELECT id || ' ' || state || ' ' || version FROM fsm_order ORDER BY seq`),
			[]string{"held open 3", "far open 0", "new open 0"})
		auditTables(t, db)
	})
}

func TestFrozenJSON(t *testing.T) {
	t.Parallel()
	var file struct {
		Machines []json.RawMessage
		Events   []struct {
			Name string
			Args json.RawMessage
		}
	}
	ok(t, json.Unmarshal([]byte(frozen(t, "v1/values.json")), &file))
	same(t, "the number of machines", len(file.Machines), len(file.Events)+1)

	// Each machine is what the event before it makes of the machine before that.
	m := newOrder(t, order.OrderData{Hold: time.Minute, Extra: json.RawMessage(`{"z":1.10,"a":"<\u0000é>"}`)})
	for i, stored := range file.Machines {
		var loaded order.Order
		ok(t, json.Unmarshal(stored, &loaded))
		same(t, "the machine", loaded, m)
		written, err := m.MarshalJSON()
		ok(t, err)
		same(t, "its JSON", string(written), string(stored))
		if i < len(file.Events) {
			event, err := order.OrderMachine.ParseEvent(file.Events[i].Name, file.Events[i].Args)
			ok(t, err)
			ok(t, m.Fire(event))
			_, args, err := order.OrderMachine.MarshalEvent(event)
			ok(t, err)
			same(t, "the arguments", string(args), string(file.Events[i].Args))
		}
	}
}
