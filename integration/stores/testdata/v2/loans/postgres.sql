-- A dump of a PostgreSQL store at version 2 of the tables, without its schema's name.

CREATE FUNCTION fsm_loan_clear() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
	BEGIN
		PERFORM set_config('search_path', format('%I, pg_temp', TG_TABLE_SCHEMA), true);
		DELETE FROM "fsm_loan_history";
		DELETE FROM "fsm_loan_counts";
		DELETE FROM "fsm_loan$by_spec";
		DELETE FROM "fsm_loan$index";
		DELETE FROM "fsm_loan$due";
		DELETE FROM "fsm_loan$requests";
		RETURN NULL;
	END $_$;

CREATE FUNCTION fsm_loan_tally() RETURNS trigger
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
			DELETE FROM "fsm_loan$by_spec" WHERE spec = (CASE WHEN OLD.spec_version = OLD.version THEN OLD.spec ELSE 0 END) AND seq = OLD.seq;INSERT INTO "fsm_loan$by_spec" (spec, seq) VALUES ((CASE WHEN NEW.spec_version = NEW.version THEN NEW.spec ELSE 0 END), NEW.seq) ON CONFLICT DO NOTHING;
			RETURN NULL;
		ELSIF TG_OP = 'INSERT' THEN
			INSERT INTO "fsm_loan$by_spec" (spec, seq) VALUES ((CASE WHEN NEW.spec_version = NEW.version THEN NEW.spec ELSE 0 END), NEW.seq) ON CONFLICT DO NOTHING;
		ELSE
			delta := -1;
			DELETE FROM "fsm_loan_history" WHERE seq = OLD.seq;
			DELETE FROM "fsm_loan$by_spec" WHERE spec = (CASE WHEN OLD.spec_version = OLD.version THEN OLD.spec ELSE 0 END) AND seq = OLD.seq;
		DELETE FROM "fsm_loan$index" WHERE seq = OLD.seq;
		DELETE FROM "fsm_loan$due" WHERE seq = OLD.seq;
		DELETE FROM "fsm_loan$requests" WHERE seq = OLD.seq;
		END IF;
		FOREACH counted IN ARRAY ARRAY['*', '/' || coalesce(NEW.namespace, OLD.namespace)] LOOP
			UPDATE "fsm_loan_counts" SET n = n + delta WHERE scope = counted AND part = (
				SELECT part FROM "fsm_loan_counts" WHERE scope = counted ORDER BY n * delta LIMIT 1 FOR UPDATE SKIP LOCKED
			) RETURNING part, n INTO changed;
			IF NOT FOUND THEN
				INSERT INTO "fsm_loan_counts" (scope, n) VALUES (counted, delta);
			ELSIF changed.n = 0 THEN
				DELETE FROM "fsm_loan_counts" WHERE scope = counted AND part = changed.part;
			END IF;
		END LOOP;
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

CREATE TABLE "fsm_loan$by_spec" (
    spec bigint NOT NULL,
    seq bigint NOT NULL
);

