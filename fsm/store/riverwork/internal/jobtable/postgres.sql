-- The statements for PostgreSQL. A list of rows is one parameter, in JSON. The planner would take it for
-- a hundred rows, and read all of a small table. A condition that always holds makes it expect one, and use the index.

-- name: advance
-- This completes the jobs of $1, and adds those of $3 as running unless their queue is paused.
WITH given AS (
	SELECT * FROM json_to_recordset($1::text::json) AS g(id bigint, metadata jsonb) WHERE id + 0 = id
), completed AS (
	UPDATE "river_job" AS j SET state = 'completed', finalized_at = $2::text::timestamptz,
		metadata = CASE WHEN attempt > 1 THEN j.metadata || given.metadata ELSE j.metadata END
	FROM given
	WHERE j.id = given.id AND j.state NOT IN ('completed', 'cancelled') AND j.metadata -> 'cancel_attempted_at' IS NULL
	RETURNING j.id
), started AS (
	INSERT INTO "river_job" (kind, queue, max_attempts, args, created_at, scheduled_at, attempted_at, attempted_by, attempt, state)
	SELECT kind, queue, max_attempts, args, at, at, CASE WHEN starts THEN at END, CASE WHEN starts THEN ARRAY[$4::text] END,
		starts::int, (CASE WHEN starts THEN 'running' ELSE 'available' END)::"river_job_state"
	FROM (
		SELECT *, $2::text::timestamptz AS at, queue <> ALL(ARRAY(SELECT name FROM "river_queue" WHERE paused_at IS NOT NULL)) AS starts
		FROM json_to_recordset($3::text::json) AS r(kind text, queue text, max_attempts smallint, args jsonb) OFFSET 0
	) AS new
	RETURNING id, attempt, args ->> 'idempotency_key' AS key
)
SELECT id, '' FROM completed UNION ALL SELECT id, key FROM started WHERE attempt = 1;

-- name: start
UPDATE "river_job" SET state = 'running', attempt = 1, attempted_at = $2::text::timestamptz, attempted_by = ARRAY[$3::text]
FROM json_array_elements_text($1::text::json) AS given(number)
WHERE id = number::bigint AND number || '' = number AND state::text = 'available' AND attempt = 0 AND metadata -> 'snoozes' IS NULL
	AND queue <> ALL(ARRAY(SELECT name FROM "river_queue" WHERE paused_at IS NOT NULL))
RETURNING id;

-- name: settle
-- A job that someone has asked to cancel is not tried again.
WITH given AS (
	SELECT * FROM json_to_recordset($1::text::json)
	AS g(id bigint, key text, attempt smallint, used smallint, state text, next timestamptz, error jsonb, metadata jsonb) WHERE id + 0 = id)
UPDATE "river_job" AS j SET
	state = (CASE WHEN next IS NOT NULL AND j.metadata -> 'cancel_attempted_at' IS NOT NULL THEN 'cancelled' ELSE given.state END)::"river_job_state",
	finalized_at = CASE WHEN next IS NULL OR j.metadata -> 'cancel_attempted_at' IS NOT NULL THEN $2::text::timestamptz END,
	scheduled_at = coalesce(next, scheduled_at),
	attempt = used,
	max_attempts = CASE WHEN next IS NULL THEN max_attempts ELSE greatest(max_attempts, used + 1) END,
	errors = CASE WHEN error IS NULL THEN errors ELSE array_append(errors, error) END,
	metadata = j.metadata || coalesce(given.metadata, '{}')
FROM given
WHERE j.id = given.id AND j.attempt = given.attempt AND j.args ->> 'idempotency_key' = given.key
	AND (j.state::text IN ('running', 'discarded') OR j.state::text = 'completed' AND given.state = 'completed');

-- name: rewrite
UPDATE "river_job" SET args = $2::text::jsonb,
	metadata = CASE WHEN jsonb_typeof(metadata -> 'fsmkit_result') = 'object' THEN metadata || $3::text::jsonb ELSE metadata END
