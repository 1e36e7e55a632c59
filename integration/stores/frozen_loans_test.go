package stores

import (
	"database/sql"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/loan/first"
)

// The loans in testdata have clocks that have fired and left their states active. The first release had a spec
// with only the states waiting and closed, and so only the first three. All stopped at 00:00:03.
//
//	reminded        Its reminder has fired.
//	waiting         Its reminder is due at 00:00:05.
//	by hand         The same, after the reminder's event has been fired by hand. In version 3, a spec
//	                without that clock did so, and has set it aside.
//	fined           Its fine has fired.
//	fined and held  The same, and its state is now in a history.
//	lent            Its fine is due at 01:00.
//	held            The same, and its state is in a history.

var frozenLoanCases = cases{
	"a view of the main table outlasts the migration": viewOutlastsTheMigration,
	"version 1": testFrozenReminders,
	"version 2": func(t *testing.T, d database) { testFrozenFines(t, d, "v2") },
	"version 3": func(t *testing.T, d database) { testFrozenFines(t, d, "v3") },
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

func openFrozenLoans(t *testing.T, d database, version string) (*loans, *sql.DB) {
	d.restore(t, version+"/loans")
	pass(3 * time.Second)
	return open(t, d, first.LoanMachine, seldom)
}

// firesNoMore upgrades the loans, which would start any clock that has not been marked as fired.
func firesNoMore(t *testing.T, s *loans, db *sql.DB, states ...string) {
	t.Helper()
	loanStates(t, db, states...)
	ok(t, errOf(s.Upgrade(t.Context(), sqlstore.UpgradeOptions{})))
	pass(time.Hour)
	loanStates(t, db, states...)
	everything(t, s)
}

func testFrozenReminders(t *testing.T, d database) {
	s, db := openFrozenLoans(t, d, "v1")
	pass(2*time.Second - time.Microsecond)
	loanStates(t, db, "by hand waiting 1", "reminded waiting 1", "waiting waiting 0")
	pass(time.Microsecond)
	firesNoMore(t, s, db, "by hand waiting 2", "reminded waiting 1", "waiting waiting 1")
}

func testFrozenFines(t *testing.T, d database, version string) {
	s, db := openFrozenLoans(t, d, version)
	ok(t, errOf(s.Fire(t.Context(), key("fined"), first.LoanEventHold{})))
	for _, id := range []string{"fined", "fined and held", "held"} {
		ok(t, errOf(s.Fire(t.Context(), key(id), first.LoanEventRelease{})))
	}
	pass(2*time.Second - time.Microsecond)
	loanStates(t, db, "by hand waiting 1", "fined out 4", "fined and held out 4", "held out 3", "lent out 1", "reminded waiting 1", "waiting waiting 0")
	pass(time.Hour)
	firesNoMore(t, s, db, "by hand waiting 2", "fined out 4", "fined and held out 4", "held out 4", "lent out 2", "reminded waiting 1", "waiting waiting 1")
}

// The manual invites people to read the tables, and PostgreSQL drops no column that a view selects.
func viewOutlastsTheMigration(t *testing.T, d database) {
	d.restore(t, "v2/loans")
	execute(t, d.connect(t), `CREATE VIEW lent AS SELECT * FROM fsm_loan WHERE state = 'out'`)
	s, db := open(t, d, first.LoanMachine, sqlstore.Options{Paused: true})
	createLoan(t, s, "new", time.Time{}, first.LoanEventLend{})
	same(t, "the view", column[string](t, db, `SELECT id FROM lent ORDER BY seq`), []string{"fined", "lent", "new"})
}
