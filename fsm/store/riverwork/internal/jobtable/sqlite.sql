-- The statements for SQLite. A list of rows is one parameter, in JSON.

-- name: complete
UPDATE "river_job" AS j SET state = 'completed', finalized_at = ?2,
	metadata = CASE WHEN attempt > 1 THEN jsonb_patch(metadata, given.value -> 'metadata') ELSE metadata END
FROM json_each(?1) AS given
WHERE j.id = given.value ->> 'id'
	AND j.state NOT IN ('completed', 'cancelled') AND j.metadata -> 'cancel_attempted_at' IS NULL
RETURNING id, '';

-- name: insertStarted
-- A job whose queue is paused is added as available, and returns no key.
INSERT INTO "river_job" (kind, queue, max_attempts, args, metadata, tags, created_at, scheduled_at, attempted_at, attempted_by, attempt, state)
SELECT value ->> 'kind', value ->> 'queue', value ->> 'max_attempts', jsonb(value -> 'args'), jsonb('{}'), jsonb('[]'), ?2, ?2,
	iif(starts, ?2, NULL), iif(starts, jsonb_array(?3), NULL), starts, iif(starts, 'running', 'available')
FROM (SELECT value, NOT EXISTS (SELECT 1 FROM "river_queue" WHERE name = value ->> 'queue' AND paused_at IS NOT NULL) AS starts FROM json_each(?1))
RETURNING id, iif(attempt = 1, args ->> 'idempotency_key', NULL);

-- name: start
UPDATE "river_job" AS j SET state = 'running', attempt = 1, attempted_at = ?2, attempted_by = jsonb_array(?3)
WHERE id IN (SELECT value FROM json_each(?1)) AND +state = 'available' AND attempt = 0 AND metadata -> 'snoozes' IS NULL
	AND NOT EXISTS (SELECT 1 FROM "river_queue" WHERE name = j.queue AND paused_at IS NOT NULL)
RETURNING id;

-- name: settle
-- A job that someone has asked to cancel is not tried again.
UPDATE "river_job" AS j SET
	state = CASE WHEN value ->> 'next' IS NOT NULL AND metadata -> 'cancel_attempted_at' IS NOT NULL THEN 'cancelled' ELSE value ->> 'state' END,
	finalized_at = CASE WHEN value ->> 'next' IS NULL OR metadata -> 'cancel_attempted_at' IS NOT NULL THEN ?2 END,
	scheduled_at = coalesce(value ->> 'next', scheduled_at),
	attempt = value ->> 'used',
	max_attempts = CASE WHEN value ->> 'next' IS NULL THEN max_attempts ELSE max(max_attempts, (value ->> 'used') + 1) END,
	errors = CASE WHEN value ->> 'error' IS NULL THEN errors ELSE jsonb_insert(coalesce(errors, '[]'), '$[#]', value -> 'error') END,
	metadata = jsonb_patch(metadata, coalesce(value ->> 'metadata', '{}'))
FROM json_each(?1)
WHERE j.id = value ->> 'id' AND attempt = value ->> 'attempt' AND args ->> 'idempotency_key' = value ->> 'key'
	AND (+state IN ('running', 'discarded') OR +state = 'completed' AND value ->> 'state' = 'completed');

-- name: rewrite
UPDATE "river_job" SET args = jsonb(?2),
	metadata = CASE WHEN json_type(metadata, '$.fsmkit_result') = 'object' THEN jsonb_patch(metadata, ?3) ELSE metadata END
WHERE id = ?1;

-- name: delete
DELETE FROM "river_job" WHERE id = ?1;

-- name: erase
-- This deletes an entry's jobs that have ended, and its work that has nothing left to do.
DELETE FROM "river_job"
WHERE kind LIKE 'fsmkit.%' AND args ->> 'id' = ?3 AND args ->> 'table' = ?1 AND coalesce(args ->> 'namespace', '') = ?2
	AND coalesce(args ->> 'seq', 0) <= ?4
	AND (finalized_at IS NOT NULL OR kind = 'fsmkit.work' AND state <> 'running' AND metadata ->> '$.fsmkit_result.event' IS NULL);

-- name: findUnerased
SELECT queue FROM "river_job"
WHERE state IN ('available', 'pending', 'retryable', 'running', 'scheduled') AND kind LIKE 'fsmkit.%' AND kind <> 'fsmkit.erase'
	AND args ->> 'id' = ?3 AND args ->> 'table' = ?1 AND coalesce(args ->> 'namespace', '') = ?2 AND coalesce(args ->> 'seq', 0) <= ?4;

-- name: findWork
SELECT id FROM "river_job" WHERE kind = 'fsmkit.work' AND args ->> 'seq' = ?3 AND args ->> 'id' = ?2 AND args ->> 'table' = ?1;

-- name: findLost
-- These are the jobs that have been running since before ?2, and those that were discarded without having given up.
SELECT id FROM "river_job"
WHERE state IN ('running', 'discarded') AND kind LIKE 'fsmkit.%' AND args ->> 'table' = ?1
	AND (state = 'running' AND attempted_at < ?2
		OR state = 'discarded' AND attempt > coalesce(metadata ->> 'fsmkit_ended', 0) AND (kind <> 'fsmkit.notice' OR args -> 'attempts' IS NOT NULL));

-- name: findStranded
-- These have been available since before ?2, in a queue that is not among ?3.
SELECT id FROM "river_job"
WHERE state = 'available' AND queue NOT IN (SELECT value FROM json_each(?3)) AND scheduled_at < ?2 AND kind LIKE 'fsmkit.%' AND args ->> 'table' = ?1;

-- name: move
UPDATE "river_job" SET queue = ?2 WHERE id = ?1 AND state = 'available';

-- name: findUncompleted
SELECT id FROM "river_job"
WHERE state IN ('available', 'cancelled', 'discarded', 'pending', 'retryable', 'running', 'scheduled') AND kind LIKE 'fsmkit.%' AND args ->> 'table' = ?1;

-- name: findAny
SELECT id FROM "river_job" WHERE kind LIKE 'fsmkit.%' AND args ->> 'table' = ?1 LIMIT 1;

-- name: readCreated
SELECT unixepoch(min(created_at)) FROM "river_migration";

-- name: schedule
UPDATE "river_job" SET state = 'available' WHERE id IN (
	SELECT id FROM "river_job"
	WHERE state IN ('retryable', 'scheduled') AND scheduled_at <= ?2 AND kind LIKE 'fsmkit.%' AND args ->> 'table' = ?1 LIMIT 1000)
RETURNING id;

-- name: clean
DELETE FROM "river_job" WHERE id IN (
	SELECT id FROM "river_job" WHERE state = ?3 AND finalized_at < ?2 AND kind LIKE 'fsmkit.%' AND args ->> 'table' = ?1 LIMIT 1000)
RETURNING id;

-- name: dropEscorts
DELETE FROM "river_job" WHERE kind = 'fsmkit.escort' AND created_at < ?1;

-- name: dropEscortQueues
DELETE FROM "river_queue" WHERE name LIKE 'fsmkit-escort-%' AND updated_at < ?1;

-- name: dropNotifications
DELETE FROM "river_notification" WHERE created_at < ?1;