CREATE TABLE "fsm_loan$due" (
    seq bigint NOT NULL,
    clock bigint NOT NULL,
    at bigint NOT NULL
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

CREATE TABLE "fsm_loan$specs" (
    spec bigint NOT NULL,
    description text NOT NULL,
    upgraded bigint NOT NULL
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
    revision integer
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

INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (2, 'shop', 'fined', 'out', 2, 946684800000000, 946684801000000, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"out","version":2,"data":{"due":"2000-01-01T00:00:01Z","fees":1,"paid":0,"note":""}}', 8697388200649896141, 8697388200649896141, 2, NULL, '[{"state":"out","at":946684801000000,"spent":true}]', NULL);
INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (1, 'shop', 'reminded', 'waiting', 1, 946684800000000, 946684802000000, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"waiting","version":1,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":"reminded"}}', 8697388200649896141, 8697388200649896141, 1, NULL, '[{"state":"waiting","spent":true}]', NULL);
INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (4, 'shop', 'waiting', 'waiting', 0, 946684803000000, 946684803000000, NULL, 946684805000000, NULL, 9223372036854775807, true, '[{"state":"waiting","at":946684805000000}]', '{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}', 8697388200649896141, 8697388200649896141, 0, NULL, NULL, NULL);
INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (5, 'shop', 'by hand', 'waiting', 1, 946684803000000, 946684803000000, NULL, 946684805000000, NULL, 9223372036854775807, true, '[{"state":"waiting","at":946684805000000}]', '{"state":"waiting","version":1,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":"reminded"}}', 8697388200649896141, 8697388200649896141, 1, NULL, NULL, NULL);
INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (6, 'shop', 'lent', 'out', 1, 946684803000000, 946684803000000, NULL, 946688400000000, NULL, 9223372036854775807, true, '[{"state":"out","at":946688400000000}]', '{"state":"out","version":1,"data":{"due":"2000-01-01T01:00:00Z","fees":0,"paid":0,"note":""}}', 8697388200649896141, 8697388200649896141, 1, NULL, NULL, NULL);
INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (7, 'shop', 'held', 'held', 2, 946684803000000, 946684803000000, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"held","version":2,"data":{"due":"2000-01-01T01:00:00Z","fees":0,"paid":0,"note":"","resume":{"state":"out","data":{}}}}', 8697388200649896141, 8697388200649896141, 2, NULL, NULL, NULL);
INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (3, 'shop', 'fined and held', 'held', 3, 946684800000000, 946684803000000, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"held","version":3,"data":{"due":"2000-01-01T00:00:01Z","fees":1,"paid":0,"note":"","resume":{"state":"out","data":{}}}}', 8697388200649896141, 8697388200649896141, 3, NULL, NULL, NULL);

INSERT INTO "fsm_loan$by_spec" VALUES (8697388200649896141, 1);
INSERT INTO "fsm_loan$by_spec" VALUES (8697388200649896141, 2);
INSERT INTO "fsm_loan$by_spec" VALUES (8697388200649896141, 3);
INSERT INTO "fsm_loan$by_spec" VALUES (8697388200649896141, 4);
INSERT INTO "fsm_loan$by_spec" VALUES (8697388200649896141, 5);
INSERT INTO "fsm_loan$by_spec" VALUES (8697388200649896141, 6);
INSERT INTO "fsm_loan$by_spec" VALUES (8697388200649896141, 7);

INSERT INTO "fsm_loan$specs" VALUES (8697388200649896141, '{}', 1);

INSERT INTO fsm_loan_counts OVERRIDING SYSTEM VALUE VALUES ('*', 1, 7);
INSERT INTO fsm_loan_counts OVERRIDING SYSTEM VALUE VALUES ('/shop', 2, 7);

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
INSERT INTO fsm_loan_history VALUES (5, 1, 946684803000000, 'remind', '{}', '{"spec":8697388200649896141}', NULL);
INSERT INTO fsm_loan_history VALUES (6, 0, 946684803000000, NULL, '{"state":"waiting","version":0,"data":{"due":"2000-01-01T01:00:00Z","fees":0,"paid":0,"note":""}}', '{"spec":8697388200649896141}', NULL);
INSERT INTO fsm_loan_history VALUES (6, 1, 946684803000000, 'lend', '{}', '{"spec":8697388200649896141,"exited":["waiting"],"entered":["open","out"]}', NULL);
INSERT INTO fsm_loan_history VALUES (7, 0, 946684803000000, NULL, '{"state":"waiting","version":0,"data":{"due":"2000-01-01T01:00:00Z","fees":0,"paid":0,"note":""}}', '{"spec":8697388200649896141}', NULL);
INSERT INTO fsm_loan_history VALUES (7, 1, 946684803000000, 'lend', '{}', '{"spec":8697388200649896141,"exited":["waiting"],"entered":["open","out"]}', NULL);
INSERT INTO fsm_loan_history VALUES (7, 2, 946684803000000, 'hold', '{}', '{"spec":8697388200649896141,"exited":["out","open"],"entered":["held"]}', NULL);
INSERT INTO fsm_loan_history VALUES (3, 3, 946684803000000, 'hold', '{}', '{"spec":8697388200649896141,"exited":["out","open"],"entered":["held"]}', NULL);

INSERT INTO fsm_loan_schema VALUES (1, 'loan', 1);

SELECT pg_catalog.setval('fsm_loan_counts_part_seq', 2, true);

SELECT pg_catalog.setval('fsm_loan_seq_seq', 7, true);

ALTER TABLE ONLY "fsm_loan$by_spec"
    ADD CONSTRAINT "fsm_loan$by_spec_pkey" PRIMARY KEY (spec, seq);

ALTER TABLE ONLY "fsm_loan$due"
    ADD CONSTRAINT "fsm_loan$due_pkey" PRIMARY KEY (seq, clock);

ALTER TABLE ONLY "fsm_loan$index"
    ADD CONSTRAINT "fsm_loan$index_pkey" PRIMARY KEY (seq, term, state);

ALTER TABLE ONLY "fsm_loan$requests"
    ADD CONSTRAINT "fsm_loan$requests_pkey" PRIMARY KEY (seq, id);

ALTER TABLE ONLY "fsm_loan$specs"
    ADD CONSTRAINT "fsm_loan$specs_pkey" PRIMARY KEY (spec);

ALTER TABLE ONLY fsm_loan_counts
    ADD CONSTRAINT fsm_loan_counts_pkey PRIMARY KEY (scope, part);

ALTER TABLE ONLY fsm_loan_history
    ADD CONSTRAINT fsm_loan_history_pkey PRIMARY KEY (seq, version);

ALTER TABLE ONLY fsm_loan
    ADD CONSTRAINT fsm_loan_pkey PRIMARY KEY (seq);

CREATE INDEX "fsm_loan$due_by_clock" ON "fsm_loan$due" USING btree (clock, at, seq);

CREATE INDEX "fsm_loan$index_all" ON "fsm_loan$index" USING btree (term, state, seq);

CREATE INDEX "fsm_loan$index_by_namespace" ON "fsm_loan$index" USING btree (term, namespace, state, seq);

CREATE INDEX fsm_loan_by_due ON fsm_loan USING btree (due_at, seq) WHERE (due_at IS NOT NULL);

CREATE INDEX fsm_loan_by_expiry ON fsm_loan USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX fsm_loan_by_finish ON fsm_loan USING btree (finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_loan_by_namespace ON fsm_loan USING btree (namespace, seq);

CREATE INDEX fsm_loan_by_namespace_finish ON fsm_loan USING btree (namespace, finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_loan_by_namespace_state ON fsm_loan USING btree (namespace, state, seq);

CREATE INDEX fsm_loan_by_state ON fsm_loan USING btree (state, seq);

CREATE UNIQUE INDEX fsm_loan_key ON fsm_loan USING btree (namespace, id);

CREATE TRIGGER clear AFTER TRUNCATE ON fsm_loan FOR EACH STATEMENT EXECUTE FUNCTION fsm_loan_clear();

CREATE TRIGGER moved AFTER UPDATE ON fsm_loan FOR EACH ROW WHEN ((
        CASE
            WHEN (old.spec_version = old.version) THEN old.spec
            ELSE (0)::bigint
        END <>
        CASE
            WHEN (new.spec_version = new.version) THEN new.spec
            ELSE (0)::bigint
        END)) EXECUTE FUNCTION fsm_loan_tally();

CREATE TRIGGER tally AFTER INSERT OR DELETE ON fsm_loan FOR EACH ROW EXECUTE FUNCTION fsm_loan_tally();

