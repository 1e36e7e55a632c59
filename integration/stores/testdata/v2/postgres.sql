-- A dump of a PostgreSQL store at schema version 1, revision 1, without its schema's name.

CREATE FUNCTION fsm_claim_clear() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
	BEGIN
		PERFORM set_config('search_path', format('%I, pg_temp', TG_TABLE_SCHEMA), true);
		DELETE FROM "fsm_claim_history";
		DELETE FROM "fsm_claim_counts";
		DELETE FROM "fsm_claim$by_spec";
		DELETE FROM "fsm_claim$index";
		DELETE FROM "fsm_claim$due";
		DELETE FROM "fsm_claim$requests";
		RETURN NULL;
	END $_$;

CREATE FUNCTION fsm_claim_tally() RETURNS trigger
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
			DELETE FROM "fsm_claim$by_spec" WHERE spec = (CASE WHEN OLD.spec_version = OLD.version THEN OLD.spec ELSE 0 END) AND seq = OLD.seq;INSERT INTO "fsm_claim$by_spec" (spec, seq) VALUES ((CASE WHEN NEW.spec_version = NEW.version THEN NEW.spec ELSE 0 END), NEW.seq) ON CONFLICT DO NOTHING;
			RETURN NULL;
		ELSIF TG_OP = 'INSERT' THEN
			INSERT INTO "fsm_claim$by_spec" (spec, seq) VALUES ((CASE WHEN NEW.spec_version = NEW.version THEN NEW.spec ELSE 0 END), NEW.seq) ON CONFLICT DO NOTHING;
		ELSE
			delta := -1;
			DELETE FROM "fsm_claim_history" WHERE seq = OLD.seq;
			DELETE FROM "fsm_claim$by_spec" WHERE spec = (CASE WHEN OLD.spec_version = OLD.version THEN OLD.spec ELSE 0 END) AND seq = OLD.seq;
		DELETE FROM "fsm_claim$index" WHERE seq = OLD.seq;
		DELETE FROM "fsm_claim$due" WHERE seq = OLD.seq;
		DELETE FROM "fsm_claim$requests" WHERE seq = OLD.seq;
		END IF;
		FOREACH counted IN ARRAY ARRAY['*', '/' || coalesce(NEW.namespace, OLD.namespace)] LOOP
			UPDATE "fsm_claim_counts" SET n = n + delta WHERE scope = counted AND part = (
				SELECT part FROM "fsm_claim_counts" WHERE scope = counted ORDER BY n * delta LIMIT 1 FOR UPDATE SKIP LOCKED
			) RETURNING part, n INTO changed;
			IF NOT FOUND THEN
				INSERT INTO "fsm_claim_counts" (scope, n) VALUES (counted, delta);
			ELSIF changed.n = 0 THEN
				DELETE FROM "fsm_claim_counts" WHERE scope = counted AND part = changed.part;
			END IF;
		END LOOP;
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

CREATE TABLE "fsm_claim$by_spec" (
    spec bigint NOT NULL,
    seq bigint NOT NULL
);

