-- The version of the tables, whose they are, and what all processes share. The store adds the one row.
CREATE TABLE "fsm_machine_schema" (
	version INTEGER NOT NULL,
	machine TEXT NOT NULL,
	revision INTEGER,
	settings TEXT NOT NULL DEFAULT '{}',
	counted BOOLEAN NOT NULL DEFAULT false,
	changes_from BIGINT NOT NULL DEFAULT 0
);

-- A row for each entry. Times are microseconds since 1970. JSON is kept as text, byte for byte.
CREATE TABLE "fsm_machine" (
	seq BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	namespace TEXT COLLATE "C" NOT NULL,
	id TEXT COLLATE "C" NOT NULL,
	state TEXT COLLATE "C" NOT NULL,
	version BIGINT NOT NULL,
	created_at BIGINT NOT NULL,
	updated_at BIGINT NOT NULL,
	finished_at BIGINT,
	wake_at BIGINT,
	expires_at BIGINT,
	retention BIGINT NOT NULL,
	evictable BOOLEAN NOT NULL,
	deadlines TEXT NOT NULL,
	value TEXT NOT NULL,
	spec BIGINT,
	history_spec BIGINT,
	active TEXT,
	clocks TEXT,
	max_history BIGINT,
	visits TEXT,
	parent_id TEXT COLLATE "C",
	parent TEXT
);
CREATE UNIQUE INDEX "fsm_machine_key" ON "fsm_machine" (namespace, id);
CREATE INDEX "fsm_machine_by_namespace" ON "fsm_machine" (namespace, seq);
CREATE INDEX "fsm_machine_by_state" ON "fsm_machine" (state, seq);
CREATE INDEX "fsm_machine_by_namespace_state" ON "fsm_machine" (namespace, state, seq);
CREATE INDEX "fsm_machine_by_due" ON "fsm_machine" (wake_at, seq) WHERE wake_at IS NOT NULL;
CREATE INDEX "fsm_machine_by_expiry" ON "fsm_machine" (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX "fsm_machine_by_finish" ON "fsm_machine" (finished_at, seq) WHERE finished_at IS NOT NULL AND evictable;
CREATE INDEX "fsm_machine_by_namespace_finish" ON "fsm_machine" (namespace, finished_at, seq) WHERE finished_at IS NOT NULL AND evictable;

-- A row for each version of an entry.
CREATE TABLE "fsm_machine_history" (
	seq BIGINT NOT NULL,
	version BIGINT NOT NULL,
	at BIGINT NOT NULL,
	event TEXT,
	args TEXT NOT NULL,
	note TEXT,
	checkpoint TEXT,
	PRIMARY KEY (seq, version)
);

-- The number of entries, in all and by namespace, once a capacity has needed them. A count is the sum of
-- its scope's rows. A transaction replaces those that no other holds, so counting never makes writers wait.
CREATE TABLE "fsm_machine_counts" (
	scope TEXT COLLATE "C" NOT NULL,
	part BIGINT GENERATED ALWAYS AS IDENTITY,
	n BIGINT NOT NULL,
	PRIMARY KEY (scope, part)
);

-- Logical replication refuses to update a table that has no identity.
ALTER TABLE "fsm_machine_schema" REPLICA IDENTITY FULL;
