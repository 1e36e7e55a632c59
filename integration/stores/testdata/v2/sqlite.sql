-- A dump of a SQLite store at schema version 1, revision 1.
BEGIN TRANSACTION;
CREATE TABLE "fsm_claim" (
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
	, spec INTEGER, history_spec INTEGER, spec_version INTEGER, active TEXT, clocks TEXT, max_history INTEGER) STRICT;
INSERT INTO "fsm_claim" VALUES(1,'shop','waiting','open',0,946684800000000,946684800000000,NULL,946688400000000,NULL,9223372036854775807,1,'[{"state":"waiting","at":946688400000000}]','{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"review":"waiting","payout":"unpaid"}}',5735735423068283261,5735735423068283261,0,'["waiting","unpaid"]','[{"state":"waiting","name":"lapse","at":946690200000000}]',NULL);
INSERT INTO "fsm_claim" VALUES(2,'shop','paused','asked',2,946684800000000,946684800000000,NULL,NULL,NULL,9223372036854775807,1,'[]','{"state":"asked","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"resume":{"state":"open","data":{"review":"waiting","payout":"unpaid"}},"deferred":[{"event":"pay","args":{}}]}}',5735735423068283261,5735735423068283261,2,'["asked"]',NULL,NULL);
INSERT INTO "fsm_claim" VALUES(3,'shop','mended','open',1,946684800000000,946684800000000,NULL,NULL,NULL,9223372036854775807,1,'[]','{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"review":"small","payout":"unpaid"}}',5735735423068283261,5735735423068283261,1,'["small","unpaid"]',NULL,NULL);
INSERT INTO "fsm_claim" VALUES(4,'shop','trimmed','open',5,946684800000000,946684800000000,NULL,NULL,NULL,9223372036854775807,1,'[]','{"state":"open","version":5,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"note":"reminded","review":"small","payout":"unpaid"}}',5735735423068283261,5735735423068283261,5,'["small","unpaid"]',NULL,2);
CREATE TABLE "fsm_claim$by_spec" (spec INTEGER NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (spec, seq)) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_claim$by_spec" VALUES(5735735423068283261,1);
INSERT INTO "fsm_claim$by_spec" VALUES(5735735423068283261,2);
INSERT INTO "fsm_claim$by_spec" VALUES(5735735423068283261,3);
INSERT INTO "fsm_claim$by_spec" VALUES(5735735423068283261,4);
CREATE TABLE "fsm_claim$due" (seq INTEGER NOT NULL, clock INTEGER NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (seq, clock)) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_claim$due" VALUES(1,5646103789560418469,946690200000000);
CREATE TABLE "fsm_claim$index" (
		seq       INTEGER NOT NULL,
		term      INTEGER NOT NULL,
		state     TEXT NOT NULL,
		namespace TEXT NOT NULL,
		PRIMARY KEY (seq, term, state)
	) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_claim$index" VALUES(2,0,'asked','shop');
