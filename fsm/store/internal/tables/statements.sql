-- The statements that SQLite and PostgreSQL share, for a store whose table is fsm_machine.
-- Each database's own file adds the rest, and may replace one of these.

-- name: readSchema
SELECT version, machine FROM "fsm_machine_schema";

-- name: insertSchema
INSERT INTO "fsm_machine_schema" (version, machine, revision, settings, counted, changes_from)
VALUES (3, $1, 1, '{}', false, 0);

-- name: readSettings
SELECT revision, settings FROM "fsm_machine_schema";

-- name: readCounted
SELECT counted FROM "fsm_machine_schema";

-- name: readRevision
SELECT revision FROM "fsm_machine_schema";

-- name: lockSchemaRow
-- It is an update and not just a lock, so that a caller's transaction with an older snapshot
-- fails rather than trusts a stale count.
UPDATE "fsm_machine_schema" SET version = version RETURNING counted;

-- name: writeSettings
UPDATE "fsm_machine_schema" SET revision = revision + 1, settings = $1;

-- name: findAnyEntry
SELECT seq FROM "fsm_machine" LIMIT 1;

-- name: readEntry
-- Given "id = $2", PostgreSQL may read a whole namespace of a new table. As a range, only the key's index has the order.
SELECT seq, namespace, id, state, version, value, visits, deadlines, clocks, active, parent_id, parent,
	created_at, updated_at, finished_at, wake_at, expires_at, retention, evictable, max_history, spec, history_spec,
	(SELECT revision FROM "fsm_machine_schema")
FROM "fsm_machine" WHERE namespace = $1 AND id BETWEEN $2 AND $2 ORDER BY id LIMIT 1;

-- name: readExpiry
SELECT expires_at FROM "fsm_machine" WHERE namespace = $1 AND id BETWEEN $2 AND $2 ORDER BY id LIMIT 1;

-- name: insertEntry
INSERT INTO "fsm_machine" (version, value, visits, deadlines, clocks, active, parent, updated_at, spec, history_spec,
	wake_at, state, finished_at, expires_at, namespace, id, parent_id, created_at, retention, evictable, max_history)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21)
ON CONFLICT (namespace, id) DO NOTHING
RETURNING seq, namespace, id, (SELECT revision FROM "fsm_machine_schema");

-- name: updateEntry
UPDATE "fsm_machine" SET version = $2, value = $3, visits = $4, deadlines = $5, clocks = $6, active = $7, parent = $8,
	updated_at = $9, spec = $10, history_spec = $11, wake_at = $12, state = $13, finished_at = $14, expires_at = $15
WHERE seq = $1;

-- name: readRecords
SELECT version, at, coalesce(event, ''), args, coalesce(note, ''), coalesce(checkpoint, '')
FROM "fsm_machine_history" WHERE seq = $1 AND version BETWEEN $2 AND $3 ORDER BY version ASC LIMIT $4;

-- name: insertRecord
INSERT INTO "fsm_machine_history" (seq, version, at, event, args, note, checkpoint) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: dropOldRecords
-- This and startHistory cut a history at the latest version, up to $2, that it can start from.
DELETE FROM "fsm_machine_history" WHERE seq = $1 AND version < (
	SELECT max(version) FROM "fsm_machine_history" WHERE seq = $1 AND version <= $2 AND (checkpoint IS NOT NULL OR event IS NULL));

-- name: startHistory
UPDATE "fsm_machine_history" SET event = NULL, args = coalesce(checkpoint, args), checkpoint = NULL WHERE seq = $1 AND version = (
	SELECT max(version) FROM "fsm_machine_history" WHERE seq = $1 AND version <= $2 AND (checkpoint IS NOT NULL OR event IS NULL));

-- name: dropOldestRecords
DELETE FROM "fsm_machine_history"
WHERE seq = $1 AND version < (SELECT min(version) FROM "fsm_machine_history" WHERE seq = $1) + $2 RETURNING version;

-- name: readRequest
SELECT seq, id, event, args FROM "fsm_machine$requests" WHERE seq = $1 AND id = $2;

-- name: insertRequest
INSERT INTO "fsm_machine$requests" (seq, id, event, args) VALUES ($1, $2, $3, $4);