CREATE TABLE "fsm_claim$due" (
    seq bigint NOT NULL,
    clock bigint NOT NULL,
    at bigint NOT NULL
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

CREATE TABLE "fsm_claim$specs" (
    spec bigint NOT NULL,
    description text NOT NULL,
    upgraded bigint NOT NULL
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
    revision integer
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

INSERT INTO fsm_claim OVERRIDING SYSTEM VALUE VALUES (1, 'shop', 'waiting', 'open', 0, 946684800000000, 946684800000000, NULL, 946688400000000, NULL, 9223372036854775807, true, '[{"state":"waiting","at":946688400000000}]', '{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"review":"waiting","payout":"unpaid"}}', 5735735423068283261, 5735735423068283261, 0, '["waiting","unpaid"]', '[{"state":"waiting","name":"lapse","at":946690200000000}]', NULL);
INSERT INTO fsm_claim OVERRIDING SYSTEM VALUE VALUES (2, 'shop', 'paused', 'asked', 2, 946684800000000, 946684800000000, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"asked","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"resume":{"state":"open","data":{"review":"waiting","payout":"unpaid"}},"deferred":[{"event":"pay","args":{}}]}}', 5735735423068283261, 5735735423068283261, 2, '["asked"]', NULL, NULL);
INSERT INTO fsm_claim OVERRIDING SYSTEM VALUE VALUES (4, 'shop', 'trimmed', 'open', 5, 946684800000000, 946684800000000, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"open","version":5,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"note":"reminded","review":"small","payout":"unpaid"}}', 5735735423068283261, 5735735423068283261, 5, '["small","unpaid"]', NULL, 2);
INSERT INTO fsm_claim OVERRIDING SYSTEM VALUE VALUES (3, 'shop', 'mended', 'open', 1, 946684800000000, 946684800000000, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"review":"small","payout":"unpaid"}}', 5735735423068283261, 5735735423068283261, 1, '["small","unpaid"]', NULL, NULL);

INSERT INTO "fsm_claim$by_spec" VALUES (5735735423068283261, 1);
INSERT INTO "fsm_claim$by_spec" VALUES (5735735423068283261, 2);
INSERT INTO "fsm_claim$by_spec" VALUES (5735735423068283261, 3);
INSERT INTO "fsm_claim$by_spec" VALUES (5735735423068283261, 4);

INSERT INTO "fsm_claim$due" VALUES (1, 5646103789560418469, 946690200000000);

INSERT INTO "fsm_claim$index" VALUES (1, 0, 'waiting', 'shop');
INSERT INTO "fsm_claim$index" VALUES (1, 9164163470709446251, 'waiting', 'shop');
INSERT INTO "fsm_claim$index" VALUES (1, 0, 'unpaid', 'shop');
INSERT INTO "fsm_claim$index" VALUES (1, 9164163470709446251, 'unpaid', 'shop');
INSERT INTO "fsm_claim$index" VALUES (3, 0, 'unpaid', 'shop');
INSERT INTO "fsm_claim$index" VALUES (3, 9164163470709446251, 'unpaid', 'shop');
INSERT INTO "fsm_claim$index" VALUES (2, 0, 'asked', 'shop');
INSERT INTO "fsm_claim$index" VALUES (2, 9164163470709446251, 'asked', 'shop');
INSERT INTO "fsm_claim$index" VALUES (4, 0, 'unpaid', 'shop');
INSERT INTO "fsm_claim$index" VALUES (4, 9164163470709446251, 'unpaid', 'shop');
INSERT INTO "fsm_claim$index" VALUES (4, 0, 'small', 'shop');
INSERT INTO "fsm_claim$index" VALUES (4, 9164163470709446251, 'small', 'shop');
INSERT INTO "fsm_claim$index" VALUES (3, 0, 'small', 'shop');
INSERT INTO "fsm_claim$index" VALUES (3, 9164163470709446251, 'small', 'shop');

INSERT INTO "fsm_claim$requests" VALUES (2, 'w1', 'pay', '{}');

INSERT INTO "fsm_claim$specs" VALUES (5735735423068283261, '{"indexes":["holder"],"regions":["review","payout"]}', 1);

INSERT INTO fsm_claim_counts OVERRIDING SYSTEM VALUE VALUES ('*', 1, 4);
INSERT INTO fsm_claim_counts OVERRIDING SYSTEM VALUE VALUES ('/shop', 2, 4);

INSERT INTO fsm_claim_history VALUES (1, 0, 946684800000000, NULL, '{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"review":"waiting","payout":"unpaid"}}', '{"spec":5735735423068283261}', NULL);
INSERT INTO fsm_claim_history VALUES (2, 0, 946684800000000, NULL, '{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"review":"waiting","payout":"unpaid"}}', '{"spec":5735735423068283261}', NULL);
INSERT INTO fsm_claim_history VALUES (3, 0, 946684800000000, NULL, '{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"review":"waiting","payout":"unpaid"}}', '{"spec":5735735423068283261}', NULL);
INSERT INTO fsm_claim_history VALUES (2, 1, 946684800000000, 'pay', '{}', '{"spec":5735735423068283261,"id":"w1","actor":"bank","reason":"it''s due"}', NULL);
INSERT INTO fsm_claim_history VALUES (2, 2, 946684800000000, 'pause', '{}', '{"spec":5735735423068283261,"exited":["unpaid","payout","waiting","review","open"],"entered":["paused","asked"]}', NULL);
INSERT INTO fsm_claim_history VALUES (4, 3, 946684800000000, 'remind', '{}', '{"spec":5735735423068283261}', NULL);
INSERT INTO fsm_claim_history VALUES (4, 4, 946684800000000, 'remind', '{}', '{"spec":5735735423068283261}', '{"state":"open","version":4,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}');
INSERT INTO fsm_claim_history VALUES (4, 2, 946684800000000, NULL, '{"state":"open","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}', '{"spec":5735735423068283261}', NULL);
INSERT INTO fsm_claim_history VALUES (4, 5, 946684800000000, 'read', '{}', '{"spec":5735735423068283261,"exited":["waiting"],"entered":["small"]}', NULL);
INSERT INTO fsm_claim_history VALUES (3, 1, 946684800000000, NULL, '{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"review":"small","payout":"unpaid"}}', '{"spec":5735735423068283261,"exited":["waiting"],"entered":["small"],"actor":"ops","reason":"read on paper","override":true}', NULL);

INSERT INTO fsm_claim_schema VALUES (1, 'claim', 1);

SELECT pg_catalog.setval('fsm_claim_counts_part_seq', 2, true);

SELECT pg_catalog.setval('fsm_claim_seq_seq', 4, true);

ALTER TABLE ONLY "fsm_claim$by_spec"
    ADD CONSTRAINT "fsm_claim$by_spec_pkey" PRIMARY KEY (spec, seq);

ALTER TABLE ONLY "fsm_claim$due"
    ADD CONSTRAINT "fsm_claim$due_pkey" PRIMARY KEY (seq, clock);

ALTER TABLE ONLY "fsm_claim$index"
    ADD CONSTRAINT "fsm_claim$index_pkey" PRIMARY KEY (seq, term, state);

ALTER TABLE ONLY "fsm_claim$requests"
    ADD CONSTRAINT "fsm_claim$requests_pkey" PRIMARY KEY (seq, id);

ALTER TABLE ONLY "fsm_claim$specs"
    ADD CONSTRAINT "fsm_claim$specs_pkey" PRIMARY KEY (spec);

ALTER TABLE ONLY fsm_claim_counts
    ADD CONSTRAINT fsm_claim_counts_pkey PRIMARY KEY (scope, part);

ALTER TABLE ONLY fsm_claim_history
    ADD CONSTRAINT fsm_claim_history_pkey PRIMARY KEY (seq, version);

ALTER TABLE ONLY fsm_claim
    ADD CONSTRAINT fsm_claim_pkey PRIMARY KEY (seq);

CREATE INDEX "fsm_claim$due_by_clock" ON "fsm_claim$due" USING btree (clock, at, seq);

CREATE INDEX "fsm_claim$index_all" ON "fsm_claim$index" USING btree (term, state, seq);

CREATE INDEX "fsm_claim$index_by_namespace" ON "fsm_claim$index" USING btree (term, namespace, state, seq);

CREATE INDEX fsm_claim_by_due ON fsm_claim USING btree (due_at, seq) WHERE (due_at IS NOT NULL);

CREATE INDEX fsm_claim_by_expiry ON fsm_claim USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX fsm_claim_by_finish ON fsm_claim USING btree (finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_claim_by_namespace ON fsm_claim USING btree (namespace, seq);

CREATE INDEX fsm_claim_by_namespace_finish ON fsm_claim USING btree (namespace, finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_claim_by_namespace_state ON fsm_claim USING btree (namespace, state, seq);

CREATE INDEX fsm_claim_by_state ON fsm_claim USING btree (state, seq);

CREATE UNIQUE INDEX fsm_claim_key ON fsm_claim USING btree (namespace, id);

CREATE TRIGGER clear AFTER TRUNCATE ON fsm_claim FOR EACH STATEMENT EXECUTE FUNCTION fsm_claim_clear();

CREATE TRIGGER moved AFTER UPDATE ON fsm_claim FOR EACH ROW WHEN ((
        CASE
            WHEN (old.spec_version = old.version) THEN old.spec
            ELSE (0)::bigint
        END <>
        CASE
            WHEN (new.spec_version = new.version) THEN new.spec
            ELSE (0)::bigint
        END)) EXECUTE FUNCTION fsm_claim_tally();

CREATE TRIGGER tally AFTER INSERT OR DELETE ON fsm_claim FOR EACH ROW EXECUTE FUNCTION fsm_claim_tally();
