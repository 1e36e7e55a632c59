-- A dump of a store at version 3 of the tables, and of the rows of its jobs. River makes its own tables first.

CREATE FUNCTION "fsm_order$follow"() RETURNS trigger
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
		DELETE FROM "fsm_order_history";
		DELETE FROM "fsm_order_counts";
		DELETE FROM "fsm_order$index";
		DELETE FROM "fsm_order$requests";
		DELETE FROM "fsm_order$waiting";
		RETURN NULL;
	END IF;
	IF TG_OP = 'DELETE' THEN
		gone := ARRAY(SELECT seq FROM changed);
		DELETE FROM "fsm_order_history" WHERE seq = ANY(gone);
		DELETE FROM "fsm_order$index" WHERE seq = ANY(gone);
		DELETE FROM "fsm_order$requests" WHERE seq = ANY(gone);
		DELETE FROM "fsm_order$waiting" WHERE seq = ANY(gone) AND change IS NULL;
	END IF;
	-- A transaction with an older snapshot cannot tell whether counting has begun.
	IF (SELECT counted FROM "fsm_order_schema") OR current_setting('transaction_isolation') <> 'read committed' THEN
		-- Removals that ran side by side have left rows that cancel out, of which some are negative.
		scopes := ARRAY(SELECT '*' UNION SELECT '/' || namespace FROM changed UNION SELECT scope FROM "fsm_order_counts" WHERE n < 0);
		WITH taken AS (
			DELETE FROM "fsm_order_counts" WHERE ctid = ANY(ARRAY(
				SELECT ctid FROM "fsm_order_counts" WHERE scope = ANY(scopes) FOR UPDATE SKIP LOCKED))
			RETURNING scope, n
		)
		INSERT INTO "fsm_order_counts" (scope, n)
		SELECT scope, sum(n) FROM (
			SELECT scope, n FROM taken
			UNION ALL
			SELECT unnest(ARRAY['*', '/' || namespace]), CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END FROM changed
		) AS parts GROUP BY scope HAVING sum(n) <> 0;
	END IF;
	RETURN NULL;
END $_$;

