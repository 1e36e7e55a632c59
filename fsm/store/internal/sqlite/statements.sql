
-- SQLite's own statements. A list is a JSON array.

-- name: findObjects
SELECT name FROM sqlite_schema;

-- name: lockDatabase
-- database/sql has no BEGIN IMMEDIATE. A write that comes first takes the same lock, even if it matches no row.
UPDATE "fsm_machine_schema" SET version = version WHERE 0;

-- name: startCounting
DELETE FROM "fsm_machine_counts";
INSERT INTO "fsm_machine_counts" (scope, n)
SELECT '*', count(*) FROM "fsm_machine" UNION ALL SELECT '/' || namespace, count(*) FROM "fsm_machine" GROUP BY namespace;
UPDATE "fsm_machine_schema" SET counted = true;

-- name: readEntries
SELECT seq, namespace, id, state, version, value, visits, deadlines, clocks, active, parent_id, parent,
	created_at, updated_at, finished_at, wake_at, expires_at, retention, evictable, max_history, spec, history_spec,
	(SELECT revision FROM "fsm_machine_schema")
FROM "fsm_machine" WHERE seq IN (SELECT value FROM json_each($1)) ORDER BY seq;

-- name: readVersions
SELECT seq, version FROM "fsm_machine" WHERE seq IN (SELECT value FROM json_each($1));

-- name: deleteEntries
DELETE FROM "fsm_machine" WHERE seq IN (SELECT value FROM json_each($1));

-- name: updateValue
UPDATE "fsm_machine" SET version = $2, value = $3, visits = $4, deadlines = $5, clocks = $6, active = $7, parent = $8,
	updated_at = $9, spec = $10, history_spec = $11
WHERE seq = $1;

-- name: updateValueAndWake
UPDATE "fsm_machine" SET version = $2, value = $3, visits = $4, deadlines = $5, clocks = $6, active = $7, parent = $8,
	updated_at = $9, spec = $10, history_spec = $11, wake_at = $12
WHERE seq = $1;

-- name: listUnconverted
SELECT seq FROM "fsm_machine" WHERE seq > $1 AND visits IS NULL ORDER BY seq LIMIT $2;

-- name: readEntering
SELECT seq, version, at, coalesce(event, ''), coalesce(note, '') FROM "fsm_machine_history"
WHERE seq IN (SELECT value FROM json_each($1)) AND (event IS NULL OR note IS NULL OR note LIKE '%"entered"%' OR note LIKE '%"timeout"%') ORDER BY seq, version;

-- name: findUnderSpec
SELECT seq FROM "fsm_machine$index" WHERE term = $1 AND state = '' ORDER BY seq LIMIT 1;

-- name: readExpiredIn
SELECT seq FROM "fsm_machine" INDEXED BY "fsm_machine$by_namespace_expiry"
WHERE namespace = $3 AND expires_at <= $1 ORDER BY expires_at LIMIT $2;

-- name: readOldestIn
SELECT seq FROM "fsm_machine" INDEXED BY "fsm_machine_by_namespace_finish"
WHERE namespace = $3 AND finished_at IS NOT NULL AND evictable AND (expires_at IS NULL OR expires_at > $1)
ORDER BY finished_at, seq LIMIT $2;

-- name: readUpcoming
-- These are the first deadline after $1, the first thing after it that waits for one of the names in $2, and the first expiry.
SELECT
	(SELECT wake_at FROM "fsm_machine" WHERE wake_at > $1 ORDER BY wake_at LIMIT 1),
	(SELECT min((SELECT at FROM "fsm_machine$waiting" WHERE name = names.value AND at > $1 ORDER BY at LIMIT 1)) FROM json_each($2) AS names),
	(SELECT expires_at FROM "fsm_machine" WHERE expires_at IS NOT NULL ORDER BY expires_at LIMIT 1);

-- name: readWaiting
-- SQLite leaves each name's part of the index once it has enough.
SELECT at, seq, change IS NOT NULL FROM "fsm_machine$waiting" INDEXED BY "fsm_machine$waiting_by_name"
WHERE name IN (SELECT value FROM json_each($5)) AND at <= $1 AND (at, seq) > ($2, $3) ORDER BY at, seq LIMIT $4;

-- name: takeOwed
DELETE FROM "fsm_machine$waiting"
WHERE seq IN (SELECT value FROM json_each($1)) AND name IN (SELECT value FROM json_each($2)) RETURNING seq, name, change;

