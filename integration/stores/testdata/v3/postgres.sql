-- A dump of a PostgreSQL store at version 3 of the tables, without its schema's name.

CREATE FUNCTION "fsm_claim$follow"() RETURNS trigger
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
		DELETE FROM "fsm_claim_history";
		DELETE FROM "fsm_claim_counts";
		DELETE FROM "fsm_claim$index";
		DELETE FROM "fsm_claim$requests";
		DELETE FROM "fsm_claim$waiting";
		RETURN NULL;
	END IF;
	IF TG_OP = 'DELETE' THEN
		gone := ARRAY(SELECT seq FROM changed);
		DELETE FROM "fsm_claim_history" WHERE seq = ANY(gone);
		DELETE FROM "fsm_claim$index" WHERE seq = ANY(gone);
		DELETE FROM "fsm_claim$requests" WHERE seq = ANY(gone);
		DELETE FROM "fsm_claim$waiting" WHERE seq = ANY(gone) AND change IS NULL;
	END IF;
	-- A transaction with an older snapshot cannot tell whether counting has begun.
	IF (SELECT counted FROM "fsm_claim_schema") OR current_setting('transaction_isolation') <> 'read committed' THEN
		-- Removals that ran side by side have left rows that cancel out, of which some are negative.
		scopes := ARRAY(SELECT '*' UNION SELECT '/' || namespace FROM changed UNION SELECT scope FROM "fsm_claim_counts" WHERE n < 0);
		WITH taken AS (
			DELETE FROM "fsm_claim_counts" WHERE ctid = ANY(ARRAY(
				SELECT ctid FROM "fsm_claim_counts" WHERE scope = ANY(scopes) FOR UPDATE SKIP LOCKED))
			RETURNING scope, n
		)
		INSERT INTO "fsm_claim_counts" (scope, n)
		SELECT scope, sum(n) FROM (
			SELECT scope, n FROM taken
			UNION ALL
			SELECT unnest(ARRAY['*', '/' || namespace]), CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END FROM changed
		) AS parts GROUP BY scope HAVING sum(n) <> 0;
	END IF;
	RETURN NULL;
END $_$;