INSERT INTO "fsm_claim$index" VALUES(3,0,'small','shop');
INSERT INTO "fsm_claim$index" VALUES(4,0,'small','shop');
INSERT INTO "fsm_claim$index" VALUES(1,0,'unpaid','shop');
INSERT INTO "fsm_claim$index" VALUES(3,0,'unpaid','shop');
INSERT INTO "fsm_claim$index" VALUES(4,0,'unpaid','shop');
INSERT INTO "fsm_claim$index" VALUES(1,0,'waiting','shop');
INSERT INTO "fsm_claim$index" VALUES(2,9164163470709446251,'asked','shop');
INSERT INTO "fsm_claim$index" VALUES(3,9164163470709446251,'small','shop');
INSERT INTO "fsm_claim$index" VALUES(4,9164163470709446251,'small','shop');
INSERT INTO "fsm_claim$index" VALUES(1,9164163470709446251,'unpaid','shop');
INSERT INTO "fsm_claim$index" VALUES(3,9164163470709446251,'unpaid','shop');
INSERT INTO "fsm_claim$index" VALUES(4,9164163470709446251,'unpaid','shop');
INSERT INTO "fsm_claim$index" VALUES(1,9164163470709446251,'waiting','shop');
CREATE TABLE "fsm_claim$requests" (seq INTEGER NOT NULL, id TEXT NOT NULL, event TEXT NOT NULL, args TEXT NOT NULL, PRIMARY KEY (seq, id)) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_claim$requests" VALUES(2,'w1','pay','{}');
CREATE TABLE "fsm_claim$specs" (spec INTEGER NOT NULL PRIMARY KEY, description TEXT NOT NULL, upgraded INTEGER NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_claim$specs" VALUES(5735735423068283261,'{"indexes":["holder"],"regions":["review","payout"]}',1);
CREATE TABLE "fsm_claim_counts" (scope TEXT PRIMARY KEY, n INTEGER NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_claim_counts" VALUES('*',4);
INSERT INTO "fsm_claim_counts" VALUES('/shop',4);
CREATE TABLE "fsm_claim_history" (
		seq     INTEGER NOT NULL,
		version INTEGER NOT NULL,
		at      INTEGER NOT NULL,
		event   TEXT,
		args    TEXT NOT NULL, note TEXT, checkpoint TEXT,
		PRIMARY KEY (seq, version)
	) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_claim_history" VALUES(1,0,946684800000000,NULL,'{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"review":"waiting","payout":"unpaid"}}','{"spec":5735735423068283261}',NULL);
INSERT INTO "fsm_claim_history" VALUES(2,0,946684800000000,NULL,'{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"review":"waiting","payout":"unpaid"}}','{"spec":5735735423068283261}',NULL);
INSERT INTO "fsm_claim_history" VALUES(2,1,946684800000000,'pay','{}','{"spec":5735735423068283261,"id":"w1","actor":"bank","reason":"it''s due"}',NULL);
INSERT INTO "fsm_claim_history" VALUES(2,2,946684800000000,'pause','{}','{"spec":5735735423068283261,"exited":["unpaid","payout","waiting","review","open"],"entered":["paused","asked"]}',NULL);
INSERT INTO "fsm_claim_history" VALUES(3,0,946684800000000,NULL,'{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"review":"waiting","payout":"unpaid"}}','{"spec":5735735423068283261}',NULL);
INSERT INTO "fsm_claim_history" VALUES(3,1,946684800000000,NULL,'{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"review":"small","payout":"unpaid"}}','{"spec":5735735423068283261,"exited":["waiting"],"entered":["small"],"actor":"ops","reason":"read on paper","override":true}',NULL);
INSERT INTO "fsm_claim_history" VALUES(4,2,946684800000000,NULL,'{"state":"open","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}','{"spec":5735735423068283261}',NULL);
INSERT INTO "fsm_claim_history" VALUES(4,3,946684800000000,'remind','{}','{"spec":5735735423068283261}',NULL);
INSERT INTO "fsm_claim_history" VALUES(4,4,946684800000000,'remind','{}','{"spec":5735735423068283261}','{"state":"open","version":4,"data":{"holder":"h%","due":"2000-01-01T01:30:00Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim_history" VALUES(4,5,946684800000000,'read','{}','{"spec":5735735423068283261,"exited":["waiting"],"entered":["small"]}',NULL);
CREATE TABLE "fsm_claim_schema" (version INTEGER NOT NULL, machine TEXT NOT NULL, revision INTEGER);
INSERT INTO "fsm_claim_schema" VALUES(1,'claim',1);
CREATE TRIGGER "fsm_claim_added" AFTER INSERT ON "fsm_claim" BEGIN
		INSERT INTO "fsm_claim_counts" (scope, n) VALUES ('*', 1), ('/' || NEW.namespace, 1)
			ON CONFLICT (scope) DO UPDATE SET n = n + 1;
	END;
CREATE TRIGGER "fsm_claim_removed" AFTER DELETE ON "fsm_claim" BEGIN
		DELETE FROM "fsm_claim_history" WHERE seq = OLD.seq;
		UPDATE "fsm_claim_counts" SET n = n - 1 WHERE scope IN ('*', '/' || OLD.namespace);
		DELETE FROM "fsm_claim_counts" WHERE scope = '/' || OLD.namespace AND n = 0;
	END;
CREATE UNIQUE INDEX "fsm_claim_key" ON "fsm_claim" (namespace, id);
CREATE INDEX "fsm_claim_by_namespace" ON "fsm_claim" (namespace, seq);
CREATE INDEX "fsm_claim_by_state" ON "fsm_claim" (state, seq);
CREATE INDEX "fsm_claim_by_namespace_state" ON "fsm_claim" (namespace, state, seq);
CREATE INDEX "fsm_claim_by_due" ON "fsm_claim" (due_at, seq) WHERE due_at IS NOT NULL;
CREATE INDEX "fsm_claim_by_expiry" ON "fsm_claim" (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX "fsm_claim_by_finish" ON "fsm_claim" (finished_at, seq) WHERE finished_at IS NOT NULL AND evictable;
CREATE INDEX "fsm_claim_by_namespace_finish" ON "fsm_claim" (namespace, finished_at, seq) WHERE finished_at IS NOT NULL AND evictable;
CREATE INDEX "fsm_claim$index_all" ON "fsm_claim$index" (term, state, seq);
CREATE INDEX "fsm_claim$index_by_namespace" ON "fsm_claim$index" (term, namespace, state, seq);
CREATE INDEX "fsm_claim$due_by_clock" ON "fsm_claim$due" (clock, at, seq);
CREATE TRIGGER "fsm_claim$added" AFTER INSERT ON "fsm_claim" BEGIN INSERT INTO "fsm_claim$by_spec" (spec, seq) VALUES ((CASE WHEN NEW.spec_version = NEW.version THEN NEW.spec ELSE 0 END), NEW.seq) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER "fsm_claim$moved" AFTER UPDATE OF version ON "fsm_claim" WHEN (CASE WHEN OLD.spec_version = OLD.version THEN OLD.spec ELSE 0 END) <> (CASE WHEN NEW.spec_version = NEW.version THEN NEW.spec ELSE 0 END) BEGIN DELETE FROM "fsm_claim$by_spec" WHERE spec = (CASE WHEN OLD.spec_version = OLD.version THEN OLD.spec ELSE 0 END) AND seq = OLD.seq;INSERT INTO "fsm_claim$by_spec" (spec, seq) VALUES ((CASE WHEN NEW.spec_version = NEW.version THEN NEW.spec ELSE 0 END), NEW.seq) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER "fsm_claim$removed" AFTER DELETE ON "fsm_claim" BEGIN DELETE FROM "fsm_claim$by_spec" WHERE spec = (CASE WHEN OLD.spec_version = OLD.version THEN OLD.spec ELSE 0 END) AND seq = OLD.seq;
		DELETE FROM "fsm_claim$index" WHERE seq = OLD.seq;
		DELETE FROM "fsm_claim$due" WHERE seq = OLD.seq;
		DELETE FROM "fsm_claim$requests" WHERE seq = OLD.seq; END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('fsm_claim',4);
COMMIT;
