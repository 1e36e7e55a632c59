-- A dump of a store at version 2 of the tables, and of the rows of its jobs. River makes its own tables first.

CREATE FUNCTION fsm_order_clear() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
	BEGIN
		PERFORM set_config('search_path', format('%I, pg_temp', TG_TABLE_SCHEMA), true);
		DELETE FROM "fsm_order_history";
		DELETE FROM "fsm_order_counts";
		DELETE FROM "fsm_order$by_spec";
		DELETE FROM "fsm_order$index";
		DELETE FROM "fsm_order$due";
		DELETE FROM "fsm_order$requests";
		RETURN NULL;
	END $_$;

CREATE FUNCTION fsm_order_tally() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
	DECLARE
		delta   BIGINT := 1;
		counted TEXT;
		changed RECORD;
	BEGIN
		PERFORM set_config('search_path', format('%I, pg_temp', TG_TABLE_SCHEMA), true);
		IF TG_OP = 'UPDATE' THEN
			DELETE FROM "fsm_order$by_spec" WHERE spec = (CASE WHEN OLD.spec_version = OLD.version THEN OLD.spec ELSE 0 END) AND seq = OLD.seq;INSERT INTO "fsm_order$by_spec" (spec, seq) VALUES ((CASE WHEN NEW.spec_version = NEW.version THEN NEW.spec ELSE 0 END), NEW.seq) ON CONFLICT DO NOTHING;
			RETURN NULL;
		ELSIF TG_OP = 'INSERT' THEN
			INSERT INTO "fsm_order$by_spec" (spec, seq) VALUES ((CASE WHEN NEW.spec_version = NEW.version THEN NEW.spec ELSE 0 END), NEW.seq) ON CONFLICT DO NOTHING;
		ELSE
			delta := -1;
			DELETE FROM "fsm_order_history" WHERE seq = OLD.seq;
			DELETE FROM "fsm_order$by_spec" WHERE spec = (CASE WHEN OLD.spec_version = OLD.version THEN OLD.spec ELSE 0 END) AND seq = OLD.seq;
		DELETE FROM "fsm_order$index" WHERE seq = OLD.seq;
		DELETE FROM "fsm_order$due" WHERE seq = OLD.seq;
		DELETE FROM "fsm_order$requests" WHERE seq = OLD.seq;
		END IF;
		FOREACH counted IN ARRAY ARRAY['*', '/' || coalesce(NEW.namespace, OLD.namespace)] LOOP
			UPDATE "fsm_order_counts" SET n = n + delta WHERE scope = counted AND part = (
				SELECT part FROM "fsm_order_counts" WHERE scope = counted ORDER BY n * delta LIMIT 1 FOR UPDATE SKIP LOCKED
			) RETURNING part, n INTO changed;
			IF NOT FOUND THEN
				INSERT INTO "fsm_order_counts" (scope, n) VALUES (counted, delta);
			ELSIF changed.n = 0 THEN
				DELETE FROM "fsm_order_counts" WHERE scope = counted AND part = changed.part;
			END IF;
		END LOOP;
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
    due_at bigint,
    expires_at bigint,
    retention bigint NOT NULL,
    evictable boolean NOT NULL,
    deadlines text NOT NULL,
    value text NOT NULL,
    spec bigint,
    history_spec bigint,
    spec_version bigint,
    active text,
    clocks text,
    max_history bigint
);

CREATE TABLE "fsm_order$by_spec" (
    spec bigint NOT NULL,
    seq bigint NOT NULL
);

