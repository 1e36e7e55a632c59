package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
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
		"<row>", "SELECT ", "</row>", " WHERE true",
		"<numbers>", "SELECT json_array_elements_text($1::text::json)::bigint",
	},
	statements: map[statement]string{
		lockSchema: `SELECT pg_advisory_xact_lock(hashtextextended('fsmkit {}', 0)) WHERE true <bounded>`,
		findSchema: `SELECT count(*) FROM pg_catalog.pg_tables WHERE schemaname = current_schema() AND tablename = $1`,
		// An update and not just a lock, so that a caller's transaction with
		// an older snapshot fails rather than trusts a stale count.
		lockCapacity: `UPDATE {_schema} SET version = version WHERE true <bounded>`,

		// Given "x = $4 ORDER BY seq", the planner may walk the primary key
		// and filter. As a range, only the index on (x, seq) has the order.
		listNamespace: `SELECT ` + columns + ` FROM {}
			WHERE (namespace, seq) > ($4, $1) AND namespace <= $4 AND ` + unexpired + ` ORDER BY namespace, seq LIMIT $3`,
		listAllByState:       postgresListByState(`$4`, ``),
		listNamespaceByState: postgresListByState(`$5`, `namespace = $4 AND`),
	},
	bound:      postgresBound,
	migrations: [][]string{postgresVersion1},
	configure:  configurePostgres,
	conflict: func(err error) bool {
		var coded interface{ SQLState() string }
		// serialization_failure, deadlock_detected, lock_not_available
		return errors.As(err, &coded) && slices.Contains([]string{"40001", "40P01", "55P03"}, coded.SQLState())
	},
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

// postgresListByState takes a page from each state and keeps the first of them
// all, in one statement, so that an entry that moves meanwhile is seen once.
func postgresListByState(states, filter string) string {
	return `SELECT page.* FROM json_array_elements_text(` + states + `::text::json) AS wanted(name), LATERAL (
			SELECT ` + columns + ` FROM {}
			WHERE ` + filter + ` (state, seq) > (wanted.name, $1) AND state <= wanted.name AND ` + unexpired + `
			ORDER BY state, seq LIMIT $3
		) AS page ORDER BY seq LIMIT $3`
}

// JSON is kept as text. jsonb would reorder keys, rewrite numbers and refuse
// \u0000, and then a history would not replay to the same bytes.
var postgresVersion1 = append([]string{
	`CREATE TABLE {} (
		seq         BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
		namespace   TEXT COLLATE "C" NOT NULL,
		id          TEXT COLLATE "C" NOT NULL,
		state       TEXT COLLATE "C" NOT NULL,
		version     BIGINT NOT NULL,
		created_at  BIGINT NOT NULL,
		updated_at  BIGINT NOT NULL,
		finished_at BIGINT,
		due_at      BIGINT,
		expires_at  BIGINT,
		retention   BIGINT NOT NULL,
		evictable   BOOLEAN NOT NULL,
		deadlines   TEXT NOT NULL,
		value       TEXT NOT NULL
	)`,
	`CREATE TABLE {_history} (
		seq     BIGINT NOT NULL,
		version BIGINT NOT NULL,
		at      BIGINT NOT NULL,
		event   TEXT,
		args    TEXT NOT NULL,
		PRIMARY KEY (seq, version)
	)`,
	// A count is the sum of its scope's rows. A transaction changes one that
	// no other holds, or else adds one, so counting never makes writers wait.
	`CREATE TABLE {_counts} (
		scope TEXT COLLATE "C" NOT NULL,
		part  BIGINT GENERATED ALWAYS AS IDENTITY,
		n     BIGINT NOT NULL,
		PRIMARY KEY (scope, part)
	)`,
	`CREATE OR REPLACE FUNCTION {_tally}() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
	DECLARE
		delta   BIGINT := 1;
		counted TEXT;
		changed RECORD;
	BEGIN
		IF TG_OP = 'DELETE' THEN
			delta := -1;
			DELETE FROM {_history} WHERE seq = OLD.seq;
		END IF;
		FOREACH counted IN ARRAY ARRAY['*', '/' || coalesce(NEW.namespace, OLD.namespace)] LOOP
			UPDATE {_counts} SET n = n + delta WHERE scope = counted AND part = (
				SELECT part FROM {_counts} WHERE scope = counted ORDER BY n * delta LIMIT 1 FOR UPDATE SKIP LOCKED
			) RETURNING part, n INTO changed;
			IF NOT FOUND THEN
				INSERT INTO {_counts} (scope, n) VALUES (counted, delta);
			ELSIF changed.n = 0 THEN
				DELETE FROM {_counts} WHERE scope = counted AND part = changed.part;
			END IF;
		END LOOP;
		RETURN NULL;
	END $$`,
	`CREATE TRIGGER tally AFTER INSERT OR DELETE ON {} FOR EACH ROW EXECUTE FUNCTION {_tally}()`,
	// DELETE, because the same TRUNCATE may name these tables, and a table that
	// is in use cannot be truncated again.
	`CREATE OR REPLACE FUNCTION {_clear}() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
	BEGIN
		DELETE FROM {_history};
		DELETE FROM {_counts};
		RETURN NULL;
	END $$`,
	`CREATE TRIGGER clear AFTER TRUNCATE ON {} FOR EACH STATEMENT EXECUTE FUNCTION {_clear}()`,
	// Logical replication refuses to update a table that has no identity.
	`ALTER TABLE {_schema} REPLICA IDENTITY FULL`,
}, sharedIndexes...)

func configurePostgres(ctx context.Context, db *sql.DB) error {
	var encoding string
	if err := db.QueryRowContext(ctx, `SELECT current_setting('server_encoding')`).Scan(&encoding); err != nil {
		return err
	}
	// SQL_ASCII stores bytes as they come.
	if encoding != "UTF8" && encoding != "SQL_ASCII" {
		return fmt.Errorf("the database's encoding is %s, which cannot hold all text; create it with ENCODING 'UTF8'", encoding)
	}
	return nil
}