WHERE id = $1;

-- name: delete
DELETE FROM "river_job" WHERE id = $1;

-- name: erase
-- This deletes an entry's jobs that have ended, and its work that has nothing left to do.
DELETE FROM "river_job"
WHERE args @> jsonb_build_object('table', $1::text, 'id', $3::text) AND coalesce(args ->> 'namespace', '') = $2
	AND coalesce((args ->> 'seq')::bigint, 0) <= $4 AND kind LIKE 'fsmkit.%'
	AND (finalized_at IS NOT NULL OR kind = 'fsmkit.work' AND state <> 'running' AND metadata -> 'fsmkit_result' ->> 'event' IS NULL);

-- name: findUnerased
SELECT queue FROM "river_job"
WHERE args @> jsonb_build_object('table', $1::text, 'id', $3::text) AND coalesce(args ->> 'namespace', '') = $2
	AND coalesce((args ->> 'seq')::bigint, 0) <= $4 AND kind LIKE 'fsmkit.%' AND kind <> 'fsmkit.erase';

-- name: findWork
SELECT id FROM "river_job" WHERE args @> jsonb_build_object('table', $1::text, 'id', $2::text) AND kind = 'fsmkit.work'
	AND coalesce((args ->> 'seq')::bigint, 0) = $3;

-- name: findLost
-- These are the jobs that have been running since before $2, and those that were discarded without having given up.
SELECT id FROM "river_job"
WHERE (state = 'running' AND attempted_at < $2::text::timestamptz
		OR state = 'discarded' AND attempt > coalesce((metadata ->> 'fsmkit_ended')::int, 0) AND (kind <> 'fsmkit.notice' OR args -> 'attempts' IS NOT NULL))
	AND kind LIKE 'fsmkit.%' AND args ->> 'table' = $1;

-- name: findStranded
-- These have been available since before $2, in a queue that is not among $3.
SELECT id FROM "river_job"
WHERE state = 'available' AND queue <> ALL(ARRAY(SELECT json_array_elements_text($3::text::json))) AND scheduled_at < $2::text::timestamptz
	AND kind LIKE 'fsmkit.%' AND args ->> 'table' = $1;

-- name: move
UPDATE "river_job" SET queue = $2 WHERE id = $1 AND state::text = 'available';

-- name: findUncompleted
SELECT id FROM "river_job"
WHERE state IN ('available', 'cancelled', 'discarded', 'pending', 'retryable', 'running', 'scheduled') AND kind LIKE 'fsmkit.%' AND args ->> 'table' = $1;

-- name: findAny
SELECT id FROM "river_job" WHERE args @> jsonb_build_object('table', $1::text) AND kind LIKE 'fsmkit.%' LIMIT 1;

-- name: readCreated
SELECT floor(extract(epoch FROM min(created_at)))::bigint FROM "river_migration";

-- name: schedule
UPDATE "river_job" SET state = 'available' WHERE id = ANY(ARRAY(
	SELECT id FROM "river_job"
	WHERE state IN ('retryable', 'scheduled') AND scheduled_at <= $2::text::timestamptz AND kind LIKE 'fsmkit.%' AND args ->> 'table' = $1
	LIMIT 1000 FOR UPDATE SKIP LOCKED))
RETURNING id;

-- name: clean
DELETE FROM "river_job" WHERE id = ANY(ARRAY(
	SELECT id FROM "river_job"
	WHERE state = $3::text::"river_job_state" AND finalized_at < $2::text::timestamptz AND kind LIKE 'fsmkit.%' AND args ->> 'table' = $1
	LIMIT 1000 FOR UPDATE SKIP LOCKED))
RETURNING id;

-- name: dropEscorts
DELETE FROM "river_job" WHERE kind = 'fsmkit.escort' AND created_at < $1::text::timestamptz;

-- name: dropEscortQueues
DELETE FROM "river_queue" WHERE name LIKE 'fsmkit-escort-%' AND updated_at < $1::text::timestamptz;
