package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

var postgres = dialect{
	name: "PostgreSQL",
	// Whatever the server's default. A writer that waited for a row's lock
	// must go on with the row's new value, and only this level lets it.
	isolation: sql.LevelReadCommitted,
	words: []string{
		"<lock>", "FOR UPDATE", "<trylock>", "FOR UPDATE SKIP LOCKED",
		// An array is evaluated once and then looked up in the index, where
		// IN may be planned as a join with the whole table.
		"<among>", "= ANY(ARRAY", "</among>", ")",
		"<row>", "SELECT ", "</row>", " <from> WHERE true",
		// The planner takes any list for 100 items, and two for 10,000, and then spends a
		// second on compiling the query. A condition that always holds makes it expect one.
		"<list>", "(SELECT item FROM json_array_elements_text(", "</list>", "::text::json) AS list(item) WHERE item || '' = item)",
		"<values>", "(value)", "<gather>", "json_agg",
		"<each>", "LATERAL (", "</each>", ") AS page(value)",
		"<int>", "BIGINT", "<text>", `TEXT COLLATE "C"`, "<keyed>", "",
	},
	statements: map[statement]string{
		lockSchema: `SELECT pg_advisory_xact_lock(hashtextextended('fsmkit {}', 0)) WHERE true <bounded>`,
		findTable:  `SELECT count(*) FROM pg_catalog.pg_tables WHERE schemaname = current_schema() AND tablename = $1`,
		// An update and not just a lock, so that a caller's transaction with
		// an older snapshot fails rather than trusts a stale count.
		lockCapacity: `UPDATE {_schema} SET version = version WHERE true <bounded>`,

		// Only the key's index gives this order. For a plain equality on a table that is still
		// small, the planner may take another, and keep that plan while the table grows.
		readEntry: `SELECT * FROM (SELECT ` + columns + ` FROM {} WHERE (namespace, id) >= ($1, $2) ORDER BY namespace, id LIMIT 1) AS nearest
			WHERE namespace = $1 AND id = $2`,
		readExpiredIn: `SELECT seq, namespace FROM {} WHERE namespace = $3 AND expires_at + 0 <= $1 LIMIT $2`,
		readDueAside: `SELECT page.* FROM <list>$5</list> AS clocks<values>, LATERAL (
				SELECT at, seq FROM {$due} WHERE clock = clocks.value::bigint AND at <= $1 AND (at, seq) > ($2, $3) ORDER BY at, seq LIMIT $4
			) AS page ORDER BY at, seq LIMIT $4`,
	},
	bound:     postgresBound,
	shortWait: postgresShortWait,
	version1:  postgresVersion1,
	revisions: [][]string{postgresRevision1},
	configure: configurePostgres,
	// serialization_failure, deadlock_detected, lock_not_available
	conflict: func(err error) bool { return hasCode(err, "40001", "40P01", "55P03") },
	// read_only_sql_transaction, insufficient_privilege
	readOnly: func(err error) bool { return hasCode(err, "25006", "42501") },
}

// hasCode reports whether err is the server's, with a code that starts with any of prefixes.
func hasCode(err error, prefixes ...string) bool {
	var coded interface{ SQLState() string }
	return errors.As(err, &coded) && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(coded.SQLState(), prefix) })
}

// maxHoldTimeout fits the server's setting, which is milliseconds in 32 bits.
const maxHoldTimeout = 24 * 24 * time.Hour

// postgresBound is a condition that is always true, and that no row is locked
// without. The setting ends with the transaction. It is rounded up, because
// zero would mean no limit.
func postgresBound(hold time.Duration) string {
	hold = min(hold, maxHoldTimeout) + time.Millisecond - 1
	return fmt.Sprintf(`AND set_config('idle_in_transaction_session_timeout', '%d', true) IS NOT NULL`, hold.Milliseconds())
}

// postgresShortWait makes a batch give up a wait for a lock long before the server
// would look for a deadlock.
const postgresShortWait = `AND (SELECT set_config('lock_timeout', '50ms', true)) IS NOT NULL`

func configurePostgres(ctx context.Context, d *database) error {
	var encoding string
	if err := d.pool.QueryRowContext(ctx, `SELECT current_setting('server_encoding')`).Scan(&encoding); err != nil {
		return err
	}
	// SQL_ASCII stores bytes as they come.
	if encoding != "UTF8" && encoding != "SQL_ASCII" {
		return fmt.Errorf("the database's encoding is %s, which cannot hold all text; create it with ENCODING 'UTF8'", encoding)
	}
	return nil
}
