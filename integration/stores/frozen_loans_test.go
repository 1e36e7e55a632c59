package stores

import (
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/loan/first"
)

// The loans in testdata have clocks that have fired and left their states active. The first release had a spec
// with only the states waiting and closed, and so only the first three. Both stopped at 00:00:03.
//
//	reminded        Its reminder has fired.
//	waiting         Its reminder is due at 00:00:05.
//	by hand         The same, after the reminder's event has been fired by hand.
//	fined           Its fine has fired.
//	fined and held  The same, and its state is now in a history.
//	lent            Its fine is due at 01:00.
//	held            The same, and its state is in a history.

var frozenLoanCases = cases{
	"a view of the main table outlasts the migration": viewOutlastsTheMigration,
	"version 1": func(t *testing.T, d database) {
		s, states := openFrozenLoans(t, d, "v1")
		pass(2*time.Second - time.Microsecond)
		states("by hand waiting 1", "reminded waiting 1", "waiting waiting 0")
		pass(time.Hour)
		states("by hand waiting 2", "reminded waiting 1", "waiting waiting 1")
		everything(t, s)
	},
	"version 2": func(t *testing.T, d database) {
		s, states := openFrozenLoans(t, d, "v2")
		ok(t, errOf(s.Fire(t.Context(), key("held"), first.LoanEventRelease{})))
		for _, event := range []first.LoanEvent{first.LoanEventHold{}, first.LoanEventRelease{}} {
			ok(t, errOf(s.Fire(t.Context(), key("fined"), event)))
		}
		ok(t, errOf(s.Fire(t.Context(), key("fined and held"), first.LoanEventRelease{})))
		pass(2*time.Second - time.Microsecond)
		states("by hand waiting 1", "fined out 4", "fined and held out 4", "held out 3", "lent out 1", "reminded waiting 1", "waiting waiting 0")
		pass(time.Hour)
		states("by hand waiting 2", "fined out 4", "fined and held out 4", "held out 4", "lent out 2", "reminded waiting 1", "waiting waiting 1")
		everything(t, s)
	},
}

func TestSQLiteFrozenLoans(t *testing.T)   { frozenLoanCases.run(t, newSQLite) }
func TestPostgresFrozenLoans(t *testing.T) { frozenLoanCases.run(t, newPostgres) }

// restore fills a database from the dump for its kind in a directory of testdata.
func (d database) restore(t *testing.T, directory string) {
	file := "/sqlite.sql"
	if d.Dialect == sqlstore.PostgreSQL {
		file = "/postgres.sql"
	}
	execute(t, d.connect(t), frozen(t, directory+file))
}

// openFrozenLoans also upgrades them, which is what would start a clock that has not been marked as fired.
func openFrozenLoans(t *testing.T, d database, version string) (s *loans, states func(want ...string)) {
	d.restore(t, version+"/loans")
	pass(3 * time.Second)
	s, db := open(t, d, first.LoanMachine, seldom)
	ok(t, errOf(s.Upgrade(t.Context(), sqlstore.UpgradeOptions{})))
	return s, func(want ...string) {
		t.Helper()
		loanStates(t, db, want...)
	}
}

// The manual invites people to read the tables, and PostgreSQL drops no column that a view selects.
func viewOutlastsTheMigration(t *testing.T, d database) {
	d.restore(t, "v2/loans")
	execute(t, d.connect(t), `CREATE VIEW lent AS SELECT * FROM fsm_loan WHERE state = 'out'`)
	s, db := open(t, d, first.LoanMachine, sqlstore.Options{Paused: true})
	createLoan(t, s, "new", time.Time{}, first.LoanEventLend{})
	same(t, "the view", column[string](t, db, `SELECT id FROM lent ORDER BY seq`), []string{"fined", "lent", "new"})
}