CREATE TABLE "fsm_order$due" (
    seq bigint NOT NULL,
    clock bigint NOT NULL,
    at bigint NOT NULL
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

CREATE TABLE "fsm_order$specs" (
    spec bigint NOT NULL,
    description text NOT NULL,
    upgraded bigint NOT NULL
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
    revision integer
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

INSERT INTO fsm_order (seq, namespace, id, state, version, created_at, updated_at, finished_at, due_at, expires_at, retention, evictable, deadlines, value, spec, history_spec, spec_version, active, clocks, max_history) OVERRIDING SYSTEM VALUE VALUES (1, '', 'retrying', 'charging', 1, 1798726347702145, 1798726347724657, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"charging","version":1,"data":{"email":"retrying@example.com","delay":0,"notes":0,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, 1, NULL, NULL, NULL);
INSERT INTO fsm_order (seq, namespace, id, state, version, created_at, updated_at, finished_at, due_at, expires_at, retention, evictable, deadlines, value, spec, history_spec, spec_version, active, clocks, max_history) OVERRIDING SYSTEM VALUE VALUES (2, '', 'died', 'charging', 1, 1798726347743896, 1798726347752787, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"charging","version":1,"data":{"email":"died@example.com","delay":0,"notes":0,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, 1, NULL, NULL, NULL);
INSERT INTO fsm_order (seq, namespace, id, state, version, created_at, updated_at, finished_at, due_at, expires_at, retention, evictable, deadlines, value, spec, history_spec, spec_version, active, clocks, max_history) OVERRIDING SYSTEM VALUE VALUES (3, '', 'kept', 'charging', 1, 1798726347757525, 1798726347764830, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"charging","version":1,"data":{"email":"kept@example.com","delay":0,"notes":0,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, 1, NULL, NULL, NULL);
INSERT INTO fsm_order (seq, namespace, id, state, version, created_at, updated_at, finished_at, due_at, expires_at, retention, evictable, deadlines, value, spec, history_spec, spec_version, active, clocks, max_history) OVERRIDING SYSTEM VALUE VALUES (5, '', 'webhook', 'charging', 1, 1798726347780130, 1798726347792552, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"charging","version":1,"data":{"email":"webhook@example.com","delay":0,"notes":0,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, 1, NULL, NULL, NULL);
INSERT INTO fsm_order (seq, namespace, id, state, version, created_at, updated_at, finished_at, due_at, expires_at, retention, evictable, deadlines, value, spec, history_spec, spec_version, active, clocks, max_history) OVERRIDING SYSTEM VALUE VALUES (4, '', 'declined', 'declined', 2, 1798726347770738, 1798726347987021, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"declined","version":2,"data":{"email":"declined@example.com","delay":0,"notes":0,"receipt":"","tries":0,"reason":"no"}}', 574134073292457477, 574134073292457477, 2, NULL, NULL, NULL);
INSERT INTO fsm_order (seq, namespace, id, state, version, created_at, updated_at, finished_at, due_at, expires_at, retention, evictable, deadlines, value, spec, history_spec, spec_version, active, clocks, max_history) OVERRIDING SYSTEM VALUE VALUES (6, '', 'waiting', 'charging', 2, 1798726350808170, 1798726350833395, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"charging","version":2,"data":{"email":"waiting@example.com","delay":0,"notes":1,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, 2, NULL, NULL, NULL);
INSERT INTO fsm_order (seq, namespace, id, state, version, created_at, updated_at, finished_at, due_at, expires_at, retention, evictable, deadlines, value, spec, history_spec, spec_version, active, clocks, max_history) OVERRIDING SYSTEM VALUE VALUES (7, '', 'released', 'charging', 3, 1798726350836074, 1798726350858235, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"charging","version":3,"data":{"email":"released@example.com","delay":0,"notes":0,"receipt":"","tries":0}}', 574134073292457477, 574134073292457477, 3, NULL, NULL, NULL);

INSERT INTO "fsm_order$by_spec" (spec, seq) VALUES (574134073292457477, 1);
INSERT INTO "fsm_order$by_spec" (spec, seq) VALUES (574134073292457477, 2);
INSERT INTO "fsm_order$by_spec" (spec, seq) VALUES (574134073292457477, 3);
INSERT INTO "fsm_order$by_spec" (spec, seq) VALUES (574134073292457477, 4);
INSERT INTO "fsm_order$by_spec" (spec, seq) VALUES (574134073292457477, 5);
INSERT INTO "fsm_order$by_spec" (spec, seq) VALUES (574134073292457477, 6);
INSERT INTO "fsm_order$by_spec" (spec, seq) VALUES (574134073292457477, 7);

INSERT INTO "fsm_order$requests" (seq, id, event, args) VALUES (4, 'OW7O35EOBUVGRLIKE4GQO3G4X6', 'decline', '{"reason":"no"}');

INSERT INTO "fsm_order$specs" (spec, description, upgraded) VALUES (574134073292457477, '{}', 1);

INSERT INTO fsm_order_counts (scope, part, n) OVERRIDING SYSTEM VALUE VALUES ('*', 1, 7);
INSERT INTO fsm_order_counts (scope, part, n) OVERRIDING SYSTEM VALUE VALUES ('/', 2, 7);

INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (1, 0, 1798726347702145, NULL, '{"state":"cart","version":0,"data":{"email":"retrying@example.com","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (1, 1, 1798726347724657, 'checkout', '{}', '{"spec":574134073292457477,"exited":["cart"],"entered":["open","charging"]}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (2, 0, 1798726347743896, NULL, '{"state":"cart","version":0,"data":{"email":"died@example.com","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (2, 1, 1798726347752787, 'checkout', '{}', '{"spec":574134073292457477,"exited":["cart"],"entered":["open","charging"]}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (3, 0, 1798726347757525, NULL, '{"state":"cart","version":0,"data":{"email":"kept@example.com","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (3, 1, 1798726347764830, 'checkout', '{}', '{"spec":574134073292457477,"exited":["cart"],"entered":["open","charging"]}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (4, 0, 1798726347770738, NULL, '{"state":"cart","version":0,"data":{"email":"declined@example.com","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (4, 1, 1798726347778111, 'checkout', '{}', '{"spec":574134073292457477,"exited":["cart"],"entered":["open","charging"]}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (5, 0, 1798726347780130, NULL, '{"state":"cart","version":0,"data":{"email":"webhook@example.com","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (5, 1, 1798726347792552, 'checkout', '{}', '{"spec":574134073292457477,"exited":["cart"],"entered":["open","charging"]}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (4, 2, 1798726347987021, 'decline', '{"reason":"no"}', '{"spec":574134073292457477,"exited":["charging"],"entered":["declined"],"id":"OW7O35EOBUVGRLIKE4GQO3G4X6","actor":"riverwork","reason":"the work of charging, job 7"}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (6, 0, 1798726350808170, NULL, '{"state":"cart","version":0,"data":{"email":"waiting@example.com","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (6, 1, 1798726350822706, 'checkout', '{}', '{"spec":574134073292457477,"exited":["cart"],"entered":["open","charging"]}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (6, 2, 1798726350833395, 'note', '{"text":"hi"}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (7, 0, 1798726350836074, NULL, '{"state":"cart","version":0,"data":{"email":"released@example.com","delay":0,"notes":0,"receipt":"","tries":0}}', '{"spec":574134073292457477}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (7, 1, 1798726350841827, 'checkout', '{}', '{"spec":574134073292457477,"exited":["cart"],"entered":["open","charging"]}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (7, 2, 1798726350848337, 'hold', '{}', '{"spec":574134073292457477,"exited":["charging","open"],"entered":["on_hold"]}', NULL);
INSERT INTO fsm_order_history (seq, version, at, event, args, note, checkpoint) VALUES (7, 3, 1798726350858235, 'release', '{}', '{"spec":574134073292457477,"exited":["on_hold"],"entered":["open","charging"]}', NULL);

INSERT INTO fsm_order_schema (version, machine, revision) VALUES (1, 'order', 1);

INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (3, 'running', 1, 13, '2026-12-31 14:12:27.964871+00', '2026-12-31 14:12:27.752909+00', NULL, '2026-12-31 14:12:27.752909+00', 1, '{"id": "died", "seq": 2, "name": "charging", "table": "fsm_order", "version": 1, "attempts": 3, "idempotency_key": "AGDPWTGT25FTY63FDBIS3FZNRL"}', '{vm_2026_12_31T14_12_27_445659}', NULL, 'fsmkit.work', '{}', 'default', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (1, 'retryable', 1, 13, '2026-12-31 14:12:27.964871+00', '2026-12-31 14:12:27.724835+00', NULL, '2026-12-31 14:12:47.995353+00', 1, '{"id": "retrying", "seq": 1, "name": "charging", "table": "fsm_order", "version": 1, "attempts": 3, "idempotency_key": "Z5FONXO3R2ZYCGP6BSWAW67POS"}', '{vm_2026_12_31T14_12_27_445659}', '{"{\"at\": \"2026-12-31T14:12:27.971930451Z\", \"error\": \"down\", \"trace\": \"\", \"attempt\": 1}"}', 'fsmkit.work', '{}', 'default', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (5, 'available', 0, 13, '2026-12-31 14:12:29.008064+00', '2026-12-31 14:12:27.764954+00', NULL, '2026-12-31 14:12:31.010985+00', 1, '{"id": "kept", "seq": 3, "name": "charging", "table": "fsm_order", "version": 1, "attempts": 3, "idempotency_key": "NXOVKX2K2AJH2H7MCG3EYOLZ2Q"}', '{vm_2026_12_31T14_12_27_445659,vm_2026_12_31T14_12_27_445659}', NULL, 'fsmkit.work', '{"snoozes": 2, "fsmkit_result": {"args": "{\"receipt\":\"kept\"}", "event": "charged"}}', 'default', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (11, 'available', 0, 13, NULL, '2026-12-31 14:12:30.823163+00', NULL, '2026-12-31 14:12:30.823163+00', 1, '{"id": "waiting", "seq": 6, "name": "charging", "table": "fsm_order", "version": 1, "attempts": 3, "idempotency_key": "C77E6D4LRIRNJDKLXDPUTBHDSX"}', NULL, NULL, 'fsmkit.work', '{}', 'default', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (12, 'available', 0, 35, NULL, '2026-12-31 14:12:30.823163+00', NULL, '2026-12-31 14:12:30.823163+00', 1, '{"id": "waiting", "seq": 6, "name": "open", "table": "fsm_order", "version": 1, "attempts": 25, "idempotency_key": "NSPLUFKMKIPQQEO2RKMHEK6Y4K"}', NULL, NULL, 'fsmkit.work', '{}', 'default', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (13, 'available', 0, 13, NULL, '2026-12-31 14:12:30.842057+00', NULL, '2026-12-31 14:12:30.842057+00', 1, '{"id": "released", "seq": 7, "name": "charging", "table": "fsm_order", "version": 1, "attempts": 3, "idempotency_key": "BNZVBF7TESMQBT45FDKD6FGQ2W"}', NULL, NULL, 'fsmkit.work', '{}', 'default', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (14, 'available', 0, 35, NULL, '2026-12-31 14:12:30.842057+00', NULL, '2026-12-31 14:12:30.842057+00', 1, '{"id": "released", "seq": 7, "name": "open", "table": "fsm_order", "version": 1, "attempts": 25, "idempotency_key": "AFRDM6Q4JGE5TUF56PBLJZ3DP7"}', NULL, NULL, 'fsmkit.work', '{}', 'default', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (15, 'available', 0, 25, NULL, '2026-12-31 14:12:30.848688+00', NULL, '2026-12-31 14:12:30.848688+00', 1, '{"id": "released", "args": "{}", "name": "held", "after": "{\"state\":\"on_hold\",\"version\":2,\"data\":{\"email\":\"released@example.com\",\"delay\":0,\"notes\":0,\"receipt\":\"\",\"tries\":0}}", "event": "hold", "table": "fsm_order", "before": "{\"state\":\"charging\",\"version\":1,\"data\":{\"email\":\"released@example.com\",\"delay\":0,\"notes\":0,\"receipt\":\"\",\"tries\":0}}", "idempotency_key": "OJQEGX4OADHHWOYRIQTXMHSCN5"}', NULL, NULL, 'fsmkit.notice', '{}', 'default', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (16, 'available', 0, 13, NULL, '2026-12-31 14:12:30.858404+00', NULL, '2026-12-31 14:12:30.858404+00', 1, '{"id": "released", "seq": 7, "name": "charging", "table": "fsm_order", "version": 3, "attempts": 3, "idempotency_key": "VICEVVJIL6D66OP2HKSZYL2XHN"}', NULL, NULL, 'fsmkit.work', '{}', 'default', '{}', NULL, NULL);
INSERT INTO river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) VALUES (17, 'available', 0, 35, NULL, '2026-12-31 14:12:30.858404+00', NULL, '2026-12-31 14:12:30.858404+00', 1, '{"id": "released", "seq": 7, "name": "open", "table": "fsm_order", "version": 3, "attempts": 25, "idempotency_key": "XHJSL2XCPNZKAUVESYHKGMK7KA"}', NULL, NULL, 'fsmkit.work', '{}', 'default', '{}', NULL, NULL);

SELECT pg_catalog.setval('fsm_order_counts_part_seq', 2, true);

SELECT pg_catalog.setval('fsm_order_seq_seq', 7, true);

SELECT pg_catalog.setval('river_job_id_seq', 17, true);

ALTER TABLE ONLY "fsm_order$by_spec"
    ADD CONSTRAINT "fsm_order$by_spec_pkey" PRIMARY KEY (spec, seq);

ALTER TABLE ONLY "fsm_order$due"
    ADD CONSTRAINT "fsm_order$due_pkey" PRIMARY KEY (seq, clock);

ALTER TABLE ONLY "fsm_order$index"
    ADD CONSTRAINT "fsm_order$index_pkey" PRIMARY KEY (seq, term, state);

ALTER TABLE ONLY "fsm_order$requests"
    ADD CONSTRAINT "fsm_order$requests_pkey" PRIMARY KEY (seq, id);

ALTER TABLE ONLY "fsm_order$specs"
    ADD CONSTRAINT "fsm_order$specs_pkey" PRIMARY KEY (spec);

ALTER TABLE ONLY fsm_order_counts
    ADD CONSTRAINT fsm_order_counts_pkey PRIMARY KEY (scope, part);

ALTER TABLE ONLY fsm_order_history
    ADD CONSTRAINT fsm_order_history_pkey PRIMARY KEY (seq, version);

ALTER TABLE ONLY fsm_order
    ADD CONSTRAINT fsm_order_pkey PRIMARY KEY (seq);

CREATE INDEX "fsm_order$due_by_clock" ON "fsm_order$due" USING btree (clock, at, seq);

CREATE INDEX "fsm_order$index_all" ON "fsm_order$index" USING btree (term, state, seq);

CREATE INDEX "fsm_order$index_by_namespace" ON "fsm_order$index" USING btree (term, namespace, state, seq);

CREATE INDEX fsm_order_by_due ON fsm_order USING btree (due_at, seq) WHERE (due_at IS NOT NULL);

CREATE INDEX fsm_order_by_expiry ON fsm_order USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX fsm_order_by_finish ON fsm_order USING btree (finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_order_by_namespace ON fsm_order USING btree (namespace, seq);

CREATE INDEX fsm_order_by_namespace_finish ON fsm_order USING btree (namespace, finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_order_by_namespace_state ON fsm_order USING btree (namespace, state, seq);

CREATE INDEX fsm_order_by_state ON fsm_order USING btree (state, seq);

CREATE UNIQUE INDEX fsm_order_key ON fsm_order USING btree (namespace, id);

CREATE TRIGGER clear AFTER TRUNCATE ON fsm_order FOR EACH STATEMENT EXECUTE FUNCTION fsm_order_clear();

CREATE TRIGGER moved AFTER UPDATE ON fsm_order FOR EACH ROW WHEN ((
        CASE
            WHEN (old.spec_version = old.version) THEN old.spec
            ELSE (0)::bigint
        END <>
        CASE
            WHEN (new.spec_version = new.version) THEN new.spec
            ELSE (0)::bigint
        END)) EXECUTE FUNCTION fsm_order_tally();

CREATE TRIGGER tally AFTER INSERT OR DELETE ON fsm_order FOR EACH ROW EXECUTE FUNCTION fsm_order_tally();
