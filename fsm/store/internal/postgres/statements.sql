
-- PostgreSQL's own statements. A list is the text of an array, which every driver can send. A statement
-- whose name ends with Many is its namesake for many rows of values, with an array for each parameter.
--
-- A statement has to use its index whatever the statistics say, so some of them hide things from the planner:
--   * Given "x = 1 ORDER BY seq", it may walk another index that has that order, and filter. So x is compared
--     with a range or with an array of one, and is a part of the order.
--   * Where it expects less than a page, it reads and sorts all that matches. Under a limit that it cannot see, it
--     expects to stop early and keeps to the index's order. A limit of NULL is none. The other conditions come
--     outside that limit, because each would make it expect fewer rows.

-- name: lockSchema
SELECT pg_advisory_xact_lock(hashtextextended('fsmkit "fsm_machine"', 0));

-- name: findObjects
SELECT relname FROM pg_catalog.pg_class JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
WHERE nspname = current_schema() AND starts_with(relname, 'fsm_machine')
UNION ALL
SELECT tgname FROM pg_catalog.pg_trigger JOIN pg_catalog.pg_class AS c ON c.oid = tgrelid JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
WHERE nspname = current_schema() AND relname = 'fsm_machine' AND tgenabled <> 'D';

-- name: startCounting
DO $$ BEGIN
	IF current_setting('transaction_isolation') <> 'read committed' THEN
		RAISE 'the first creation under a capacity needs READ COMMITTED; give the store a capacity in Options.Policy';
	END IF;
	LOCK TABLE "fsm_machine" IN SHARE MODE;
	DELETE FROM "fsm_machine_counts";
	INSERT INTO "fsm_machine_counts" (scope, n)
	SELECT coalesce('/' || namespace, '*'), count(*) FROM "fsm_machine" GROUP BY ROLLUP (namespace) HAVING count(*) > 0;
	UPDATE "fsm_machine_schema" SET counted = true;
END $$;

-- name: readEntries
SELECT seq, namespace, id, state, version, value, visits, deadlines, clocks, active, parent_id, parent,
	created_at, updated_at, finished_at, wake_at, expires_at, retention, evictable, max_history, spec, history_spec,
	(SELECT revision FROM "fsm_machine_schema")
FROM "fsm_machine" WHERE seq = ANY($1::text::bigint[]) ORDER BY seq;

-- name: getEntry
-- Only the key's index gives this order, so a plan that was made for a small table never reads a large one whole.
SELECT * FROM (SELECT seq, namespace, id, state, version, value, visits, deadlines, clocks, active, parent_id, parent,
	created_at, updated_at, finished_at, wake_at, expires_at, retention, evictable, max_history, spec, history_spec,
	(SELECT revision FROM "fsm_machine_schema")
FROM "fsm_machine" WHERE (namespace, id) >= ($1, $2) ORDER BY namespace, id LIMIT 1) AS nearest WHERE namespace = $1 AND id = $2;

-- name: tryLockEntries
SELECT found.* FROM unnest($1::text::text[], $2::text::text[]) AS wanted(namespace, id), LATERAL (
	SELECT seq, namespace, id, state, version, value, visits, deadlines, clocks, active, parent_id, parent,
	created_at, updated_at, finished_at, wake_at, expires_at, retention, evictable, max_history, spec, history_spec,
	(SELECT revision FROM "fsm_machine_schema")
	FROM "fsm_machine" WHERE namespace = wanted.namespace AND id BETWEEN wanted.id AND wanted.id ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED
) AS found;

-- name: readVersions
SELECT seq, version FROM "fsm_machine" WHERE seq = ANY($1::text::bigint[]);

-- name: deleteEntries
DELETE FROM "fsm_machine" WHERE seq = ANY($1::text::bigint[]);

-- name: insertEntryMany
INSERT INTO "fsm_machine" (version, value, visits, deadlines, clocks, active, parent, updated_at, spec, history_spec,
	wake_at, state, finished_at, expires_at, namespace, id, parent_id, created_at, retention, evictable, max_history)
SELECT * FROM unnest($1::text::bigint[], $2::text::text[], $3::text::text[], $4::text::text[], $5::text::text[], $6::text::text[],
	$7::text::text[], $8::text::bigint[], $9::text::bigint[], $10::text::bigint[], $11::text::bigint[], $12::text::text[],
	$13::text::bigint[], $14::text::bigint[], $15::text::text[], $16::text::text[], $17::text::text[], $18::text::bigint[],
	$19::text::bigint[], $20::text::boolean[], $21::text::bigint[])
ON CONFLICT (namespace, id) DO NOTHING
RETURNING seq, namespace, id, (SELECT revision FROM "fsm_machine_schema");

