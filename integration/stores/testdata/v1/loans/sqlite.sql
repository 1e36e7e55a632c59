-- A dump of a SQLite store at version 1 of the tables.
BEGIN TRANSACTION;
CREATE TABLE "fsm_loan" (
		seq         INTEGER PRIMARY KEY AUTOINCREMENT,
		namespace   TEXT NOT NULL,
		id          TEXT NOT NULL,
		state       TEXT NOT NULL,
		version     INTEGER NOT NULL,
		created_at  INTEGER NOT NULL,
		updated_at  INTEGER NOT NULL,
		finished_at INTEGER,
		due_at      INTEGER,
		expires_at  INTEGER,
		retention   INTEGER NOT NULL,
		evictable   INTEGER NOT NULL,
		deadlines   TEXT NOT NULL,
		value       TEXT NOT NULL
	) STRICT;
INSERT INTO "fsm_loan" VALUES(1,'shop','reminded','waiting',1,946684800000000,946684802000000,NULL,NULL,NULL,9223372036854775807,1,'[]','{"state":"waiting","version":1,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":"reminded"}}');
INSERT INTO "fsm_loan" VALUES(2,'shop','waiting','waiting',0,946684803000000,946684803000000,NULL,946684805000000,NULL,9223372036854775807,1,'[{"state":"waiting","at":946684805000000}]','{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}');
INSERT INTO "fsm_loan" VALUES(3,'shop','by hand','waiting',1,946684803000000,946684803000000,NULL,946684805000000,NULL,9223372036854775807,1,'[{"state":"waiting","at":946684805000000}]','{"state":"waiting","version":1,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":"reminded"}}');
CREATE TABLE "fsm_loan_counts" (scope TEXT PRIMARY KEY, n INTEGER NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_loan_counts" VALUES('*',3);
INSERT INTO "fsm_loan_counts" VALUES('/shop',3);
CREATE TABLE "fsm_loan_history" (
		seq     INTEGER NOT NULL,
		version INTEGER NOT NULL,
		at      INTEGER NOT NULL,
		event   TEXT,
		args    TEXT NOT NULL,
		PRIMARY KEY (seq, version)
	) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_loan_history" VALUES(1,0,946684800000000,NULL,'{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}');
INSERT INTO "fsm_loan_history" VALUES(1,1,946684802000000,'remind','{}');
INSERT INTO "fsm_loan_history" VALUES(2,0,946684803000000,NULL,'{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}');
INSERT INTO "fsm_loan_history" VALUES(3,0,946684803000000,NULL,'{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}');
INSERT INTO "fsm_loan_history" VALUES(3,1,946684803000000,'remind','{}');
CREATE TABLE "fsm_loan_schema" (version INTEGER NOT NULL, machine TEXT NOT NULL);
INSERT INTO "fsm_loan_schema" VALUES(1,'loan');
CREATE TRIGGER "fsm_loan_added" AFTER INSERT ON "fsm_loan" BEGIN
		INSERT INTO "fsm_loan_counts" (scope, n) VALUES ('*', 1), ('/' || NEW.namespace, 1)
			ON CONFLICT (scope) DO UPDATE SET n = n + 1;
	END;
CREATE TRIGGER "fsm_loan_removed" AFTER DELETE ON "fsm_loan" BEGIN
		DELETE FROM "fsm_loan_history" WHERE seq = OLD.seq;
		UPDATE "fsm_loan_counts" SET n = n - 1 WHERE scope IN ('*', '/' || OLD.namespace);
		DELETE FROM "fsm_loan_counts" WHERE scope = '/' || OLD.namespace AND n = 0;
	END;
CREATE UNIQUE INDEX "fsm_loan_key" ON "fsm_loan" (namespace, id);
CREATE INDEX "fsm_loan_by_namespace" ON "fsm_loan" (namespace, seq);
CREATE INDEX "fsm_loan_by_state" ON "fsm_loan" (state, seq);
CREATE INDEX "fsm_loan_by_namespace_state" ON "fsm_loan" (namespace, state, seq);
CREATE INDEX "fsm_loan_by_due" ON "fsm_loan" (due_at, seq) WHERE due_at IS NOT NULL;
CREATE INDEX "fsm_loan_by_expiry" ON "fsm_loan" (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX "fsm_loan_by_finish" ON "fsm_loan" (finished_at, seq) WHERE finished_at IS NOT NULL AND evictable;
CREATE INDEX "fsm_loan_by_namespace_finish" ON "fsm_loan" (namespace, finished_at, seq) WHERE finished_at IS NOT NULL AND evictable;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('fsm_loan',3);
COMMIT;
