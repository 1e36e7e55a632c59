-- A dump of a PostgreSQL store at version 1 of the tables, without its schema's name.

CREATE FUNCTION fsm_loan_clear() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path FROM CURRENT
    AS $$
	BEGIN
		DELETE FROM "fsm_loan_history";
		DELETE FROM "fsm_loan_counts";
		RETURN NULL;
	END $$;

CREATE FUNCTION fsm_loan_tally() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path FROM CURRENT
    AS $$
	DECLARE
		delta   BIGINT := 1;
		counted TEXT;
		changed RECORD;
	BEGIN
		IF TG_OP = 'DELETE' THEN
			delta := -1;
			DELETE FROM "fsm_loan_history" WHERE seq = OLD.seq;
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
	END $$;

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
    value text NOT NULL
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
    args text NOT NULL
);

CREATE TABLE fsm_loan_schema (
    version integer NOT NULL,
    machine text NOT NULL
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

INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (1, 'shop', 'reminded', 'waiting', 1, 946684800000000, 946684802000000, NULL, NULL, NULL, 9223372036854775807, true, '[]', '{"state":"waiting","version":1,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":"reminded"}}');
INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (2, 'shop', 'waiting', 'waiting', 0, 946684803000000, 946684803000000, NULL, 946684805000000, NULL, 9223372036854775807, true, '[{"state":"waiting","at":946684805000000}]', '{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}');
INSERT INTO fsm_loan OVERRIDING SYSTEM VALUE VALUES (3, 'shop', 'by hand', 'waiting', 1, 946684803000000, 946684803000000, NULL, 946684805000000, NULL, 9223372036854775807, true, '[{"state":"waiting","at":946684805000000}]', '{"state":"waiting","version":1,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":"reminded"}}');

INSERT INTO fsm_loan_counts OVERRIDING SYSTEM VALUE VALUES ('*', 1, 3);
INSERT INTO fsm_loan_counts OVERRIDING SYSTEM VALUE VALUES ('/shop', 2, 3);

INSERT INTO fsm_loan_history VALUES (1, 0, 946684800000000, NULL, '{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}');
INSERT INTO fsm_loan_history VALUES (1, 1, 946684802000000, 'remind', '{}');
INSERT INTO fsm_loan_history VALUES (2, 0, 946684803000000, NULL, '{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}');
INSERT INTO fsm_loan_history VALUES (3, 0, 946684803000000, NULL, '{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}');
INSERT INTO fsm_loan_history VALUES (3, 1, 946684803000000, 'remind', '{}');

INSERT INTO fsm_loan_schema VALUES (1, 'loan');

SELECT pg_catalog.setval('fsm_loan_counts_part_seq', 2, true);

SELECT pg_catalog.setval('fsm_loan_seq_seq', 3, true);

ALTER TABLE ONLY fsm_loan_counts
    ADD CONSTRAINT fsm_loan_counts_pkey PRIMARY KEY (scope, part);

ALTER TABLE ONLY fsm_loan_history
    ADD CONSTRAINT fsm_loan_history_pkey PRIMARY KEY (seq, version);

ALTER TABLE ONLY fsm_loan
    ADD CONSTRAINT fsm_loan_pkey PRIMARY KEY (seq);

CREATE INDEX fsm_loan_by_due ON fsm_loan USING btree (due_at, seq) WHERE (due_at IS NOT NULL);

CREATE INDEX fsm_loan_by_expiry ON fsm_loan USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX fsm_loan_by_finish ON fsm_loan USING btree (finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_loan_by_namespace ON fsm_loan USING btree (namespace, seq);

CREATE INDEX fsm_loan_by_namespace_finish ON fsm_loan USING btree (namespace, finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_loan_by_namespace_state ON fsm_loan USING btree (namespace, state, seq);

CREATE INDEX fsm_loan_by_state ON fsm_loan USING btree (state, seq);

CREATE UNIQUE INDEX fsm_loan_key ON fsm_loan USING btree (namespace, id);

CREATE TRIGGER clear AFTER TRUNCATE ON fsm_loan FOR EACH STATEMENT EXECUTE FUNCTION fsm_loan_clear();

CREATE TRIGGER tally AFTER INSERT OR DELETE ON fsm_loan FOR EACH ROW EXECUTE FUNCTION fsm_loan_tally();

