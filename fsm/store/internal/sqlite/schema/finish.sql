
CREATE INDEX "fsm_machine$by_namespace_expiry" ON "fsm_machine" (namespace, expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX "fsm_machine$by_parent" ON "fsm_machine" (namespace, parent_id, seq) WHERE parent_id IS NOT NULL;

-- What one process has left for another that knows it by name: a deadline, or the change that a job is owed for.
CREATE TABLE "fsm_machine$waiting" (
	seq INTEGER NOT NULL,
	name INTEGER NOT NULL,
	version INTEGER NOT NULL,
	at INTEGER NOT NULL,
	change TEXT,
	PRIMARY KEY (seq, name, version)
) STRICT, WITHOUT ROWID;
CREATE INDEX "fsm_machine$waiting_by_name" ON "fsm_machine$waiting" (name, at, seq);

-- The feed of changes, if the store keeps one.
CREATE TABLE "fsm_machine$changes" (
	n INTEGER PRIMARY KEY AUTOINCREMENT,
	seq INTEGER NOT NULL,
	namespace TEXT NOT NULL,
	id TEXT NOT NULL,
	kind TEXT NOT NULL,
	version INTEGER NOT NULL,
	at INTEGER NOT NULL,
	event TEXT,
	args TEXT,
	note TEXT,
	value TEXT
) STRICT;
CREATE INDEX "fsm_machine$changes_by_entry" ON "fsm_machine$changes" (seq);

-- Triggers keep the other tables right, also when a row is deleted by hand. Foreign keys would
-- need a pragma on every connection.
CREATE TRIGGER "fsm_machine$added" AFTER INSERT ON "fsm_machine" WHEN (SELECT counted FROM "fsm_machine_schema") BEGIN
	INSERT INTO "fsm_machine_counts" (scope, n) VALUES ('*', 1), ('/' || NEW.namespace, 1) ON CONFLICT (scope) DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER "fsm_machine$removed" AFTER DELETE ON "fsm_machine" BEGIN
	DELETE FROM "fsm_machine_history" WHERE seq = OLD.seq;
	DELETE FROM "fsm_machine$index" WHERE seq = OLD.seq;
	DELETE FROM "fsm_machine$requests" WHERE seq = OLD.seq;
	DELETE FROM "fsm_machine$waiting" WHERE seq = OLD.seq AND change IS NULL;
	UPDATE "fsm_machine_counts" SET n = n - 1 WHERE scope IN ('*', '/' || OLD.namespace);
	DELETE FROM "fsm_machine_counts" WHERE scope = '/' || OLD.namespace AND n = 0;
END;
