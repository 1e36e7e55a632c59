-- The statements for PostgreSQL. A list of rows is one parameter, in JSON.

-- name: complete
WITH given AS (SELECT * FROM json_to_recordset($1::text::json) AS g(id bigint, metadata jsonb))
UPDATE "river_job" AS j SET state = 'completed', finalized_at = $2::text::timestamptz, metadata = j.metadata || given.metadata
FROM given
WHERE j.id = given.id AND j.id = ANY(ARRAY(SELECT id FROM given))
	AND j.state NOT IN ('completed', 'cancelled') AND j.metadata -> 'cancel_attempted_at' IS NULL
RETURNING j.id;