-- name: readChanges
-- SQLite commits in order, so only the last of the ranges from $1 to $2 can have any.
SELECT n, namespace, id, kind, version, at, event,
	CASE WHEN $4 OR namespace = $5 THEN args END, note, CASE WHEN $4 OR namespace = $5 THEN value END
FROM "fsm_machine$changes" WHERE n BETWEEN $1 ->> '$[#-1]' AND $2 ->> '$[#-1]' ORDER BY n LIMIT $3;

-- name: list
-- Each list returns up to $3 numbers of entries from $1 to $2. For the newest first, ASC becomes DESC.
SELECT seq FROM "fsm_machine"
WHERE seq BETWEEN $1 AND $2 AND (expires_at IS NULL OR expires_at > $4) AND updated_at < $5
ORDER BY seq ASC LIMIT $3;

-- name: listIn
SELECT seq FROM "fsm_machine" INDEXED BY "fsm_machine_by_namespace"
WHERE namespace = $6 AND seq BETWEEN $1 AND $2 AND (expires_at IS NULL OR expires_at > $4) AND updated_at < $5
ORDER BY seq ASC LIMIT $3;

-- name: listChildren
SELECT seq FROM "fsm_machine" INDEXED BY "fsm_machine$by_parent"
WHERE namespace = $6 AND parent_id = $7 AND seq BETWEEN $1 AND $2 AND (expires_at IS NULL OR expires_at > $4) AND updated_at < $5
ORDER BY seq ASC LIMIT $3;

-- name: listByState
-- This and the next three take a page from each part of an index, and keep the first of them all.
SELECT page.value FROM json_each($6) AS states, json_each((SELECT json_group_array(seq) FROM (
	SELECT seq FROM "fsm_machine" INDEXED BY "fsm_machine_by_state"
	WHERE state = states.value AND seq BETWEEN $1 AND $2 AND (expires_at IS NULL OR expires_at > $4) AND updated_at < $5
	ORDER BY seq ASC LIMIT $3
))) AS page ORDER BY 1 ASC LIMIT $3;

-- name: listByStateIn
SELECT page.value FROM json_each($6) AS states, json_each((SELECT json_group_array(seq) FROM (
	SELECT seq FROM "fsm_machine" INDEXED BY "fsm_machine_by_namespace_state"
	WHERE namespace = $7 AND state = states.value AND seq BETWEEN $1 AND $2 AND (expires_at IS NULL OR expires_at > $4) AND updated_at < $5
	ORDER BY seq ASC LIMIT $3
))) AS page ORDER BY 1 ASC LIMIT $3;

-- name: listByIndex
SELECT DISTINCT page.value FROM json_each($4) AS parts, json_each((SELECT json_group_array(seq) FROM (
	SELECT seq FROM "fsm_machine$index" INDEXED BY "fsm_machine$index_all"
	WHERE term = parts.value ->> 0 AND state = parts.value ->> 1 AND seq BETWEEN $1 AND $2
	ORDER BY seq ASC LIMIT $3
))) AS page ORDER BY 1 ASC LIMIT $3;

-- name: listByIndexIn
SELECT DISTINCT page.value FROM json_each($4) AS parts, json_each((SELECT json_group_array(seq) FROM (
	SELECT seq FROM "fsm_machine$index" INDEXED BY "fsm_machine$index_by_namespace"
	WHERE term = parts.value ->> 0 AND namespace = $5 AND state = parts.value ->> 1 AND seq BETWEEN $1 AND $2
	ORDER BY seq ASC LIMIT $3
))) AS page ORDER BY 1 ASC LIMIT $3;

-- name: countChildren
SELECT state, active, spec, count(*) FROM "fsm_machine" INDEXED BY "fsm_machine$by_parent"
WHERE namespace = $3 AND parent_id = $4 AND (expires_at IS NULL OR expires_at > $1) AND updated_at < $2 GROUP BY 1, 2, 3;

-- name: countByState
SELECT state, active, spec, count(*) FROM "fsm_machine" INDEXED BY "fsm_machine_by_state"
WHERE state IN (SELECT value FROM json_each($3)) AND (expires_at IS NULL OR expires_at > $1) AND updated_at < $2 GROUP BY 1, 2, 3;

-- name: countByStateIn
SELECT state, active, spec, count(*) FROM "fsm_machine" INDEXED BY "fsm_machine_by_namespace_state"
WHERE namespace = $4 AND state IN (SELECT value FROM json_each($3)) AND (expires_at IS NULL OR expires_at > $1) AND updated_at < $2
GROUP BY 1, 2, 3;
