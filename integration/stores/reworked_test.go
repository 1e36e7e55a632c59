package stores

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
	"github.com/fsmkit/fsmkit/integration/stores/internal/reworked"
)

var reworkedCases = cases{
	"Upgrade starts a clock whose event would be ignored for now": gainedClockIgnoredForNow,
	"a deadline stays with the part of a split state that got it": deadlineOfASplitState,
	"an upgraded entry verifies after a rollback":                 verifyAfterRollback,
}

func TestSQLiteReworkedSpec(t *testing.T)   { reworkedCases.run(t, newSQLite) }
func TestPostgresReworkedSpec(t *testing.T) { reworkedCases.run(t, newPostgres) }

func gainedClockIgnoredForNow(t *testing.T, d database) {
	old, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
	// The first release may have fired the timeout of this one, and left no trace.
	create(t, old, "ancient", order.OrderData{})
	asVersion1(t, db)
	create(t, old, "empty", order.OrderData{})
	create(t, old, "filled", order.OrderData{})
	s, _ := open(t, d, reworked.OrderMachine, sqlstore.Options{PollInterval: time.Hour})
	upgrades(t, s, db, 3)
	for _, id := range []string{"ancient", "filled"} {
		ok(t, errOf(s.Fire(t.Context(), key(id), reworked.OrderEventAdd{})))
	}
	pass(time.Hour)
	states(t, db, "ancient open 1", "empty open 0", "filled abandoned 2")
}

func deadlineOfASplitState(t *testing.T, d database) {
	old, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
	create(t, old, "idle", order.OrderData{Hold: time.Minute, Items: 1}, order.OrderEventReserve{})
	create(t, old, "lapses", order.OrderData{Hold: time.Minute}, order.OrderEventReserve{})
	create(t, old, "released", order.OrderData{Hold: time.Minute, Items: 1}, order.OrderEventReserve{})
	s, _ := open(t, d, reworked.OrderMachine, sqlstore.Options{PollInterval: time.Minute})
	ok(t, errOf(s.Fire(t.Context(), key("released"), reworked.OrderEventRelease{})))
	pass(5 * time.Minute)
	states(t, db, "idle held 1", "lapses open 2", "released waiting 2")
	// Under its former name, the sweeper would take it for that of waiting, and lock it at every poll.
	same(t, "the clock set aside", column[bool](t, db, `SELECT deadlines LIKE '%"kept"%' FROM fsm_order WHERE id = 'idle'`), []bool{true})
	auditTables(t, db)
}

func verifyAfterRollback(t *testing.T, d database) {
	old, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
	create(t, old, "a", order.OrderData{Extra: json.RawMessage(`"dropped"`)}, order.OrderEventAdd{})
	s, _ := open(t, d, reworked.OrderMachine, sqlstore.Options{Paused: true})
	upgrades(t, s, db, 1)
	ok(t, old.Verify(t.Context(), key("a")))
	upgrades(t, old, db, 1)
	for range 2 {
		ok(t, errOf(old.Fire(t.Context(), key("a"), order.OrderEventAdd{})))
		ok(t, old.Verify(t.Context(), key("a")))
	}
	execute(t, db, `UPDATE fsm_order SET value = replace(value, '"items":3', '"items":4')`)
	is(t, old.Verify(t.Context(), key("a")), store.ErrCorrupt)
}
