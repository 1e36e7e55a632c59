// Package bulk fills the tables of a SQL store faster than the store could.
package bulk

import (
	"database/sql"
	"fmt"
	"testing"
)

// Clone adds to the table fsm_order n copies of the entry with an id, each with its latest record.
func Clone(t testing.TB, db *sql.DB, id string, n int) {
	t.Helper()
	const copied = `namespace, state, version, created_at, updated_at, finished_at, due_at, expires_at, retention, evictable, deadlines, value,
		spec, history_spec, spec_version, active, clocks`
	original, copies := `id = '`+id+`'`, `(SELECT seq, version, value FROM fsm_order WHERE id LIKE '`+id+`.%') AS copies`
	for _, statement := range []string{
		fmt.Sprintf(`WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)
			INSERT INTO fsm_order (id, %s) SELECT id || '.' || n, %[2]s FROM fsm_order, numbers WHERE %s`, n, copied, original),
		`INSERT INTO fsm_order_history (seq, version, at, args) SELECT seq, version, 0, value FROM ` + copies,
		`INSERT INTO "fsm_order$index" SELECT copies.seq, term, state, namespace FROM ` + copies + `, "fsm_order$index" AS i
			WHERE i.seq = (SELECT seq FROM fsm_order WHERE ` + original + `)`,
	} {
		if _, err := db.Exec(statement); err != nil {
			t.Fatal(statement, err)
		}
	}
}
