package stores

import (
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/permit/edited"
	"github.com/fsmkit/fsmkit/integration/stores/internal/permit/first"
)

var permitCases = cases{"reordered timeouts keep their clocks, and a backfilled region completes its state": permitsAfterTheEdit}

func TestSQLiteEditedPermits(t *testing.T)   { permitCases.run(t, newSQLite) }
func TestPostgresEditedPermits(t *testing.T) { permitCases.run(t, newPostgres) }

func permitsAfterTheEdit(t *testing.T, d database) {
	old, db := open(t, d, first.PermitMachine, seldom)
	m, err := first.NewPermit(first.PermitData{})
	ok(t, err)
	ok(t, errOf(old.Create(t.Context(), key("reminded"), m)))
	pass(90 * time.Minute)
	ok(t, errOf(old.Create(t.Context(), key("waiting"), m)))
	ok(t, errOf(old.Create(t.Context(), key("complete"), m)))
	for _, event := range []first.PermitEvent{first.PermitEventRead{}, first.PermitEventPost{}} {
		ok(t, errOf(old.Fire(t.Context(), key("complete"), event)))
	}
	ok(t, old.Close())

	s, _ := open(t, d, edited.PermitMachine, seldom)
	ok(t, errOf(s.Upgrade(t.Context(), sqlstore.UpgradeOptions{})))
	pass(24 * time.Hour)
	same(t, "the timeouts, in minutes from the creation", column[string](t, db, `
		SELECT id || ' ' || event || ' ' || ((at - created_at) / 60000000) FROM fsm_permit JOIN fsm_permit_history USING (seq)
		WHERE event IN ('remind', 'lapse') ORDER BY seq, at`),
		[]string{"reminded remind 60", "reminded lapse 180", "waiting remind 60", "waiting lapse 180"})
	same(t, "the states", column[string](t, db, `SELECT state FROM fsm_permit ORDER BY seq`), []string{"lapsed", "lapsed", "granted"})
	everything(t, s)
}
