-- A dump of a PostgreSQL store at schema version 1, without its schema's name.

CREATE FUNCTION fsm_order_clear() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path FROM CURRENT
    AS $$
	BEGIN
		DELETE FROM "fsm_order_history";
		DELETE FROM "fsm_order_counts";
		RETURN NULL;
	END $$;

CREATE FUNCTION fsm_order_tally() RETURNS trigger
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
			DELETE FROM "fsm_order_history" WHERE seq = OLD.seq;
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
	END $$;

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
    value text NOT NULL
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
    args text NOT NULL
);

CREATE TABLE fsm_order_schema (
    version integer NOT NULL,
    machine text NOT NULL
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

INSERT INTO fsm_order OVERRIDING SYSTEM VALUE VALUES (1, 'shop', 'held', 'held', 2, 946684800000000, 946684800000000, NULL, 946684860000000, NULL, 9223372036854775807, true, '[{"state":"held","at":946684860000000},{"at":946688400000000}]', '{"state":"held","version":2,"data":{"items":1,"hold":60000000000,"ttl":3600000000000,"extra":{"z":1.10,"a":"<\u0000é>"}}}');
INSERT INTO fsm_order OVERRIDING SYSTEM VALUE VALUES (3, '', 'far', 'open', 0, 946684800000000, 946684800000000, NULL, 10170056836854776, NULL, 9223372036854775807, true, '[{"at":10170056836854776}]', '{"state":"open","version":0,"data":{"items":0,"hold":0,"ttl":9223372036854775807,"extra":null}}');
INSERT INTO fsm_order OVERRIDING SYSTEM VALUE VALUES (2, 'shop', 'paid', 'paid', 1, 946684800000000, 946684801000000, 946684801000000, NULL, 946684921000000, 120000000000, false, '[]', '{"state":"paid","version":1,"data":{"items":0,"hold":0,"ttl":0,"extra":null,"receipt":"r1"}}');

INSERT INTO fsm_order_counts OVERRIDING SYSTEM VALUE VALUES ('/', 3, 1);
INSERT INTO fsm_order_counts OVERRIDING SYSTEM VALUE VALUES ('*', 1, 3);
INSERT INTO fsm_order_counts OVERRIDING SYSTEM VALUE VALUES ('/shop', 2, 2);

INSERT INTO fsm_order_history VALUES (1, 0, 946684800000000, NULL, '{"state":"open","version":0,"data":{"items":0,"hold":60000000000,"ttl":3600000000000,"extra":{"z":1.10,"a":"<\u0000é>"}}}');
INSERT INTO fsm_order_history VALUES (1, 1, 946684800000000, 'add', '{"token":"it''s"}');
INSERT INTO fsm_order_history VALUES (1, 2, 946684800000000, 'reserve', '{}');
INSERT INTO fsm_order_history VALUES (2, 0, 946684800000000, NULL, '{"state":"open","version":0,"data":{"items":0,"hold":0,"ttl":0,"extra":null}}');
INSERT INTO fsm_order_history VALUES (3, 0, 946684800000000, NULL, '{"state":"open","version":0,"data":{"items":0,"hold":0,"ttl":9223372036854775807,"extra":null}}');
INSERT INTO fsm_order_history VALUES (2, 1, 946684801000000, 'pay', '{"receipt":"r1"}');

INSERT INTO fsm_order_schema VALUES (1, 'order');

SELECT pg_catalog.setval('fsm_order_counts_part_seq', 3, true);

SELECT pg_catalog.setval('fsm_order_seq_seq', 4, true);

ALTER TABLE ONLY fsm_order_counts
    ADD CONSTRAINT fsm_order_counts_pkey PRIMARY KEY (scope, part);

ALTER TABLE ONLY fsm_order_history
    ADD CONSTRAINT fsm_order_history_pkey PRIMARY KEY (seq, version);

ALTER TABLE ONLY fsm_order
    ADD CONSTRAINT fsm_order_pkey PRIMARY KEY (seq);

CREATE INDEX fsm_order_by_due ON fsm_order USING btree (due_at, seq) WHERE (due_at IS NOT NULL);

CREATE INDEX fsm_order_by_expiry ON fsm_order USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX fsm_order_by_finish ON fsm_order USING btree (finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_order_by_namespace ON fsm_order USING btree (namespace, seq);

CREATE INDEX fsm_order_by_namespace_finish ON fsm_order USING btree (namespace, finished_at, seq) WHERE ((finished_at IS NOT NULL) AND evictable);

CREATE INDEX fsm_order_by_namespace_state ON fsm_order USING btree (namespace, state, seq);

CREATE INDEX fsm_order_by_state ON fsm_order USING btree (state, seq);

CREATE UNIQUE INDEX fsm_order_key ON fsm_order USING btree (namespace, id);

CREATE TRIGGER clear AFTER TRUNCATE ON fsm_order FOR EACH STATEMENT EXECUTE FUNCTION fsm_order_clear();

CREATE TRIGGER tally AFTER INSERT OR DELETE ON fsm_order FOR EACH ROW EXECUTE FUNCTION fsm_order_tally();