-- name: updateEntryMany
UPDATE "fsm_machine" AS e SET version = u.version, value = u.value, visits = u.visits, deadlines = u.deadlines, clocks = u.clocks,
	active = u.active, parent = u.parent, updated_at = u.updated_at, spec = u.spec, history_spec = u.history_spec,
	wake_at = u.wake_at, state = u.state, finished_at = u.finished_at, expires_at = u.expires_at
FROM unnest($1::text::bigint[], $2::text::bigint[], $3::text::text[], $4::text::text[], $5::text::text[], $6::text::text[],
	$7::text::text[], $8::text::text[], $9::text::bigint[], $10::text::bigint[], $11::text::bigint[], $12::text::bigint[],
	$13::text::text[], $14::text::bigint[], $15::text::bigint[])
AS u(seq, version, value, visits, deadlines, clocks, active, parent, updated_at, spec, history_spec, wake_at, state, finished_at, expires_at)
WHERE e.seq = u.seq AND e.seq = ANY($1::text::bigint[]);

-- name: insertRecordMany
INSERT INTO "fsm_machine_history" (seq, version, at, event, args, note, checkpoint)
SELECT * FROM unnest($1::text::bigint[], $2::text::bigint[], $3::text::bigint[], $4::text::text[], $5::text::text[], $6::text::text[],
	$7::text::text[]);

-- name: dropOldRecordsMany
DELETE FROM "fsm_machine_history" AS h USING unnest($1::text::bigint[], $2::text::bigint[]) AS u(seq, version)
WHERE h.seq = u.seq AND h.version < (
	SELECT max(version) FROM "fsm_machine_history" WHERE seq = u.seq AND version <= u.version AND (checkpoint IS NOT NULL OR event IS NULL));

-- name: startHistoryMany
UPDATE "fsm_machine_history" AS h SET event = NULL, args = coalesce(checkpoint, args), checkpoint = NULL
FROM unnest($1::text::bigint[], $2::text::bigint[]) AS u(seq, version)
WHERE h.seq = u.seq AND h.version = (
	SELECT max(version) FROM "fsm_machine_history" WHERE seq = u.seq AND version <= u.version AND (checkpoint IS NOT NULL OR event IS NULL));

-- name: listUnconverted
SELECT seq FROM (
	SELECT seq, visits FROM "fsm_machine" WHERE seq > $1 ORDER BY seq LIMIT (SELECT NULL::bigint)
) AS part WHERE visits IS NULL ORDER BY seq LIMIT $2;

-- name: readEntering
SELECT found.* FROM unnest($1::text::bigint[]) AS wanted(seq), LATERAL (
	SELECT seq, version, at, coalesce(event, ''), coalesce(note, '') FROM "fsm_machine_history"
	WHERE seq = wanted.seq AND (event IS NULL OR note IS NULL OR note LIKE '%"entered"%' OR note LIKE '%"timeout"%') ORDER BY version
) AS found;

-- name: findUnderSpec
SELECT seq FROM "fsm_machine$index" WHERE term = ANY(ARRAY[$1::bigint]) AND state = '' ORDER BY term, seq LIMIT 1;

-- name: readRequestMany
SELECT found.* FROM unnest($1::text::bigint[], $2::text::text[]) AS wanted(seq, id), LATERAL (
	SELECT seq, id, event, args FROM "fsm_machine$requests" WHERE seq = wanted.seq AND id = wanted.id OFFSET 0
) AS found;

-- name: insertRequestMany
INSERT INTO "fsm_machine$requests" (seq, id, event, args)
SELECT * FROM unnest($1::text::bigint[], $2::text::text[], $3::text::text[], $4::text::text[]);

-- name: clearIndexMany
DELETE FROM "fsm_machine$index" WHERE seq = ANY($1::text::bigint[]);

-- name: deleteIndexRowMany
DELETE FROM "fsm_machine$index" AS i USING unnest($1::text::bigint[], $2::text::bigint[], $3::text::text[]) AS u(seq, term, state)
WHERE i.seq = u.seq AND i.term = u.term AND i.state = u.state AND i.seq = ANY($1::text::bigint[]);

-- name: insertIndexRowMany
INSERT INTO "fsm_machine$index" (seq, term, state, namespace)
SELECT * FROM unnest($1::text::bigint[], $2::text::bigint[], $3::text::text[], $4::text::text[]) ON CONFLICT DO NOTHING;

-- name: insertWaitingMany
INSERT INTO "fsm_machine$waiting" (seq, name, version, at, change)
SELECT * FROM unnest($1::text::bigint[], $2::text::bigint[], $3::text::bigint[], $4::text::bigint[], $5::text::text[]) ON CONFLICT DO NOTHING;