-- name: clearIndex
DELETE FROM "fsm_machine$index" WHERE seq = $1;

-- name: deleteIndexRow
DELETE FROM "fsm_machine$index" WHERE seq = $1 AND term = $2 AND state = $3;

-- name: insertIndexRow
INSERT INTO "fsm_machine$index" (seq, term, state, namespace) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: clearWaitingClocks
DELETE FROM "fsm_machine$waiting" WHERE seq = $1 AND change IS NULL;

-- name: insertWaiting
INSERT INTO "fsm_machine$waiting" (seq, name, version, at, change) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING;

-- name: listOwed
SELECT DISTINCT seq FROM "fsm_machine$waiting" WHERE seq > $1 AND change IS NOT NULL ORDER BY seq LIMIT $2;

-- name: dropOwed
DELETE FROM "fsm_machine$waiting" WHERE name = $1 AND change IS NOT NULL;

-- name: insertChange
INSERT INTO "fsm_machine$changes" (seq, namespace, id, kind, version, at, event, args, note, value)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10);

-- name: blankChanges
-- The rows stay, so that their numbers are not taken for those of commits that are still to come.
UPDATE "fsm_machine$changes" SET namespace = '', id = '', kind = '', event = NULL, args = NULL, note = NULL, value = NULL
WHERE seq = $1;

-- name: insertBlankChange
INSERT INTO "fsm_machine$changes" (seq, namespace, id, kind, version, at) VALUES (0, '', '', '', 0, 0) RETURNING n;

-- name: startFeedAfter
UPDATE "fsm_machine_schema" SET changes_from = $1 WHERE changes_from < $1 RETURNING changes_from;

-- name: readFeedStart
-- These are the number that the feed starts after, the time of the change numbered $1, and whether this is a standby.
SELECT changes_from, (SELECT at FROM "fsm_machine$changes" WHERE n = $1), false FROM "fsm_machine_schema";

-- name: readLatestChange
SELECT coalesce(n, changes_from), coalesce(at, 0) FROM "fsm_machine_schema"
LEFT JOIN (SELECT n, at FROM "fsm_machine$changes" ORDER BY n DESC LIMIT 1) AS latest ON n > changes_from;

-- name: readOldestChanges
-- A change that the feed starts after counts as ancient.
SELECT n, CASE WHEN n > (SELECT changes_from FROM "fsm_machine_schema") THEN at ELSE 0 END FROM "fsm_machine$changes" ORDER BY n LIMIT $1;

-- name: dropChanges
DELETE FROM "fsm_machine$changes" WHERE n <= $1 RETURNING n;

-- name: readSize
SELECT CAST(coalesce(sum(n), 0) AS BIGINT) FROM "fsm_machine_counts" WHERE scope = $1;

-- name: readExpired
SELECT seq FROM "fsm_machine" WHERE expires_at <= $1 ORDER BY expires_at LIMIT $2;

-- name: readOldest
SELECT seq FROM "fsm_machine"
WHERE finished_at IS NOT NULL AND evictable AND (expires_at IS NULL OR expires_at > $1) ORDER BY finished_at, seq LIMIT $2;

-- name: readDue
SELECT wake_at, seq, false FROM "fsm_machine" WHERE wake_at <= $1 AND (wake_at, seq) > ($2, $3) ORDER BY wake_at, seq LIMIT $4;

-- name: count
SELECT state, active, spec, count(*) FROM "fsm_machine"
WHERE (expires_at IS NULL OR expires_at > $1) AND updated_at < $2 GROUP BY 1, 2, 3;

-- name: countIn
SELECT state, active, spec, count(*) FROM "fsm_machine"
WHERE namespace = $3 AND (expires_at IS NULL OR expires_at > $1) AND updated_at < $2 GROUP BY 1, 2, 3;

-- name: countChildren
SELECT state, active, spec, count(*) FROM "fsm_machine"
WHERE namespace = $3 AND parent_id = $4 AND (expires_at IS NULL OR expires_at > $1) AND updated_at < $2 GROUP BY 1, 2, 3;

-- name: savepoint
SAVEPOINT sqlstore;

-- name: releaseSavepoint
RELEASE SAVEPOINT sqlstore;

-- name: rollbackSavepoint
ROLLBACK TO SAVEPOINT sqlstore;
