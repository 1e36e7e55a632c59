package sqlstore

import "slices"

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

// A trigger's function looks only in the schema of its own table, whoever calls it and
// whatever that schema is called by then. The SET clause ends the setting with the call.
const (
	triggerFunction = ` RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS `
	useOwnSchema    = `PERFORM set_config('search_path', format('%I, pg_temp', TG_TABLE_SCHEMA), true);`
)

var postgresRevision1 = slices.Concat([]string{
	// Writers take their locks in several orders. Giving way at once, and trying again,
	// neither deadlocks with them nor keeps them queued behind a long transaction.
	`SET LOCAL lock_timeout = '200ms'`,
}, sharedRevision1, []string{
	`CREATE OR REPLACE FUNCTION {_tally}()` + triggerFunction + `$$
	DECLARE
		delta   BIGINT := 1;
		counted TEXT;
		changed RECORD;
	BEGIN
		` + useOwnSchema + `
		IF TG_OP = 'UPDATE' THEN
			` + dropFromSpec + fileUnderSpec + `
			RETURN NULL;
		ELSIF TG_OP = 'INSERT' THEN
			` + fileUnderSpec + `
		ELSE
			delta := -1;
			DELETE FROM {_history} WHERE seq = OLD.seq;
			` + dropSideRows + `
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
	`CREATE TRIGGER moved AFTER UPDATE ON {} FOR EACH ROW WHEN (` + specChanged + `) EXECUTE FUNCTION {_tally}()`,
	`CREATE OR REPLACE FUNCTION {_clear}()` + triggerFunction + `$$
	BEGIN
		` + useOwnSchema + `
		DELETE FROM {_history};
		DELETE FROM {_counts};
		DELETE FROM {$by_spec};
		DELETE FROM {$index};
		DELETE FROM {$due};
		DELETE FROM {$requests};
		RETURN NULL;
	END $$`,
	// Whoever may use the main table may use the new ones, which its triggers write to. A
	// role that could create entries but not delete them keeps working too.
	`DO $$
	DECLARE
		allowed RECORD;
	BEGIN
		FOR allowed IN
			SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS grantee,
				bool_or(privilege_type IN ('INSERT', 'UPDATE', 'DELETE', 'TRUNCATE')) AS writes
			FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
			WHERE oid = '{}'::regclass AND privilege_type NOT IN ('REFERENCES', 'TRIGGER') GROUP BY 1
		LOOP
			EXECUTE format('GRANT %s ON {$specs}, {$by_spec}, {$index}, {$due}, {$requests} TO %s',
				CASE WHEN allowed.writes THEN 'SELECT, INSERT, UPDATE, DELETE' ELSE 'SELECT' END, allowed.grantee);
		END LOOP;
	END $$`,
})
