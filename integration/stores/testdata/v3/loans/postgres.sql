-- A dump of a PostgreSQL store at version 3 of the tables, without its schema's name.

CREATE FUNCTION "fsm_loan$follow"() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
DECLARE
	gone BIGINT[];
	scopes TEXT[];
BEGIN
	PERFORM set_config('search_path', format('%I, pg_temp', TG_TABLE_SCHEMA), true);
	IF TG_OP = 'TRUNCATE' THEN
		-- The same TRUNCATE may name these tables, and a table that is in use cannot be truncated again.
		DELETE FROM "fsm_loan_history";
		DELETE FROM "fsm_loan_counts";
		DELETE FROM "fsm_loan$index";
		DELETE FROM "fsm_loan$requests";
		DELETE FROM "fsm_loan$waiting";
		RETURN NULL;
	END IF;
	IF TG_OP = 'DELETE' THEN
		gone := ARRAY(SELECT seq FROM changed);
		DELETE FROM "fsm_loan_history" WHERE seq = ANY(gone);
		DELETE FROM "fsm_loan$index" WHERE seq = ANY(gone);
		DELETE FROM "fsm_loan$requests" WHERE seq = ANY(gone);
		DELETE FROM "fsm_loan$waiting" WHERE seq = ANY(gone) AND change IS NULL;
	END IF;
	-- A transaction with an older snapshot cannot tell whether counting has begun.
	IF (SELECT counted FROM "fsm_loan_schema") OR current_setting('transaction_isolation') <> 'read committed' THEN
		-- Removals that ran side by side have left rows that cancel out, of which some are negative.
		scopes := ARRAY(SELECT '*' UNION SELECT '/' || namespace FROM changed UNION SELECT scope FROM "fsm_loan_counts" WHERE n < 0);
		WITH taken AS (
			DELETE FROM "fsm_loan_counts" WHERE ctid = ANY(ARRAY(
				SELECT ctid FROM "fsm_loan_counts" WHERE scope = ANY(scopes) FOR UPDATE SKIP LOCKED))
			RETURNING scope, n
		)
		INSERT INTO "fsm_loan_counts" (scope, n)
		SELECT scope, sum(n) FROM (
			SELECT scope, n FROM taken
			UNION ALL
			SELECT unnest(ARRAY['*', '/' || namespace]), CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END FROM changed
		) AS parts GROUP BY scope HAVING sum(n) <> 0;
	END IF;
	RETURN NULL;
END $_$;

CREATE TABLE fsm_loan (
    seq bigint NOT NULL,
    namespace text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    finished_at bigint,
    wake_at bigint,
    expires_at bigint,
    retention bigint NOT NULL,
    evictable boolean NOT NULL,
    deadlines text NOT NULL,
    value text NOT NULL,
    spec bigint,
    history_spec bigint,
    active text,
    clocks text,
    max_history bigint,
    visits text,
    parent_id text COLLATE pg_catalog."C",
    parent text
);

CREATE TABLE "fsm_loan$changes" (
    n bigint NOT NULL,
    seq bigint NOT NULL,
    namespace text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    version bigint NOT NULL,
    at bigint NOT NULL,
    event text,
    args text,
    note text,
    value text
);

