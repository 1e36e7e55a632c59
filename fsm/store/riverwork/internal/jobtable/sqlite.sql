-- The statements for SQLite. A list of rows is one parameter, in JSON.

-- name: complete
UPDATE "river_job" AS j SET state = 'completed', finalized_at = ?2, metadata = jsonb_patch(metadata, given.value -> 'metadata')
FROM json_each(?1) AS given
WHERE j.id = given.value ->> 'id'
	AND j.state NOT IN ('completed', 'cancelled') AND j.metadata -> 'cancel_attempted_at' IS NULL
RETURNING id;
