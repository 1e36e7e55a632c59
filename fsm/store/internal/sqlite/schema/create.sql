-- The version of the tables, whose they are, and what all processes share. The store adds the one row.
CREATE TABLE "fsm_machine_schema" (
	version INTEGER NOT NULL,
	machine TEXT NOT NULL,
	revision INTEGER,
	settings TEXT NOT NULL DEFAULT '{}',
	counted INTEGER NOT NULL DEFAULT 0,
	changes_from INTEGER NOT NULL DEFAULT 0
);

-- A row for each entry. Times are microseconds since 1970. JSON is kept as text, byte for byte.
CREATE TABLE "fsm_machine" (
	seq INTEGER PRIMARY KEY AUTOINCREMENT,
	namespace TEXT NOT NULL,
	id TEXT NOT NULL,
	state TEXT NOT NULL,
	version INTEGER NOT NULL,
	created_at INTEGER NOT NULL,
	updated_at INTEGER NOT NULL,
	finished_at INTEGER,
	wake_at INTEGER,
	expires_at INTEGER,
	retention INTEGER NOT NULL,
	evictable INTEGER NOT NULL,
	deadlines TEXT NOT NULL,
	value TEXT NOT NULL,
	spec INTEGER,
	history_spec INTEGER,
	active TEXT,
	clocks TEXT,
	max_history INTEGER,
	visits TEXT,
	parent_id TEXT,
	parent TEXT
) STRICT;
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
	seq INTEGER NOT NULL,
	version INTEGER NOT NULL,
	at INTEGER NOT NULL,
	event TEXT,
	args TEXT NOT NULL,
	note TEXT,
	checkpoint TEXT,
	PRIMARY KEY (seq, version)
) STRICT, WITHOUT ROWID;

-- The number of entries, in all and by namespace, once a capacity has needed them.
CREATE TABLE "fsm_machine_counts" (scope TEXT PRIMARY KEY, n INTEGER NOT NULL) STRICT, WITHOUT ROWID;