ALTER TABLE "fsm_loan$changes" ALTER COLUMN n ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME "fsm_loan$changes_n_seq"
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE "fsm_loan$index" (
    seq bigint NOT NULL,
    term bigint NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    namespace text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE "fsm_loan$requests" (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    event text NOT NULL,
    args text NOT NULL
);

CREATE TABLE "fsm_loan$waiting" (
    seq bigint NOT NULL,
    name bigint NOT NULL,
    version bigint NOT NULL,
    at bigint NOT NULL,
    change text
);

CREATE TABLE fsm_loan_counts (
    scope text NOT NULL COLLATE pg_catalog."C",
    part bigint NOT NULL,
    n bigint NOT NULL
);

ALTER TABLE fsm_loan_counts ALTER COLUMN part ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME fsm_loan_counts_part_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE fsm_loan_history (
    seq bigint NOT NULL,
    version bigint NOT NULL,
    at bigint NOT NULL,
    event text,
    args text NOT NULL,
    note text,
    checkpoint text
);

CREATE TABLE fsm_loan_schema (
    version integer NOT NULL,
    machine text NOT NULL,
    revision integer,
    settings text DEFAULT '{}'::text NOT NULL,
    counted boolean DEFAULT false NOT NULL,
    changes_from bigint DEFAULT 0 NOT NULL
);

ALTER TABLE ONLY fsm_loan_schema REPLICA IDENTITY FULL;

ALTER TABLE fsm_loan ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME fsm_loan_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (2, 'shop', 'fined', 'out', 2, 946684800000000, 946684801000000, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"out","version":2,"data":{"due":"2000-01-01T00:00:01Z","fees":1,"paid":0,"note":""}}', 8697388200649896141, 8697388200649896141, NULL, '[{"state":"out","name":"fine","at":946684801000000,"spent":true}]', NULL, '[{"state":"open","since":946684800000000,"version":1},{"state":"out","since":946684800000000,"version":1}]', NULL, NULL);
INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (1, 'shop', 'reminded', 'waiting', 1, 946684800000000, 946684802000000, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"waiting","version":1,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":"reminded"}}', 8697388200649896141, 8697388200649896141, NULL, '[{"state":"waiting","name":"remind","spent":true}]', NULL, '[{"state":"waiting","since":946684800000000,"version":0}]', NULL, NULL);
INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (4, 'shop', 'waiting', 'waiting', 0, 946684803000000, 946684803000000, NULL, 946684805000000, NULL, 9223372036854775807, true, '[{"state":"waiting","name":"remind","at":946684805000000}]', '{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}', 8697388200649896141, 8697388200649896141, NULL, NULL, NULL, '[{"state":"waiting","since":946684803000000,"version":0}]', NULL, NULL);
INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (6, 'shop', 'lent', 'out', 1, 946684803000000, 946684803000000, NULL, 946688400000000, NULL, 9223372036854775807, true, '[{"state":"out","name":"fine","at":946688400000000}]', '{"state":"out","version":1,"data":{"due":"2000-01-01T01:00:00Z","fees":0,"paid":0,"note":""}}', 8697388200649896141, 8697388200649896141, NULL, NULL, NULL, '[{"state":"open","since":946684803000000,"version":1},{"state":"out","since":946684803000000,"version":1}]', NULL, NULL);
INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (7, 'shop', 'held', 'held', 2, 946684803000000, 946684803000000, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"held","version":2,"data":{"due":"2000-01-01T01:00:00Z","fees":0,"paid":0,"note":"","resume":{"state":"out","data":{}}}}', 8697388200649896141, 8697388200649896141, NULL, NULL, NULL, '[{"state":"held","since":946684803000000,"version":2}]', NULL, NULL);
INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (3, 'shop', 'fined and held', 'held', 3, 946684800000000, 946684803000000, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"held","version":3,"data":{"due":"2000-01-01T00:00:01Z","fees":1,"paid":0,"note":"","resume":{"state":"out","data":{}}}}', 8697388200649896141, 8697388200649896141, NULL, '[{"state":"out","name":"fine","at":946684801000000,"spent":true}]', NULL, '[{"state":"held","since":946684803000000,"version":3}]', NULL, NULL);
INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (5, 'shop', 'by hand', 'waiting', 1, 946684803000000, 946684803000000, NULL, NULL, NULL, 9223372036854775807, true, '[{"state":"waiting","name":"remind","at":946684805000000,"aside":true}]', '{"state":"waiting","version":1,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":"reminded"}}', 4849990781216625611, 4849990781216625611, NULL, NULL, NULL, '[{"state":"waiting","since":946684803000000,"version":0}]', NULL, NULL);

INSERT INTO "fsm_loan$index" VALUES (1, 8697388200649896141, '', 'shop');
INSERT INTO "fsm_loan$index" VALUES (2, 8697388200649896141, '', 'shop');
INSERT INTO "fsm_loan$index" VALUES (3, 8697388200649896141, '', 'shop');
INSERT INTO "fsm_loan$index" VALUES (4, 8697388200649896141, '', 'shop');
INSERT INTO "fsm_loan$index" VALUES (6, 8697388200649896141, '', 'shop');
INSERT INTO "fsm_loan$index" VALUES (7, 8697388200649896141, '', 'shop');
INSERT INTO "fsm_loan$index" VALUES (5, 4849990781216625611, '', 'shop');

INSERT INTO "fsm_loan$waiting" VALUES (5, 1880844981496523201, -1, 946684805000000, NULL);

INSERT INTO fsm_loan_history VALUES (1, 0, 946684800000000, NULL, '{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}', '{"spec":8697388200649896141}', NULL);
INSERT INTO fsm_loan_history VALUES (2, 0, 946684800000000, NULL, '{"state":"waiting","version":0,"data":{"due":"2000-01-01T00:00:01Z","fees":0,"paid":0,"note":""}}', '{"spec":8697388200649896141}', NULL);
INSERT INTO fsm_loan_history VALUES (2, 1, 946684800000000, 'lend', '{}', '{"spec":8697388200649896141,"exited":["waiting"],"entered":["open","out"]}', NULL);
INSERT INTO fsm_loan_history VALUES (3, 0, 946684800000000, NULL, '{"state":"waiting","version":0,"data":{"due":"2000-01-01T00:00:01Z","fees":0,"paid":0,"note":""}}', '{"spec":8697388200649896141}', NULL);
INSERT INTO fsm_loan_history VALUES (3, 1, 946684800000000, 'lend', '{}', '{"spec":8697388200649896141,"exited":["waiting"],"entered":["open","out"]}', NULL);
INSERT INTO fsm_loan_history VALUES (2, 2, 946684801000000, 'fine', '{}', '{"spec":8697388200649896141,"timeout":true}', NULL);
INSERT INTO fsm_loan_history VALUES (3, 2, 946684801000000, 'fine', '{}', '{"spec":8697388200649896141,"timeout":true}', NULL);
INSERT INTO fsm_loan_history VALUES (1, 1, 946684802000000, 'remind', '{}', '{"spec":8697388200649896141,"timeout":true}', NULL);
INSERT INTO fsm_loan_history VALUES (4, 0, 946684803000000, NULL, '{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}', '{"spec":8697388200649896141}', NULL);
INSERT INTO fsm_loan_history VALUES (5, 0, 946684803000000, NULL, '{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}', '{"spec":8697388200649896141}', NULL);
INSERT INTO fsm_loan_history VALUES (6, 0, 946684803000000, NULL, '{"state":"waiting","version":0,"data":{"due":"2000-01-01T01:00:00Z","fees":0,"paid":0,"note":""}}', '{"spec":8697388200649896141}', NULL);
INSERT INTO fsm_loan_history VALUES (6, 1, 946684803000000, 'lend', '{}', '{"spec":8697388200649896141,"exited":["waiting"],"entered":["open","out"]}', NULL);
INSERT INTO fsm_loan_history VALUES (7, 0, 946684803000000, NULL, '{"state":"waiting","version":0,"data":{"due":"2000-01-01T01:00:00Z","fees":0,"paid":0,"note":""}}', '{"spec":8697388200649896141}', NULL);
INSERT INTO fsm_loan_history VALUES (7, 1, 946684803000000, 'lend', '{}', '{"spec":8697388200649896141,"exited":["waiting"],"entered":["open","out"]}', NULL);
INSERT INTO fsm_loan_history VALUES (7, 2, 946684803000000, 'hold', '{}', '{"spec":8697388200649896141,"exited":["out","open"],"entered":["held"]}', NULL);
INSERT INTO fsm_loan_history VALUES (3, 3, 946684803000000, 'hold', '{}', '{"spec":8697388200649896141,"exited":["out","open"],"entered":["held"]}', NULL);
INSERT INTO fsm_loan_history VALUES (5, 1, 946684803000000, 'remind', '{}', '{"spec":4849990781216625611}', '{"state":"waiting","version":1,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":"reminded"}}');

INSERT INTO fsm_loan_schema VALUES (3, 'loan', 3, '{"specs":[{"spec":8697388200649896141,"description":{},"upgraded":true},{"spec":4849990781216625611,"description":{}}]}', false, 0);

SELECT pg_catalog.setval('"fsm_loan$changes_n_seq"', 1, false);

SELECT pg_catalog.setval('fsm_loan_counts_part_seq', 1, false);

SELECT pg_catalog.setval('fsm_loan_seq_seq', 7, true);

ALTER TABLE ONLY "fsm_loan$changes"
    ADD CONSTRAINT "fsm_loan$changes_pkey" PRIMARY KEY (n);

ALTER TABLE ONLY "fsm_loan$index"
    ADD CONSTRAINT "fsm_loan$index_pkey" PRIMARY KEY (seq, term, state);

ALTER TABLE ONLY "fsm_loan$requests"
    ADD CONSTRAINT "fsm_loan$requests_pkey" PRIMARY KEY (seq, id);

ALTER TABLE ONLY "fsm_loan$waiting"
    ADD CONSTRAINT "fsm_loan$waiting_pkey" PRIMARY KEY (seq, name, version);

ALTER TABLE ONLY fsm_loan_counts
    ADD CONSTRAINT fsm_loan_counts_pkey PRIMARY KEY (scope, part);

ALTER TABLE ONLY fsm_loan_history
    ADD CONSTRAINT fsm_loan_history_pkey PRIMARY KEY (seq, version);

ALTER TABLE ONLY fsm_loan
    ADD CONSTRAINT fsm_loan_pkey PRIMARY KEY (seq);

CREATE INDEX "fsm_loan$by_namespace_expiry" ON fsm_loan USING btree (namespace, expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX "fsm_loan$by_parent" ON fsm_loan USING btree (namespace, parent_id, seq) WHERE (parent_id IS NOT NULL);

CREATE INDEX "fsm_loan$changes_by_entry" ON "fsm_loan$changes" USING btree (seq);

CREATE INDEX "fsm_loan$counts_negative" ON fsm_loan_counts USING btree (scope) WHERE (n < 0);

CREATE INDEX "fsm_loan$index_all" ON "fsm_loan$index" USING btree (term, state, seq);

CREATE INDEX "fsm_loan$index_by_namespace" ON "fsm_loan$index" USING btree (term, namespace, state, seq);

CREATE INDEX "fsm_loan$waiting_by_name" ON "fsm_loan$waiting" USING btree (name, at, seq);

CREATE INDEX fsm_loan_by_due ON fsm_loan USING btree (wake_at, seq) WHERE (wake_at IS NOT NULL);

CREATE INDEX fsm_loan_by_expiry ON fsm_loan USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX fsm_loan_by_finish ON fsm_loan USING btree (finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_loan_by_namespace ON fsm_loan USING btree (namespace, seq);

CREATE INDEX fsm_loan_by_namespace_finish ON fsm_loan USING btree (namespace, finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_loan_by_namespace_state ON fsm_loan USING btree (namespace, state, seq);

CREATE INDEX fsm_loan_by_state ON fsm_loan USING btree (state, seq);

CREATE UNIQUE INDEX fsm_loan_key ON fsm_loan USING btree (namespace, id);

CREATE TRIGGER added AFTER INSERT ON fsm_loan REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION "fsm_loan$follow"();

CREATE TRIGGER emptied AFTER TRUNCATE ON fsm_loan FOR EACH STATEMENT EXECUTE FUNCTION "fsm_loan$follow"();

CREATE TRIGGER removed AFTER DELETE ON fsm_loan REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION "fsm_loan$follow"();

