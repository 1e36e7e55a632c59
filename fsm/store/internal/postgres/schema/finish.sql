
CREATE INDEX "fsm_machine$by_namespace_expiry" ON "fsm_machine" (namespace, expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX "fsm_machine$by_parent" ON "fsm_machine" (namespace, parent_id, seq) WHERE parent_id IS NOT NULL;

-- What one process has left for another that knows it by name: a deadline, or the change that a job is owed for.
CREATE TABLE "fsm_machine$waiting" (
	seq BIGINT NOT NULL,
	name BIGINT NOT NULL,
	version BIGINT NOT NULL,
	at BIGINT NOT NULL,
	change TEXT,
	PRIMARY KEY (seq, name, version)
);
CREATE INDEX "fsm_machine$waiting_by_name" ON "fsm_machine$waiting" (name, at, seq);

-- The feed of changes, if the store keeps one.
CREATE TABLE "fsm_machine$changes" (
	n BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	seq BIGINT NOT NULL,
	namespace TEXT COLLATE "C" NOT NULL,
	id TEXT COLLATE "C" NOT NULL,
	kind TEXT NOT NULL,
	version BIGINT NOT NULL,
	at BIGINT NOT NULL,
	event TEXT,
	args TEXT,
	note TEXT,
	value TEXT
);
CREATE INDEX "fsm_machine$changes_by_entry" ON "fsm_machine$changes" (seq);

CREATE INDEX "fsm_machine$counts_negative" ON "fsm_machine_counts" (scope) WHERE n < 0;

-- This keeps the other tables right, also when rows are deleted by hand. It looks only in the schema of its own
-- table, whoever calls it and whatever that schema is called by then. The SET clauses end with the call.
CREATE FUNCTION "fsm_machine$follow"() RETURNS trigger LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
	gone BIGINT[];
	scopes TEXT[];
BEGIN
	PERFORM set_config('search_path', format('%I, pg_temp', TG_TABLE_SCHEMA), true);
	IF TG_OP = 'TRUNCATE' THEN
		-- The same TRUNCATE may name these tables, and a table that is in use cannot be truncated again.
		DELETE FROM "fsm_machine_history";
		DELETE FROM "fsm_machine_counts";
		DELETE FROM "fsm_machine$index";
		DELETE FROM "fsm_machine$requests";
		DELETE FROM "fsm_machine$waiting";
		RETURN NULL;
	END IF;
	IF TG_OP = 'DELETE' THEN
		gone := ARRAY(SELECT seq FROM changed);
		DELETE FROM "fsm_machine_history" WHERE seq = ANY(gone);
		DELETE FROM "fsm_machine$index" WHERE seq = ANY(gone);
		DELETE FROM "fsm_machine$requests" WHERE seq = ANY(gone);
		DELETE FROM "fsm_machine$waiting" WHERE seq = ANY(gone) AND change IS NULL;
	END IF;
	-- A transaction with an older snapshot cannot tell whether counting has begun.
	IF (SELECT counted FROM "fsm_machine_schema") OR current_setting('transaction_isolation') <> 'read committed' THEN
		-- Removals that ran side by side have left rows that cancel out, of which some are negative.
		scopes := ARRAY(SELECT '*' UNION SELECT '/' || namespace FROM changed UNION SELECT scope FROM "fsm_machine_counts" WHERE n < 0);
		WITH taken AS (
			DELETE FROM "fsm_machine_counts" WHERE ctid = ANY(ARRAY(
				SELECT ctid FROM "fsm_machine_counts" WHERE scope = ANY(scopes) FOR UPDATE SKIP LOCKED))
			RETURNING scope, n
		)
		INSERT INTO "fsm_machine_counts" (scope, n)
		SELECT scope, sum(n) FROM (
			SELECT scope, n FROM taken
			UNION ALL
			SELECT unnest(ARRAY['*', '/' || namespace]), CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END FROM changed
		) AS parts GROUP BY scope HAVING sum(n) <> 0;
	END IF;
	RETURN NULL;
END $$;
CREATE TRIGGER "added" AFTER INSERT ON "fsm_machine" REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION "fsm_machine$follow"();
CREATE TRIGGER "removed" AFTER DELETE ON "fsm_machine" REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION "fsm_machine$follow"();
CREATE TRIGGER "emptied" AFTER TRUNCATE ON "fsm_machine" FOR EACH STATEMENT EXECUTE FUNCTION "fsm_machine$follow"();