CREATE TABLE fsm_claim (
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

CREATE TABLE "fsm_claim$changes" (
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

ALTER TABLE "fsm_claim$changes" ALTER COLUMN n ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME "fsm_claim$changes_n_seq"
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE "fsm_claim$index" (
    seq bigint NOT NULL,
    term bigint NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    namespace text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE "fsm_claim$requests" (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    event text NOT NULL,
    args text NOT NULL
);

CREATE TABLE "fsm_claim$waiting" (
    seq bigint NOT NULL,
    name bigint NOT NULL,
    version bigint NOT NULL,
    at bigint NOT NULL,
    change text
);

CREATE TABLE fsm_claim_counts (
    scope text NOT NULL COLLATE pg_catalog."C",
    part bigint NOT NULL,
    n bigint NOT NULL
);

ALTER TABLE fsm_claim_counts ALTER COLUMN part ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME fsm_claim_counts_part_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE fsm_claim_history (
    seq bigint NOT NULL,
    version bigint NOT NULL,
    at bigint NOT NULL,
    event text,
    args text NOT NULL,
    note text,
    checkpoint text
);

CREATE TABLE fsm_claim_schema (
    version integer NOT NULL,
    machine text NOT NULL,
    revision integer,
    settings text DEFAULT '{}'::text NOT NULL,
    counted boolean DEFAULT false NOT NULL,
    changes_from bigint DEFAULT 0 NOT NULL
);

ALTER TABLE ONLY fsm_claim_schema REPLICA IDENTITY FULL;

ALTER TABLE fsm_claim ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME fsm_claim_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

INSERT INTO fsm_claim OVERRIDING SYSTEM VALUE VALUES (2, 'shop', 'paused', 'asked', 2, 946684800010000, 946684800010000, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"asked","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"resume":{"state":"open","data":{"review":"waiting","payout":"unpaid"}},"deferred":[{"event":"pay","args":{}}]}}', 5735735423068283261, 5735735423068283261, '["asked"]', NULL, NULL, '[{"state":"paused","since":946684800010000,"version":2},{"state":"asked","since":946684800010000,"version":2}]', NULL, NULL);
INSERT INTO fsm_claim OVERRIDING SYSTEM VALUE VALUES (1, 'shop', 'waiting', 'open', 1, 946684800010000, 946688400010000, NULL, 946690200010000, NULL, 9223372036854775807, true, '[{"state":"waiting","name":"lapse","at":946690200010000}]', '{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}', 5735735423068283261, 5735735423068283261, '["waiting","unpaid"]', '[{"state":"waiting","name":"remind","spent":true}]', NULL, '[{"state":"open","since":946684800010000,"version":0},{"state":"review","since":946684800010000,"version":0},{"state":"waiting","since":946684800010000,"version":0},{"state":"payout","since":946684800010000,"version":0},{"state":"unpaid","since":946684800010000,"version":0}]', NULL, NULL);
INSERT INTO fsm_claim OVERRIDING SYSTEM VALUE VALUES (3, 'shop', 'mended', 'open', 2, 946684800010000, 946688400010000, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"open","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"approved","assessor":"a1","payout":"unpaid"}}', 5735735423068283261, 5735735423068283261, '["approved","unpaid"]', NULL, NULL, '[{"state":"open","since":946684800010000,"version":0},{"state":"review","since":946684800010000,"version":0},{"state":"approved","since":946688400010000,"version":2},{"state":"payout","since":946684800010000,"version":0},{"state":"unpaid","since":946684800010000,"version":0}]', NULL, NULL);
INSERT INTO fsm_claim OVERRIDING SYSTEM VALUE VALUES (4, 'shop', 'trimmed', 'open', 5, 946684800010000, 946684800010000, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"open","version":5,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"small","payout":"unpaid"}}', 5735735423068283261, 5735735423068283261, '["small","unpaid"]', NULL, 2, '[{"state":"open","since":946684800010000,"version":0},{"state":"review","since":946684800010000,"version":0},{"state":"small","since":946684800010000,"version":5},{"state":"payout","since":946684800010000,"version":0},{"state":"unpaid","since":946684800010000,"version":0}]', NULL, NULL);

INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (2, 1, 'shop', 'waiting', 'creation', 0, 946684800010000, NULL, NULL, '{"spec":5735735423068283261}', '{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (3, 2, 'shop', 'paused', 'creation', 0, 946684800010000, NULL, NULL, '{"spec":5735735423068283261}', '{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (4, 3, 'shop', 'mended', 'creation', 0, 946684800010000, NULL, NULL, '{"spec":5735735423068283261}', '{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (5, 2, 'shop', 'paused', 'move', 1, 946684800010000, 'pay', '{}', '{"spec":5735735423068283261,"id":"w1","actor":"bank","reason":"it''s due","held":true}', '{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid","deferred":[{"event":"pay","args":{}}]}}');
INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (6, 2, 'shop', 'paused', 'move', 2, 946684800010000, 'pause', '{}', '{"spec":5735735423068283261,"exited":["unpaid","payout","waiting","review","open"],"entered":["paused","asked"]}', '{"state":"asked","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"resume":{"state":"open","data":{"review":"waiting","payout":"unpaid"}},"deferred":[{"event":"pay","args":{}}]}}');
INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (7, 4, 'shop', 'trimmed', 'creation', 0, 946684800010000, NULL, NULL, '{"spec":5735735423068283261}', '{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (8, 4, 'shop', 'trimmed', 'move', 1, 946684800010000, 'remind', '{}', '{"spec":5735735423068283261}', '{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (9, 4, 'shop', 'trimmed', 'move', 2, 946684800010000, 'remind', '{}', '{"spec":5735735423068283261}', '{"state":"open","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (10, 4, 'shop', 'trimmed', 'move', 3, 946684800010000, 'remind', '{}', '{"spec":5735735423068283261}', '{"state":"open","version":3,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (11, 4, 'shop', 'trimmed', 'move', 4, 946684800010000, 'remind', '{}', '{"spec":5735735423068283261}', '{"state":"open","version":4,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (12, 4, 'shop', 'trimmed', 'move', 5, 946684800010000, 'read', '{}', '{"spec":5735735423068283261,"exited":["waiting"],"entered":["small"]}', '{"state":"open","version":5,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"small","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (13, 3, 'shop', 'mended', 'override', 1, 946684800010000, NULL, NULL, '{"spec":5735735423068283261,"exited":["waiting"],"entered":["small"],"actor":"ops","reason":"read on paper","override":true,"replaced":{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}}', '{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"small","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (14, 5, '', '', '', 0, 946684800010000, NULL, NULL, NULL, NULL);
INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (15, 5, 'shop', 'purged', 'removal', 1, 946684800010000, NULL, NULL, NULL, NULL);
INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (16, 1, 'shop', 'waiting', 'move', 1, 946688400010000, 'remind', '{}', '{"spec":5735735423068283261,"timeout":true}', '{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" OVERRIDING SYSTEM VALUE VALUES (17, 3, 'shop', 'mended', 'move', 2, 946688400010000, 'approve', '{"assessor":"a1"}', '{"spec":5735735423068283261,"exited":["small"],"entered":["approved"]}', '{"state":"open","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"approved","assessor":"a1","payout":"unpaid"}}');

INSERT INTO "fsm_claim$index" VALUES (1, 5735735423068283261, '', 'shop');
INSERT INTO "fsm_claim$index" VALUES (1, 0, 'waiting', 'shop');
INSERT INTO "fsm_claim$index" VALUES (1, 9164163470709446251, 'waiting', 'shop');
INSERT INTO "fsm_claim$index" VALUES (1, 0, 'unpaid', 'shop');
INSERT INTO "fsm_claim$index" VALUES (1, 9164163470709446251, 'unpaid', 'shop');
INSERT INTO "fsm_claim$index" VALUES (2, 5735735423068283261, '', 'shop');
INSERT INTO "fsm_claim$index" VALUES (3, 5735735423068283261, '', 'shop');
INSERT INTO "fsm_claim$index" VALUES (3, 0, 'unpaid', 'shop');
INSERT INTO "fsm_claim$index" VALUES (3, 9164163470709446251, 'unpaid', 'shop');
INSERT INTO "fsm_claim$index" VALUES (2, 0, 'asked', 'shop');
INSERT INTO "fsm_claim$index" VALUES (2, 9164163470709446251, 'asked', 'shop');
INSERT INTO "fsm_claim$index" VALUES (4, 5735735423068283261, '', 'shop');
INSERT INTO "fsm_claim$index" VALUES (4, 0, 'unpaid', 'shop');
INSERT INTO "fsm_claim$index" VALUES (4, 9164163470709446251, 'unpaid', 'shop');
INSERT INTO "fsm_claim$index" VALUES (4, 0, 'small', 'shop');
INSERT INTO "fsm_claim$index" VALUES (4, 9164163470709446251, 'small', 'shop');
INSERT INTO "fsm_claim$index" VALUES (3, 0, 'approved', 'shop');
INSERT INTO "fsm_claim$index" VALUES (3, 9164163470709446251, 'approved', 'shop');

INSERT INTO "fsm_claim$requests" VALUES (2, 'w1', 'pay', '{}');

INSERT INTO fsm_claim_counts OVERRIDING SYSTEM VALUE VALUES ('/shop', 11, 4);
INSERT INTO fsm_claim_counts OVERRIDING SYSTEM VALUE VALUES ('*', 12, 4);

INSERT INTO fsm_claim_history VALUES (1, 0, 946684800010000, NULL, '{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}', '{"spec":5735735423068283261}', NULL);
INSERT INTO fsm_claim_history VALUES (2, 0, 946684800010000, NULL, '{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}', '{"spec":5735735423068283261}', NULL);
INSERT INTO fsm_claim_history VALUES (3, 0, 946684800010000, NULL, '{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}', '{"spec":5735735423068283261}', NULL);
INSERT INTO fsm_claim_history VALUES (2, 1, 946684800010000, 'pay', '{}', '{"spec":5735735423068283261,"id":"w1","actor":"bank","reason":"it''s due","held":true}', NULL);
INSERT INTO fsm_claim_history VALUES (2, 2, 946684800010000, 'pause', '{}', '{"spec":5735735423068283261,"exited":["unpaid","payout","waiting","review","open"],"entered":["paused","asked"]}', NULL);
INSERT INTO fsm_claim_history VALUES (4, 3, 946684800010000, 'remind', '{}', '{"spec":5735735423068283261}', NULL);
INSERT INTO fsm_claim_history VALUES (4, 4, 946684800010000, 'remind', '{}', '{"spec":5735735423068283261}', '{"state":"open","version":4,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}');
INSERT INTO fsm_claim_history VALUES (4, 2, 946684800010000, NULL, '{"state":"open","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}', '{"spec":5735735423068283261}', NULL);
INSERT INTO fsm_claim_history VALUES (4, 5, 946684800010000, 'read', '{}', '{"spec":5735735423068283261,"exited":["waiting"],"entered":["small"]}', NULL);
INSERT INTO fsm_claim_history VALUES (3, 1, 946684800010000, NULL, '{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"small","payout":"unpaid"}}', '{"spec":5735735423068283261,"exited":["waiting"],"entered":["small"],"actor":"ops","reason":"read on paper","override":true,"replaced":{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}}', NULL);
INSERT INTO fsm_claim_history VALUES (1, 1, 946688400010000, 'remind', '{}', '{"spec":5735735423068283261,"timeout":true}', NULL);
INSERT INTO fsm_claim_history VALUES (3, 2, 946688400010000, 'approve', '{"assessor":"a1"}', '{"spec":5735735423068283261,"exited":["small"],"entered":["approved"]}', NULL);

INSERT INTO fsm_claim_schema VALUES (3, 'claim', 3, '{"specs":[{"spec":5735735423068283261,"description":{"indexes":["holder"],"regions":["review","payout"]},"upgraded":true}],"keep_changes":86400000000000}', true, 1);

SELECT pg_catalog.setval('"fsm_claim$changes_n_seq"', 17, true);

SELECT pg_catalog.setval('fsm_claim_counts_part_seq', 12, true);

SELECT pg_catalog.setval('fsm_claim_seq_seq', 5, true);

ALTER TABLE ONLY "fsm_claim$changes"
    ADD CONSTRAINT "fsm_claim$changes_pkey" PRIMARY KEY (n);

ALTER TABLE ONLY "fsm_claim$index"
    ADD CONSTRAINT "fsm_claim$index_pkey" PRIMARY KEY (seq, term, state);

ALTER TABLE ONLY "fsm_claim$requests"
    ADD CONSTRAINT "fsm_claim$requests_pkey" PRIMARY KEY (seq, id);

ALTER TABLE ONLY "fsm_claim$waiting"
    ADD CONSTRAINT "fsm_claim$waiting_pkey" PRIMARY KEY (seq, name, version);

ALTER TABLE ONLY fsm_claim_counts
    ADD CONSTRAINT fsm_claim_counts_pkey PRIMARY KEY (scope, part);

ALTER TABLE ONLY fsm_claim_history
    ADD CONSTRAINT fsm_claim_history_pkey PRIMARY KEY (seq, version);

ALTER TABLE ONLY fsm_claim
    ADD CONSTRAINT fsm_claim_pkey PRIMARY KEY (seq);

CREATE INDEX "fsm_claim$by_namespace_expiry" ON fsm_claim USING btree (namespace, expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX "fsm_claim$by_parent" ON fsm_claim USING btree (namespace, parent_id, seq) WHERE (parent_id IS NOT NULL);

CREATE INDEX "fsm_claim$changes_by_entry" ON "fsm_claim$changes" USING btree (seq);

CREATE INDEX "fsm_claim$counts_negative" ON fsm_claim_counts USING btree (scope) WHERE (n < 0);

CREATE INDEX "fsm_claim$index_all" ON "fsm_claim$index" USING btree (term, state, seq);

CREATE INDEX "fsm_claim$index_by_namespace" ON "fsm_claim$index" USING btree (term, namespace, state, seq);

CREATE INDEX "fsm_claim$waiting_by_name" ON "fsm_claim$waiting" USING btree (name, at, seq);

CREATE INDEX fsm_claim_by_due ON fsm_claim USING btree (wake_at, seq) WHERE (wake_at IS NOT NULL);

CREATE INDEX fsm_claim_by_expiry ON fsm_claim USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX fsm_claim_by_finish ON fsm_claim USING btree (finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_claim_by_namespace ON fsm_claim USING btree (namespace, seq);

CREATE INDEX fsm_claim_by_namespace_finish ON fsm_claim USING btree (namespace, finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_claim_by_namespace_state ON fsm_claim USING btree (namespace, state, seq);

CREATE INDEX fsm_claim_by_state ON fsm_claim USING btree (state, seq);

CREATE UNIQUE INDEX fsm_claim_key ON fsm_claim USING btree (namespace, id);

CREATE TRIGGER added AFTER INSERT ON fsm_claim REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION "fsm_claim$follow"();

CREATE TRIGGER emptied AFTER TRUNCATE ON fsm_claim FOR EACH STATEMENT EXECUTE FUNCTION "fsm_claim$follow"();

CREATE TRIGGER removed AFTER DELETE ON fsm_claim REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION "fsm_claim$follow"();