CREATE TABLE fsm_order (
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

CREATE TABLE "fsm_order$changes" (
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

ALTER TABLE "fsm_order$changes" ALTER COLUMN n ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME "fsm_order$changes_n_seq"
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE "fsm_order$index" (
    seq bigint NOT NULL,
    term bigint NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    namespace text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE "fsm_order$requests" (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    event text NOT NULL,
    args text NOT NULL
);

CREATE TABLE "fsm_order$waiting" (
    seq bigint NOT NULL,
    name bigint NOT NULL,
    version bigint NOT NULL,
    at bigint NOT NULL,
    change text
);

CREATE TABLE fsm_order_counts (
    scope text NOT NULL COLLATE pg_catalog."C",
    part bigint NOT NULL,
    n bigint NOT NULL
);

ALTER TABLE fsm_order_counts ALTER COLUMN part ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME fsm_order_counts_part_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE fsm_order_history (
    seq bigint NOT NULL,
    version bigint NOT NULL,
    at bigint NOT NULL,
    event text,
    args text NOT NULL,
    note text,
    checkpoint text
);

CREATE TABLE fsm_order_schema (
    version integer NOT NULL,
    machine text NOT NULL,
    revision integer,
    settings text DEFAULT '{}'::text NOT NULL,
    counted boolean DEFAULT false NOT NULL,
    changes_from bigint DEFAULT 0 NOT NULL
);

ALTER TABLE ONLY fsm_order_schema REPLICA IDENTITY FULL;

ALTER TABLE fsm_order ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME fsm_order_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

INSERT INTO fsm_order OVERRIDING SYSTEM VALUE VALUES (1, '', 'waiting', 'charging', 1, 1798733793908518, 1798733793921160, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"charging","version":1,"data":{"email":"waiting","delay":0,"notes":0,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, NULL, NULL, NULL, '[{"state":"open","since":1798733793921160,"version":1},{"state":"charging","since":1798733793921160,"version":1,"jobs":{"work":"LJWIAG2KKM7YVVXYYDW5FXTUZ3"}}]', NULL, NULL);
INSERT INTO fsm_order OVERRIDING SYSTEM VALUE VALUES (4, '', 'parent.b.n7vdjtq4', 'cart', 0, 1798733793947660, 1798733793947660, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"cart","version":0,"data":{"email":"parent b","delay":0,"notes":0,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, NULL, '[{"state":"cart","name":"checkout","spent":true}]', NULL, '[{"state":"cart","since":1798733793947660,"version":0}]', 'parent', '{"table":"fsm_order","seq":2,"state":"on_hold","version":2,"name":"b"}');
INSERT INTO fsm_order OVERRIDING SYSTEM VALUE VALUES (2, '', 'parent', 'on_hold', 2, 1798733793934544, 1798733793947439, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"on_hold","version":2,"data":{"email":"parent","delay":0,"notes":0,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, NULL, NULL, NULL, '[{"state":"on_hold","since":1798733793947439,"version":2,"jobs":{"children":true}}]', NULL, NULL);
INSERT INTO fsm_order OVERRIDING SYSTEM VALUE VALUES (3, '', 'parent.a.n7vdjtq4', 'cancelled', 1, 1798733793947660, 1798733793955846, 1798733793955846, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"cancelled","version":1,"data":{"email":"parent a","delay":0,"notes":0,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, NULL, NULL, NULL, '[{"state":"cancelled","since":1798733793955846,"version":1}]', 'parent', '{"table":"fsm_order","seq":2,"state":"on_hold","version":2,"name":"a","ended":true}');
INSERT INTO fsm_order OVERRIDING SYSTEM VALUE VALUES (6, '', 'cancelled.a.zyhmcfa', 'cart', 0, 1798733793979894, 1798733793979894, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"cart","version":0,"data":{"email":"cancelled a","delay":0,"notes":0,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, NULL, '[{"state":"cart","name":"checkout","spent":true}]', NULL, '[{"state":"cart","since":1798733793979894,"version":0}]', 'cancelled', '{"table":"fsm_order","seq":5,"state":"on_hold","version":2,"name":"a"}');
INSERT INTO fsm_order OVERRIDING SYSTEM VALUE VALUES (7, '', 'cancelled.b.zyhmcfa', 'cart', 0, 1798733793979894, 1798733793979894, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"cart","version":0,"data":{"email":"cancelled b","delay":0,"notes":0,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, NULL, '[{"state":"cart","name":"checkout","spent":true}]', NULL, '[{"state":"cart","since":1798733793979894,"version":0}]', 'cancelled', '{"table":"fsm_order","seq":5,"state":"on_hold","version":2,"name":"b"}');
INSERT INTO fsm_order OVERRIDING SYSTEM VALUE VALUES (5, '', 'cancelled', 'cancelled', 3, 1798733793963688, 1798733793988894, 1798733793988894, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"cancelled","version":3,"data":{"email":"cancelled","delay":0,"notes":0,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, NULL, NULL, NULL, '[{"state":"cancelled","since":1798733793988894,"version":3}]', NULL, NULL);
INSERT INTO fsm_order OVERRIDING SYSTEM VALUE VALUES (9, '', 'purged.a.5t8q1h91', 'cart', 0, 1798733794024041, 1798733794024041, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"cart","version":0,"data":{"email":"purged a","delay":0,"notes":0,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, NULL, '[{"state":"cart","name":"checkout","spent":true}]', NULL, '[{"state":"cart","since":1798733794024041,"version":0}]', 'purged', '{"table":"fsm_order","seq":8,"state":"on_hold","version":2,"name":"a"}');
INSERT INTO fsm_order OVERRIDING SYSTEM VALUE VALUES (10, '', 'purged.b.5t8q1h91', 'cart', 0, 1798733794024041, 1798733794024041, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"cart","version":0,"data":{"email":"purged b","delay":0,"notes":0,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, NULL, '[{"state":"cart","name":"checkout","spent":true}]', NULL, '[{"state":"cart","since":1798733794024041,"version":0}]', 'purged', '{"table":"fsm_order","seq":8,"state":"on_hold","version":2,"name":"b"}');
INSERT INTO fsm_order OVERRIDING SYSTEM VALUE VALUES (11, '', 'owed', 'on_hold', 2, 1798733794055924, 1798733794066595, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"on_hold","version":2,"data":{"email":"owed","delay":0,"notes":0,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, NULL, NULL, NULL, '[{"state":"on_hold","since":1798733794066595,"version":2}]', NULL, NULL);

INSERT INTO "fsm_order$index" VALUES (1, 574134073292457477, '', '');
INSERT INTO "fsm_order$index" VALUES (2, 574134073292457477, '', '');
INSERT INTO "fsm_order$index" VALUES (3, 574134073292457477, '', '');
INSERT INTO "fsm_order$index" VALUES (4, 574134073292457477, '', '');
INSERT INTO "fsm_order$index" VALUES (5, 574134073292457477, '', '');
INSERT INTO "fsm_order$index" VALUES (6, 574134073292457477, '', '');
INSERT INTO "fsm_order$index" VALUES (7, 574134073292457477, '', '');
INSERT INTO "fsm_order$index" VALUES (9, 574134073292457477, '', '');
INSERT INTO "fsm_order$index" VALUES (10, 574134073292457477, '', '');
INSERT INTO "fsm_order$index" VALUES (11, 574134073292457477, '', '');

INSERT INTO "fsm_order$waiting" VALUES (11, 4098946656527656171, 1, 1798733794064533, '{"id":"owed","kind":"move","version":1,"before":"{\"state\":\"cart\",\"version\":0,\"data\":{\"email\":\"owed\",\"delay\":0,\"notes\":0,\"receipt\":\"\",\"tries\":0}}","after":"{\"state\":\"charging\",\"version\":1,\"data\":{\"email\":\"owed\",\"delay\":0,\"notes\":0,\"receipt\":\"\",\"tries\":0}}","event":"checkout","args":"{}","exited":["cart"],"entered":["open","charging"],"ended":[]}');
INSERT INTO "fsm_order$waiting" VALUES (11, 6691329515138254763, 2, 1798733794066631, '{"id":"owed","kind":"move","version":2,"before":"{\"state\":\"charging\",\"version\":1,\"data\":{\"email\":\"owed\",\"delay\":0,\"notes\":0,\"receipt\":\"\",\"tries\":0}}","after":"{\"state\":\"on_hold\",\"version\":2,\"data\":{\"email\":\"owed\",\"delay\":0,\"notes\":0,\"receipt\":\"\",\"tries\":0}}","event":"hold","args":"{}","exited":["charging","open"],"entered":["on_hold"],"ended":[]}');
INSERT INTO "fsm_order$waiting" VALUES (11, 7763840484437502187, 2, 1798733794066636, '{"id":"owed","kind":"move","version":2,"before":"{\"state\":\"charging\",\"version\":1,\"data\":{\"email\":\"owed\",\"delay\":0,\"notes\":0,\"receipt\":\"\",\"tries\":0}}","after":"{\"state\":\"on_hold\",\"version\":2,\"data\":{\"email\":\"owed\",\"delay\":0,\"notes\":0,\"receipt\":\"\",\"tries\":0}}","event":"hold","args":"{}","exited":["charging","open"],"entered":["on_hold"],"ended":[]}');

INSERT INTO fsm_order_history VALUES (1, 0, 1798733793908518, NULL, '{"state":"cart","version":0,"data":{"email":"waiting","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history VALUES (1, 1, 1798733793921160, 'checkout', '{}', '{"spec":574134073292457477,"exited":["cart"],"entered":["open","charging"]}', NULL);
INSERT INTO fsm_order_history VALUES (2, 0, 1798733793934544, NULL, '{"state":"cart","version":0,"data":{"email":"parent","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history VALUES (2, 1, 1798733793939270, 'checkout', '{}', '{"spec":574134073292457477,"exited":["cart"],"entered":["open","charging"]}', NULL);
INSERT INTO fsm_order_history VALUES (3, 0, 1798733793947660, NULL, '{"state":"cart","version":0,"data":{"email":"parent a","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history VALUES (4, 0, 1798733793947660, NULL, '{"state":"cart","version":0,"data":{"email":"parent b","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history VALUES (2, 2, 1798733793947439, 'hold', '{}', '{"spec":574134073292457477,"exited":["charging","open"],"entered":["on_hold"]}', NULL);
INSERT INTO fsm_order_history VALUES (3, 1, 1798733793955846, 'cancel', '{}', '{"spec":574134073292457477,"exited":["cart"],"entered":["cancelled"]}', NULL);
INSERT INTO fsm_order_history VALUES (5, 0, 1798733793963688, NULL, '{"state":"cart","version":0,"data":{"email":"cancelled","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history VALUES (5, 1, 1798733793968215, 'checkout', '{}', '{"spec":574134073292457477,"exited":["cart"],"entered":["open","charging"]}', NULL);
INSERT INTO fsm_order_history VALUES (6, 0, 1798733793979894, NULL, '{"state":"cart","version":0,"data":{"email":"cancelled a","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history VALUES (7, 0, 1798733793979894, NULL, '{"state":"cart","version":0,"data":{"email":"cancelled b","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history VALUES (5, 2, 1798733793979699, 'hold', '{}', '{"spec":574134073292457477,"exited":["charging","open"],"entered":["on_hold"]}', NULL);
INSERT INTO fsm_order_history VALUES (5, 3, 1798733793988894, 'cancel', '{}', '{"spec":574134073292457477,"exited":["on_hold"],"entered":["cancelled"]}', NULL);
INSERT INTO fsm_order_history VALUES (9, 0, 1798733794024041, NULL, '{"state":"cart","version":0,"data":{"email":"purged a","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history VALUES (10, 0, 1798733794024041, NULL, '{"state":"cart","version":0,"data":{"email":"purged b","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history VALUES (11, 0, 1798733794055924, NULL, '{"state":"cart","version":0,"data":{"email":"owed","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history VALUES (11, 1, 1798733794064482, 'checkout', '{}', '{"spec":574134073292457477,"exited":["cart"],"entered":["open","charging"]}', NULL);
INSERT INTO fsm_order_history VALUES (11, 2, 1798733794066595, 'hold', '{}', '{"spec":574134073292457477,"exited":["charging","open"],"entered":["on_hold"]}', NULL);

INSERT INTO fsm_order_schema VALUES (3, 'order', 3, '{"specs":[{"spec":574134073292457477,"description":{},"upgraded":true}],"jobs":[{"name":"work of charging","for":"work","state":"charging"},{"name":"children of on_hold","for":"children","state":"on_hold"},{"name":"notice held","for":"entering","state":"on_hold"},{"name":"parents in fsm_order","for":"ends"},{"name":"purge","for":"purges"}]}', false, 0);

SELECT pg_catalog.setval('"fsm_order$changes_n_seq"', 1, false);

SELECT pg_catalog.setval('fsm_order_counts_part_seq', 1, false);

SELECT pg_catalog.setval('fsm_order_seq_seq', 11, true);

ALTER TABLE ONLY "fsm_order$changes"
    ADD CONSTRAINT "fsm_order$changes_pkey" PRIMARY KEY (n);

ALTER TABLE ONLY "fsm_order$index"
    ADD CONSTRAINT "fsm_order$index_pkey" PRIMARY KEY (seq, term, state);

ALTER TABLE ONLY "fsm_order$requests"
    ADD CONSTRAINT "fsm_order$requests_pkey" PRIMARY KEY (seq, id);

ALTER TABLE ONLY "fsm_order$waiting"
    ADD CONSTRAINT "fsm_order$waiting_pkey" PRIMARY KEY (seq, name, version);

ALTER TABLE ONLY fsm_order_counts
    ADD CONSTRAINT fsm_order_counts_pkey PRIMARY KEY (scope, part);

ALTER TABLE ONLY fsm_order_history
    ADD CONSTRAINT fsm_order_history_pkey PRIMARY KEY (seq, version);

ALTER TABLE ONLY fsm_order
    ADD CONSTRAINT fsm_order_pkey PRIMARY KEY (seq);

CREATE INDEX "fsm_order$by_namespace_expiry" ON fsm_order USING btree (namespace, expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX "fsm_order$by_parent" ON fsm_order USING btree (namespace, parent_id, seq) WHERE (parent_id IS NOT NULL);

CREATE INDEX "fsm_order$changes_by_entry" ON "fsm_order$changes" USING btree (seq);

CREATE INDEX "fsm_order$counts_negative" ON fsm_order_counts USING btree (scope) WHERE (n < 0);

CREATE INDEX "fsm_order$index_all" ON "fsm_order$index" USING btree (term, state, seq);

CREATE INDEX "fsm_order$index_by_namespace" ON "fsm_order$index" USING btree (term, namespace, state, seq);

CREATE INDEX "fsm_order$waiting_by_name" ON "fsm_order$waiting" USING btree (name, at, seq);

CREATE INDEX fsm_order_by_due ON fsm_order USING btree (wake_at, seq) WHERE (wake_at IS NOT NULL);

CREATE INDEX fsm_order_by_expiry ON fsm_order USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX fsm_order_by_finish ON fsm_order USING btree (finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_order_by_namespace ON fsm_order USING btree (namespace, seq);

CREATE INDEX fsm_order_by_namespace_finish ON fsm_order USING btree (namespace, finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_order_by_namespace_state ON fsm_order USING btree (namespace, state, seq);

CREATE INDEX fsm_order_by_state ON fsm_order USING btree (state, seq);

CREATE UNIQUE INDEX fsm_order_key ON fsm_order USING btree (namespace, id);

CREATE TRIGGER added AFTER INSERT ON fsm_order REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION "fsm_order$follow"();

CREATE TRIGGER emptied AFTER TRUNCATE ON fsm_order FOR EACH STATEMENT EXECUTE FUNCTION "fsm_order$follow"();

CREATE TRIGGER removed AFTER DELETE ON fsm_order REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION "fsm_order$follow"();

INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (1, 'available', 0, 25, NULL, '2026-12-31 16:16:33.921634+00', NULL, '2026-12-31 16:16:33.921634+00', 1, '{"id": "waiting", "seq": 1, "name": "charging", "table": "fsm_order", "version": 1, "attempts": 25, "idempotency_key": "LJWIAG2KKM7YVVXYYDW5FXTUZ3"}', NULL, NULL, 'fsmkit.work', '{}', 'default', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (2, 'available', 0, 25, NULL, '2026-12-31 16:16:33.939365+00', NULL, '2026-12-31 16:16:33.939365+00', 1, '{"id": "parent", "seq": 2, "name": "charging", "table": "fsm_order", "version": 1, "attempts": 25, "idempotency_key": "QAH4DQAHSQMVBVUFMJKYQKBAKJ"}', NULL, NULL, 'fsmkit.work', '{}', 'default', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (3, 'available', 0, 25, NULL, '2026-12-31 16:16:33.94967+00', NULL, '2026-12-31 16:16:33.94967+00', 1, '{"id": "parent", "seq": 2, "args": "{}", "name": "held", "after": "{\"state\":\"on_hold\",\"version\":2,\"data\":{\"email\":\"parent\",\"delay\":0,\"notes\":0,\"receipt\":\"\",\"tries\":0}}", "event": "hold", "table": "fsm_order", "before": "{\"state\":\"charging\",\"version\":1,\"data\":{\"email\":\"parent\",\"delay\":0,\"notes\":0,\"receipt\":\"\",\"tries\":0}}", "attempts": 25, "idempotency_key": "HUEF7DUZRATTDSKC35CIRNVJED"}', NULL, NULL, 'fsmkit.notice', '{}', 'default', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (4, 'available', 0, 25, NULL, '2026-12-31 16:16:33.955988+00', NULL, '2026-12-31 16:16:33.955988+00', 1, '{"id": "parent.a.n7vdjtq4", "seq": 3, "name": "a", "after": "{\"state\":\"cancelled\",\"version\":1,\"data\":{\"email\":\"parent a\",\"delay\":0,\"notes\":0,\"receipt\":\"\",\"tries\":0}}", "table": "fsm_order", "parent": {"seq": 2, "name": "a", "ended": true, "state": "on_hold", "table": "fsm_order", "version": 2}, "parent_id": "parent", "idempotency_key": "LST4MB74KXUPBWQJZV5QIQEE5C"}', NULL, NULL, 'fsmkit.parent', '{}', 'fsmkit-children', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (5, 'available', 0, 25, NULL, '2026-12-31 16:16:33.968289+00', NULL, '2026-12-31 16:16:33.968289+00', 1, '{"id": "cancelled", "seq": 5, "name": "charging", "table": "fsm_order", "version": 1, "attempts": 25, "idempotency_key": "7E7JDYG6WYZSO63ZJ2R5457JED"}', NULL, NULL, 'fsmkit.work', '{}', 'default', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (6, 'available', 0, 25, NULL, '2026-12-31 16:16:33.980934+00', NULL, '2026-12-31 16:16:33.980934+00', 1, '{"id": "cancelled", "seq": 5, "args": "{}", "name": "held", "after": "{\"state\":\"on_hold\",\"version\":2,\"data\":{\"email\":\"cancelled\",\"delay\":0,\"notes\":0,\"receipt\":\"\",\"tries\":0}}", "event": "hold", "table": "fsm_order", "before": "{\"state\":\"charging\",\"version\":1,\"data\":{\"email\":\"cancelled\",\"delay\":0,\"notes\":0,\"receipt\":\"\",\"tries\":0}}", "attempts": 25, "idempotency_key": "2QQD3KQASSKENBLZIDL2TK7G64"}', NULL, NULL, 'fsmkit.notice', '{}', 'default', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (7, 'available', 0, 25, NULL, '2026-12-31 16:16:33.989048+00', NULL, '2026-12-31 16:16:33.989048+00', 1, '{"id": "cancelled", "seq": 5, "name": "on_hold", "table": "fsm_order", "version": 2, "idempotency_key": "W3IX4KIAVHTXBN2ZWCSFNTFYKU"}', NULL, NULL, 'fsmkit.children', '{}', 'fsmkit-children', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (9, 'available', 0, 25, NULL, '2026-12-31 16:16:34.025256+00', NULL, '2026-12-31 16:16:34.025256+00', 1, '{"id": "purged", "seq": 8, "args": "{}", "name": "held", "after": "{\"state\":\"on_hold\",\"version\":2,\"data\":{\"email\":\"purged\",\"delay\":0,\"notes\":0,\"receipt\":\"\",\"tries\":0}}", "event": "hold", "table": "fsm_order", "before": "{\"state\":\"charging\",\"version\":1,\"data\":{\"email\":\"purged\",\"delay\":0,\"notes\":0,\"receipt\":\"\",\"tries\":0}}", "attempts": 25, "idempotency_key": "KM2RYPPMQH2ZTM2TAYKUVE36EK"}', NULL, NULL, 'fsmkit.notice', '{}', 'default', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (10, 'available', 0, 25, NULL, '2026-12-31 16:16:34.040624+00', NULL, '2026-12-31 16:16:34.040624+00', 1, '{"id": "purged", "seq": 8, "name": "on_hold", "table": "fsm_order", "version": 2, "idempotency_key": "TSDTAN7E42TNMZUGEBWKHH26Q6"}', NULL, NULL, 'fsmkit.children', '{}', 'fsmkit-children', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (11, 'available', 0, 25, NULL, '2026-12-31 16:16:34.044821+00', NULL, '2026-12-31 16:16:34.044821+00', 1, '{"id": "purged", "seq": 8, "name": "purge", "table": "fsm_order", "idempotency_key": "J2NYJDFU6PGDHZP7ZLMC6JHM47"}', NULL, NULL, 'fsmkit.erase', '{}', 'default', '{}', NULL, NULL);
SELECT pg_catalog.setval('river_job_id_seq', 11, true);