-- name: insertChangeMany
INSERT INTO "fsm_machine$changes" (seq, namespace, id, kind, version, at, event, args, note, value)
SELECT * FROM unnest($1::text::bigint[], $2::text::text[], $3::text::text[], $4::text::text[], $5::text::bigint[], $6::text::bigint[],
	$7::text::text[], $8::text::text[], $9::text::text[], $10::text::text[]);

-- name: readSizeMany
SELECT (SELECT CAST(coalesce(sum(n), 0) AS BIGINT) FROM "fsm_machine_counts" WHERE scope = wanted.scope)
FROM unnest($1::text::text[]) WITH ORDINALITY AS wanted(scope, place) ORDER BY place;

-- name: readExpiredIn
SELECT seq FROM (
	SELECT namespace, expires_at, seq FROM "fsm_machine"
	WHERE namespace = ANY(ARRAY[$3]) AND expires_at <= $1 ORDER BY namespace, expires_at LIMIT (SELECT NULL::bigint)
) AS part ORDER BY namespace, expires_at LIMIT $2;

-- name: readOldestIn
SELECT seq FROM (
	SELECT namespace, finished_at, seq, expires_at FROM "fsm_machine"
	WHERE namespace = ANY(ARRAY[$3]) AND finished_at IS NOT NULL AND evictable ORDER BY namespace, finished_at, seq LIMIT (SELECT NULL::bigint)
) AS part WHERE expires_at IS NULL OR expires_at > $1 ORDER BY namespace, finished_at, seq LIMIT $2;

-- name: readUpcoming
-- These are the first deadline after $1, the first thing after it that waits for one of the names in $2, and the first expiry.
SELECT
	(SELECT wake_at FROM "fsm_machine" WHERE wake_at > $1 ORDER BY wake_at LIMIT 1),
	(SELECT min((SELECT at FROM "fsm_machine$waiting" WHERE name = names.name AND at > $1 ORDER BY at LIMIT 1))
		FROM unnest($2::text::bigint[]) AS names(name)),
	(SELECT expires_at FROM "fsm_machine" WHERE expires_at IS NOT NULL ORDER BY expires_at LIMIT 1);

-- name: readWaiting
-- The last condition is as in listByState.
SELECT page.* FROM unnest($5::text::bigint[]) AS names(name), LATERAL (
	SELECT at, seq, change IS NOT NULL FROM "fsm_machine$waiting"
	WHERE name = names.name AND at <= $1 AND (at, seq) > ($2, $3) ORDER BY at, seq LIMIT (SELECT $4::bigint)
) AS page WHERE name + 0 = name ORDER BY at, seq LIMIT $4;

-- name: takeOwed
DELETE FROM "fsm_machine$waiting" WHERE seq = ANY($1::text::bigint[]) AND name = ANY($2::text::bigint[]) RETURNING seq, name, change;

-- name: readChanges
-- These are the first $3 changes in the ranges from $1 to $2. Those of other namespaces come too, without their
-- values, or they would pass for gaps. The last condition is as in listByState.
SELECT n, namespace, id, kind, version, at, event,
	CASE WHEN $4 OR namespace = $5 THEN args END, note, CASE WHEN $4 OR namespace = $5 THEN value END
FROM unnest($1::text::bigint[], $2::text::bigint[]) AS ranges(low, high), LATERAL (
	SELECT * FROM "fsm_machine$changes" WHERE n BETWEEN low AND high ORDER BY n LIMIT (SELECT $3::bigint)
) AS page WHERE low + 0 = low ORDER BY n LIMIT $3;

-- name: readFeedStart
SELECT changes_from, (SELECT at FROM "fsm_machine$changes" WHERE n = $1), pg_is_in_recovery() FROM "fsm_machine_schema";

-- name: readWriters
-- A transaction may be running with an ID past the snapshot's xmax. The age of xmax is its distance from the next ID.
SELECT (
	SELECT coalesce(string_agg(virtualtransaction, ' '), '') FROM pg_catalog.pg_locks
	WHERE relation = '"fsm_machine"'::regclass AND mode IN ('RowShareLock', 'RowExclusiveLock')
		AND database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database())
), pg_is_in_recovery(), pg_snapshot_xmin(s)::text::bigint, pg_snapshot_xmax(s)::text::bigint + age(pg_snapshot_xmax(s)::xid)
FROM pg_current_snapshot() AS s;

