// Package bulk fills the tables of a SQL store faster than the store could.
package bulk

import (
	"database/sql"
	"fmt"
	"testing"
)

// batch is how many rows a transaction adds.
const batch = 10_000

// Clone adds to the table fsm_order n copies of the entry with an id, each with its latest record.
func Clone(t testing.TB, db *sql.DB, id string, n int) {
	t.Helper()
	const copied = `namespace, state, version, created_at, updated_at, finished_at, wake_at, expires_at, retention, evictable, deadlines, value,
		spec, history_spec, active, clocks, visits`
	execute := func(statement string) {
		if _, err := db.Exec(statement); err != nil {
			t.Fatal(statement, err)
		}
	}
	var seq int
	if err := db.QueryRow(`SELECT seq FROM fsm_order WHERE id = '` + id + `'`).Scan(&seq); err != nil {
		t.Fatal(err)
	}
	for done := 0; done < n; done += batch {
		execute(fmt.Sprintf(`WITH RECURSIVE numbers(n) AS (SELECT %d UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)
			INSERT INTO fsm_order (id, %s) SELECT id || '.' || n, %[3]s FROM fsm_order, numbers WHERE seq = %d`, done+1, min(done+batch, n), copied, seq))
	}
	copies := `(SELECT seq, version, value FROM fsm_order WHERE id LIKE '` + id + `.%') AS copies`
	execute(`INSERT INTO fsm_order_history (seq, version, at, args) SELECT seq, version, 0, value FROM ` + copies)
	execute(fmt.Sprintf(`INSERT INTO "fsm_order$index" SELECT copies.seq, term, state, namespace FROM %s, "fsm_order$index" AS i WHERE i.seq = %d`, copies, seq))
}
