-- A dump of a SQLite store at version 3 of the tables.
BEGIN TRANSACTION;
CREATE TABLE "fsm_loan" (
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
INSERT INTO "fsm_loan" VALUES(1,'shop','reminded','waiting',1,946684800000000,946684802000000,NULL,NULL,NULL,9223372036854775807,1,'[]','{"state":"waiting","version":1,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":"reminded"}}',8697388200649896141,8697388200649896141,NULL,'[{"state":"waiting","name":"remind","spent":true}]',NULL,'[{"state":"waiting","since":946684800000000,"version":0}]',NULL,NULL);
INSERT INTO "fsm_loan" VALUES(2,'shop','fined','out',2,946684800000000,946684801000000,NULL,NULL,NULL,9223372036854775807,1,'[]','{"state":"out","version":2,"data":{"due":"2000-01-01T00:00:01Z","fees":1,"paid":0,"note":""}}',8697388200649896141,8697388200649896141,NULL,'[{"state":"out","name":"fine","at":946684801000000,"spent":true}]',NULL,'[{"state":"open","since":946684800000000,"version":1},{"state":"out","since":946684800000000,"version":1}]',NULL,NULL);
INSERT INTO "fsm_loan" VALUES(3,'shop','fined and held','held',3,946684800000000,946684803000000,NULL,NULL,NULL,9223372036854775807,1,'[]','{"state":"held","version":3,"data":{"due":"2000-01-01T00:00:01Z","fees":1,"paid":0,"note":"","resume":{"state":"out","data":{}}}}',8697388200649896141,8697388200649896141,NULL,'[{"state":"out","name":"fine","at":946684801000000,"spent":true}]',NULL,'[{"state":"held","since":946684803000000,"version":3}]',NULL,NULL);
INSERT INTO "fsm_loan" VALUES(4,'shop','waiting','waiting',0,946684803000000,946684803000000,NULL,946684805000000,NULL,9223372036854775807,1,'[{"state":"waiting","name":"remind","at":946684805000000}]','{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}',8697388200649896141,8697388200649896141,NULL,NULL,NULL,'[{"state":"waiting","since":946684803000000,"version":0}]',NULL,NULL);
INSERT INTO "fsm_loan" VALUES(5,'shop','by hand','waiting',1,946684803000000,946684803000000,NULL,NULL,NULL,9223372036854775807,1,'[{"state":"waiting","name":"remind","at":946684805000000,"aside":true}]','{"state":"waiting","version":1,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":"reminded"}}',4849990781216625611,4849990781216625611,NULL,NULL,NULL,'[{"state":"waiting","since":946684803000000,"version":0}]',NULL,NULL);
INSERT INTO "fsm_loan" VALUES(6,'shop','lent','out',1,946684803000000,946684803000000,NULL,946688400000000,NULL,9223372036854775807,1,'[{"state":"out","name":"fine","at":946688400000000}]','{"state":"out","version":1,"data":{"due":"2000-01-01T01:00:00Z","fees":0,"paid":0,"note":""}}',8697388200649896141,8697388200649896141,NULL,NULL,NULL,'[{"state":"open","since":946684803000000,"version":1},{"state":"out","since":946684803000000,"version":1}]',NULL,NULL);
INSERT INTO "fsm_loan" VALUES(7,'shop','held','held',2,946684803000000,946684803000000,NULL,NULL,NULL,9223372036854775807,1,'[]','{"state":"held","version":2,"data":{"due":"2000-01-01T01:00:00Z","fees":0,"paid":0,"note":"","resume":{"state":"out","data":{}}}}',8697388200649896141,8697388200649896141,NULL,NULL,NULL,'[{"state":"held","since":946684803000000,"version":2}]',NULL,NULL);
CREATE TABLE "fsm_loan$changes" (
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
CREATE TABLE "fsm_loan$index" (
	seq INTEGER NOT NULL,
	term INTEGER NOT NULL,
	state TEXT NOT NULL,
	namespace TEXT NOT NULL,
	PRIMARY KEY (seq, term, state)
) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_loan$index" VALUES(5,4849990781216625611,'','shop');
INSERT INTO "fsm_loan$index" VALUES(1,8697388200649896141,'','shop');
INSERT INTO "fsm_loan$index" VALUES(2,8697388200649896141,'','shop');
INSERT INTO "fsm_loan$index" VALUES(3,8697388200649896141,'','shop');
INSERT INTO "fsm_loan$index" VALUES(4,8697388200649896141,'','shop');
INSERT INTO "fsm_loan$index" VALUES(6,8697388200649896141,'','shop');
INSERT INTO "fsm_loan$index" VALUES(7,8697388200649896141,'','shop');
CREATE TABLE "fsm_loan$requests" (
	seq INTEGER NOT NULL,
	id TEXT NOT NULL,
	event TEXT NOT NULL,
	args TEXT NOT NULL,
	PRIMARY KEY (seq, id)
) STRICT, WITHOUT ROWID;
CREATE TABLE "fsm_loan$waiting" (
	seq INTEGER NOT NULL,
	name INTEGER NOT NULL,
	version INTEGER NOT NULL,
	at INTEGER NOT NULL,
	change TEXT,
	PRIMARY KEY (seq, name, version)
) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_loan$waiting" VALUES(5,1880844981496523201,-1,946684805000000,NULL);
CREATE TABLE "fsm_loan_counts" (scope TEXT PRIMARY KEY, n INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE "fsm_loan_history" (
	seq INTEGER NOT NULL,
	version INTEGER NOT NULL,
	at INTEGER NOT NULL,
	event TEXT,
	args TEXT NOT NULL,
	note TEXT,
	checkpoint TEXT,
	PRIMARY KEY (seq, version)
) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_loan_history" VALUES(1,0,946684800000000,NULL,'{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}','{"spec":8697388200649896141}',NULL);
INSERT INTO "fsm_loan_history" VALUES(1,1,946684802000000,'remind','{}','{"spec":8697388200649896141,"timeout":true}',NULL);
INSERT INTO "fsm_loan_history" VALUES(2,0,946684800000000,NULL,'{"state":"waiting","version":0,"data":{"due":"2000-01-01T00:00:01Z","fees":0,"paid":0,"note":""}}','{"spec":8697388200649896141}',NULL);
INSERT INTO "fsm_loan_history" VALUES(2,1,946684800000000,'lend','{}','{"spec":8697388200649896141,"exited":["waiting"],"entered":["open","out"]}',NULL);
INSERT INTO "fsm_loan_history" VALUES(2,2,946684801000000,'fine','{}','{"spec":8697388200649896141,"timeout":true}',NULL);
INSERT INTO "fsm_loan_history" VALUES(3,0,946684800000000,NULL,'{"state":"waiting","version":0,"data":{"due":"2000-01-01T00:00:01Z","fees":0,"paid":0,"note":""}}','{"spec":8697388200649896141}',NULL);
INSERT INTO "fsm_loan_history" VALUES(3,1,946684800000000,'lend','{}','{"spec":8697388200649896141,"exited":["waiting"],"entered":["open","out"]}',NULL);
INSERT INTO "fsm_loan_history" VALUES(3,2,946684801000000,'fine','{}','{"spec":8697388200649896141,"timeout":true}',NULL);
INSERT INTO "fsm_loan_history" VALUES(3,3,946684803000000,'hold','{}','{"spec":8697388200649896141,"exited":["out","open"],"entered":["held"]}',NULL);
INSERT INTO "fsm_loan_history" VALUES(4,0,946684803000000,NULL,'{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}','{"spec":8697388200649896141}',NULL);
INSERT INTO "fsm_loan_history" VALUES(5,0,946684803000000,NULL,'{"state":"waiting","version":0,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":""}}','{"spec":8697388200649896141}',NULL);
INSERT INTO "fsm_loan_history" VALUES(5,1,946684803000000,'remind','{}','{"spec":4849990781216625611}','{"state":"waiting","version":1,"data":{"due":"0001-01-01T00:00:00Z","fees":0,"paid":0,"note":"reminded"}}');
INSERT INTO "fsm_loan_history" VALUES(6,0,946684803000000,NULL,'{"state":"waiting","version":0,"data":{"due":"2000-01-01T01:00:00Z","fees":0,"paid":0,"note":""}}','{"spec":8697388200649896141}',NULL);
INSERT INTO "fsm_loan_history" VALUES(6,1,946684803000000,'lend','{}','{"spec":8697388200649896141,"exited":["waiting"],"entered":["open","out"]}',NULL);
INSERT INTO "fsm_loan_history" VALUES(7,0,946684803000000,NULL,'{"state":"waiting","version":0,"data":{"due":"2000-01-01T01:00:00Z","fees":0,"paid":0,"note":""}}','{"spec":8697388200649896141}',NULL);
INSERT INTO "fsm_loan_history" VALUES(7,1,946684803000000,'lend','{}','{"spec":8697388200649896141,"exited":["waiting"],"entered":["open","out"]}',NULL);
INSERT INTO "fsm_loan_history" VALUES(7,2,946684803000000,'hold','{}','{"spec":8697388200649896141,"exited":["out","open"],"entered":["held"]}',NULL);
CREATE TABLE "fsm_loan_schema" (
	version INTEGER NOT NULL,
	machine TEXT NOT NULL,
	revision INTEGER,
	settings TEXT NOT NULL DEFAULT '{}',
	counted INTEGER NOT NULL DEFAULT 0,
	changes_from INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "fsm_loan_schema" VALUES(3,'loan',3,'{"specs":[{"spec":8697388200649896141,"description":{},"upgraded":true},{"spec":4849990781216625611,"description":{}}]}',0,0);
CREATE UNIQUE INDEX "fsm_loan_key" ON "fsm_loan" (namespace, id);
CREATE INDEX "fsm_loan_by_namespace" ON "fsm_loan" (namespace, seq);
CREATE INDEX "fsm_loan_by_state" ON "fsm_loan" (state, seq);
CREATE INDEX "fsm_loan_by_namespace_state" ON "fsm_loan" (namespace, state, seq);
CREATE INDEX "fsm_loan_by_due" ON "fsm_loan" (wake_at, seq) WHERE wake_at IS NOT NULL;
CREATE INDEX "fsm_loan_by_expiry" ON "fsm_loan" (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX "fsm_loan_by_finish" ON "fsm_loan" (finished_at, seq) WHERE finished_at IS NOT NULL AND evictable;
CREATE INDEX "fsm_loan_by_namespace_finish" ON "fsm_loan" (namespace, finished_at, seq) WHERE finished_at IS NOT NULL AND evictable;
CREATE INDEX "fsm_loan$index_all" ON "fsm_loan$index" (term, state, seq);
CREATE INDEX "fsm_loan$index_by_namespace" ON "fsm_loan$index" (term, namespace, state, seq);
CREATE INDEX "fsm_loan$by_namespace_expiry" ON "fsm_loan" (namespace, expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX "fsm_loan$by_parent" ON "fsm_loan" (namespace, parent_id, seq) WHERE parent_id IS NOT NULL;
CREATE INDEX "fsm_loan$waiting_by_name" ON "fsm_loan$waiting" (name, at, seq);
CREATE INDEX "fsm_loan$changes_by_entry" ON "fsm_loan$changes" (seq);
CREATE TRIGGER "fsm_loan$added" AFTER INSERT ON "fsm_loan" WHEN (SELECT counted FROM "fsm_loan_schema") BEGIN
	INSERT INTO "fsm_loan_counts" (scope, n) VALUES ('*', 1), ('/' || NEW.namespace, 1) ON CONFLICT (scope) DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER "fsm_loan$removed" AFTER DELETE ON "fsm_loan" BEGIN
	DELETE FROM "fsm_loan_history" WHERE seq = OLD.seq;
	DELETE FROM "fsm_loan$index" WHERE seq = OLD.seq;
	DELETE FROM "fsm_loan$requests" WHERE seq = OLD.seq;
	DELETE FROM "fsm_loan$waiting" WHERE seq = OLD.seq AND change IS NULL;
	UPDATE "fsm_loan_counts" SET n = n - 1 WHERE scope IN ('*', '/' || OLD.namespace);
	DELETE FROM "fsm_loan_counts" WHERE scope = '/' || OLD.namespace AND n = 0;
END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('fsm_loan',7);
COMMIT;