-- name: list
SELECT seq FROM (
	SELECT seq, expires_at, updated_at FROM "fsm_machine" WHERE seq BETWEEN $1 AND $2 ORDER BY seq ASC LIMIT (SELECT NULL::bigint)
) AS part WHERE (expires_at IS NULL OR expires_at > $4) AND updated_at < $5 ORDER BY seq ASC LIMIT $3;

-- name: listIn
-- If the planner took the range of seq for a narrow one, it would read that from the primary key and sort it. It takes
-- a range of pairs, with bounds that it cannot see, for a wide one.
SELECT seq FROM (
	SELECT namespace, seq, expires_at, updated_at FROM "fsm_machine"
	WHERE namespace = ANY(ARRAY[$6]) AND (seq, 0) BETWEEN ((SELECT $1::bigint), 0) AND ((SELECT $2::bigint), 0)
	ORDER BY namespace ASC, seq ASC LIMIT (SELECT NULL::bigint)
) AS part WHERE (expires_at IS NULL OR expires_at > $4) AND updated_at < $5 ORDER BY namespace ASC, seq ASC LIMIT $3;

-- name: listChildren
SELECT seq FROM (
	SELECT parent_id, seq, expires_at, updated_at FROM "fsm_machine"
	WHERE namespace = $6 AND parent_id IS NOT NULL AND (parent_id, seq) BETWEEN ($7, $1) AND ($7, $2)
	ORDER BY parent_id ASC, seq ASC LIMIT (SELECT NULL::bigint)
) AS part WHERE (expires_at IS NULL OR expires_at > $4) AND updated_at < $5 ORDER BY parent_id ASC, seq ASC LIMIT $3;

-- name: listByState
-- This and the next three take a page from each part of an index, and keep the first of them all. The planner would
-- take the parts for many, and spend a second on compiling the query. A condition that always holds makes it expect one.
SELECT page.seq FROM unnest($6::text::text[]) AS states(name), LATERAL (
	SELECT seq FROM (
		SELECT state, seq, expires_at, updated_at FROM "fsm_machine"
		WHERE (state, seq) BETWEEN (name, $1) AND (name, $2) ORDER BY state ASC, seq ASC LIMIT (SELECT NULL::bigint)
	) AS part WHERE (expires_at IS NULL OR expires_at > $4) AND updated_at < $5
	ORDER BY state ASC, seq ASC LIMIT $3
) AS page WHERE name || '' = name ORDER BY 1 ASC LIMIT $3;

-- name: listByStateIn
SELECT page.seq FROM unnest($6::text::text[]) AS states(name), LATERAL (
	SELECT seq FROM (
		SELECT state, seq, expires_at, updated_at FROM "fsm_machine"
		WHERE namespace = $7 AND (state, seq) BETWEEN (name, $1) AND (name, $2) ORDER BY state ASC, seq ASC LIMIT (SELECT NULL::bigint)
	) AS part WHERE (expires_at IS NULL OR expires_at > $4) AND updated_at < $5
	ORDER BY state ASC, seq ASC LIMIT $3
) AS page WHERE name || '' = name ORDER BY 1 ASC LIMIT $3;

-- name: listByIndex
SELECT DISTINCT page.seq FROM json_array_elements($4::text::json) AS parts(part), LATERAL (
	SELECT seq FROM "fsm_machine$index"
	WHERE term = (part ->> 0)::bigint AND (state, seq) BETWEEN (part ->> 1, $1) AND (part ->> 1, $2)
	ORDER BY state ASC, seq ASC LIMIT (SELECT $3::bigint)
) AS page WHERE part::text || '' = part::text ORDER BY 1 ASC LIMIT $3;

-- name: listByIndexIn
SELECT DISTINCT page.seq FROM json_array_elements($4::text::json) AS parts(part), LATERAL (
	SELECT seq FROM "fsm_machine$index"
	WHERE term = (part ->> 0)::bigint AND namespace = $5 AND (state, seq) BETWEEN (part ->> 1, $1) AND (part ->> 1, $2)
	ORDER BY state ASC, seq ASC LIMIT (SELECT $3::bigint)
) AS page WHERE part::text || '' = part::text ORDER BY 1 ASC LIMIT $3;

-- name: countByState
SELECT state, active, spec, count(*) FROM "fsm_machine"
WHERE state = ANY($3::text::text[]) AND (expires_at IS NULL OR expires_at > $1) AND updated_at < $2 GROUP BY 1, 2, 3;

-- name: countByStateIn
SELECT state, active, spec, count(*) FROM "fsm_machine"
WHERE namespace = $4 AND state = ANY($3::text::text[]) AND (expires_at IS NULL OR expires_at > $1) AND updated_at < $2
GROUP BY 1, 2, 3;
