-- A dump of a SQLite store at version 3 of the tables.
BEGIN TRANSACTION;
CREATE TABLE "fsm_claim" (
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
INSERT INTO "fsm_claim" VALUES(1,'shop','waiting','open',1,946684800010000,946688400010000,NULL,946690200010000,NULL,9223372036854775807,1,'[{"state":"waiting","name":"lapse","at":946690200010000}]','{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}',5735735423068283261,5735735423068283261,'["waiting","unpaid"]','[{"state":"waiting","name":"remind","spent":true}]',NULL,'[{"state":"open","since":946684800010000,"version":0},{"state":"review","since":946684800010000,"version":0},{"state":"waiting","since":946684800010000,"version":0},{"state":"payout","since":946684800010000,"version":0},{"state":"unpaid","since":946684800010000,"version":0}]',NULL,NULL);
INSERT INTO "fsm_claim" VALUES(2,'shop','paused','asked',2,946684800010000,946684800010000,NULL,NULL,NULL,9223372036854775807,1,'[]','{"state":"asked","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"resume":{"state":"open","data":{"review":"waiting","payout":"unpaid"}},"deferred":[{"event":"pay","args":{}}]}}',5735735423068283261,5735735423068283261,'["asked"]',NULL,NULL,'[{"state":"paused","since":946684800010000,"version":2},{"state":"asked","since":946684800010000,"version":2}]',NULL,NULL);
INSERT INTO "fsm_claim" VALUES(3,'shop','mended','open',2,946684800010000,946688400010000,NULL,NULL,NULL,9223372036854775807,1,'[]','{"state":"open","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"approved","assessor":"a1","payout":"unpaid"}}',5735735423068283261,5735735423068283261,'["approved","unpaid"]',NULL,NULL,'[{"state":"open","since":946684800010000,"version":0},{"state":"review","since":946684800010000,"version":0},{"state":"approved","since":946688400010000,"version":2},{"state":"payout","since":946684800010000,"version":0},{"state":"unpaid","since":946684800010000,"version":0}]',NULL,NULL);
INSERT INTO "fsm_claim" VALUES(4,'shop','trimmed','open',5,946684800010000,946684800010000,NULL,NULL,NULL,9223372036854775807,1,'[]','{"state":"open","version":5,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"small","payout":"unpaid"}}',5735735423068283261,5735735423068283261,'["small","unpaid"]',NULL,2,'[{"state":"open","since":946684800010000,"version":0},{"state":"review","since":946684800010000,"version":0},{"state":"small","since":946684800010000,"version":5},{"state":"payout","since":946684800010000,"version":0},{"state":"unpaid","since":946684800010000,"version":0}]',NULL,NULL);
CREATE TABLE "fsm_claim$changes" (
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
INSERT INTO "fsm_claim$changes" VALUES(2,1,'shop','waiting','creation',0,946684800010000,NULL,NULL,'{"spec":5735735423068283261}','{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" VALUES(3,2,'shop','paused','creation',0,946684800010000,NULL,NULL,'{"spec":5735735423068283261}','{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" VALUES(4,3,'shop','mended','creation',0,946684800010000,NULL,NULL,'{"spec":5735735423068283261}','{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" VALUES(5,2,'shop','paused','move',1,946684800010000,'pay','{}','{"spec":5735735423068283261,"id":"w1","actor":"bank","reason":"it''s due","held":true}','{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid","deferred":[{"event":"pay","args":{}}]}}');
INSERT INTO "fsm_claim$changes" VALUES(6,2,'shop','paused','move',2,946684800010000,'pause','{}','{"spec":5735735423068283261,"exited":["unpaid","payout","waiting","review","open"],"entered":["paused","asked"]}','{"state":"asked","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"resume":{"state":"open","data":{"review":"waiting","payout":"unpaid"}},"deferred":[{"event":"pay","args":{}}]}}');
INSERT INTO "fsm_claim$changes" VALUES(7,4,'shop','trimmed','creation',0,946684800010000,NULL,NULL,'{"spec":5735735423068283261}','{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" VALUES(8,4,'shop','trimmed','move',1,946684800010000,'remind','{}','{"spec":5735735423068283261}','{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" VALUES(9,4,'shop','trimmed','move',2,946684800010000,'remind','{}','{"spec":5735735423068283261}','{"state":"open","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" VALUES(10,4,'shop','trimmed','move',3,946684800010000,'remind','{}','{"spec":5735735423068283261}','{"state":"open","version":3,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" VALUES(11,4,'shop','trimmed','move',4,946684800010000,'remind','{}','{"spec":5735735423068283261}','{"state":"open","version":4,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" VALUES(12,4,'shop','trimmed','move',5,946684800010000,'read','{}','{"spec":5735735423068283261,"exited":["waiting"],"entered":["small"]}','{"state":"open","version":5,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"small","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" VALUES(13,3,'shop','mended','override',1,946684800010000,NULL,NULL,'{"spec":5735735423068283261,"exited":["waiting"],"entered":["small"],"actor":"ops","reason":"read on paper","override":true,"replaced":{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}}','{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"small","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" VALUES(14,5,'','','',0,946684800010000,NULL,NULL,NULL,NULL);
INSERT INTO "fsm_claim$changes" VALUES(15,5,'shop','purged','removal',1,946684800010000,NULL,NULL,NULL,NULL);
INSERT INTO "fsm_claim$changes" VALUES(16,1,'shop','waiting','move',1,946688400010000,'remind','{}','{"spec":5735735423068283261,"timeout":true}','{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim$changes" VALUES(17,3,'shop','mended','move',2,946688400010000,'approve','{"assessor":"a1"}','{"spec":5735735423068283261,"exited":["small"],"entered":["approved"]}','{"state":"open","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"approved","assessor":"a1","payout":"unpaid"}}');
CREATE TABLE "fsm_claim$index" (
	seq INTEGER NOT NULL,
	term INTEGER NOT NULL,
	state TEXT NOT NULL,
	namespace TEXT NOT NULL,
	PRIMARY KEY (seq, term, state)
) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_claim$index" VALUES(3,0,'approved','shop');
INSERT INTO "fsm_claim$index" VALUES(2,0,'asked','shop');
INSERT INTO "fsm_claim$index" VALUES(4,0,'small','shop');
INSERT INTO "fsm_claim$index" VALUES(1,0,'unpaid','shop');
INSERT INTO "fsm_claim$index" VALUES(3,0,'unpaid','shop');
INSERT INTO "fsm_claim$index" VALUES(4,0,'unpaid','shop');
INSERT INTO "fsm_claim$index" VALUES(1,0,'waiting','shop');
INSERT INTO "fsm_claim$index" VALUES(1,5735735423068283261,'','shop');
INSERT INTO "fsm_claim$index" VALUES(2,5735735423068283261,'','shop');
INSERT INTO "fsm_claim$index" VALUES(3,5735735423068283261,'','shop');
INSERT INTO "fsm_claim$index" VALUES(4,5735735423068283261,'','shop');
INSERT INTO "fsm_claim$index" VALUES(3,9164163470709446251,'approved','shop');
INSERT INTO "fsm_claim$index" VALUES(2,9164163470709446251,'asked','shop');
INSERT INTO "fsm_claim$index" VALUES(4,9164163470709446251,'small','shop');
INSERT INTO "fsm_claim$index" VALUES(1,9164163470709446251,'unpaid','shop');
INSERT INTO "fsm_claim$index" VALUES(3,9164163470709446251,'unpaid','shop');
INSERT INTO "fsm_claim$index" VALUES(4,9164163470709446251,'unpaid','shop');
INSERT INTO "fsm_claim$index" VALUES(1,9164163470709446251,'waiting','shop');
CREATE TABLE "fsm_claim$requests" (
	seq INTEGER NOT NULL,
	id TEXT NOT NULL,
	event TEXT NOT NULL,
	args TEXT NOT NULL,
	PRIMARY KEY (seq, id)
) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_claim$requests" VALUES(2,'w1','pay','{}');
CREATE TABLE "fsm_claim$waiting" (
	seq INTEGER NOT NULL,
	name INTEGER NOT NULL,
	version INTEGER NOT NULL,
	at INTEGER NOT NULL,
	change TEXT,
	PRIMARY KEY (seq, name, version)
) STRICT, WITHOUT ROWID;
CREATE TABLE "fsm_claim_counts" (scope TEXT PRIMARY KEY, n INTEGER NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_claim_counts" VALUES('*',4);
INSERT INTO "fsm_claim_counts" VALUES('/shop',4);
CREATE TABLE "fsm_claim_history" (
	seq INTEGER NOT NULL,
	version INTEGER NOT NULL,
	at INTEGER NOT NULL,
	event TEXT,
	args TEXT NOT NULL,
	note TEXT,
	checkpoint TEXT,
	PRIMARY KEY (seq, version)
) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_claim_history" VALUES(1,0,946684800010000,NULL,'{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}','{"spec":5735735423068283261}',NULL);
INSERT INTO "fsm_claim_history" VALUES(1,1,946688400010000,'remind','{}','{"spec":5735735423068283261,"timeout":true}',NULL);
INSERT INTO "fsm_claim_history" VALUES(2,0,946684800010000,NULL,'{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}','{"spec":5735735423068283261}',NULL);
INSERT INTO "fsm_claim_history" VALUES(2,1,946684800010000,'pay','{}','{"spec":5735735423068283261,"id":"w1","actor":"bank","reason":"it''s due","held":true}',NULL);
INSERT INTO "fsm_claim_history" VALUES(2,2,946684800010000,'pause','{}','{"spec":5735735423068283261,"exited":["unpaid","payout","waiting","review","open"],"entered":["paused","asked"]}',NULL);
INSERT INTO "fsm_claim_history" VALUES(3,0,946684800010000,NULL,'{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}','{"spec":5735735423068283261}',NULL);
INSERT INTO "fsm_claim_history" VALUES(3,1,946684800010000,NULL,'{"state":"open","version":1,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"small","payout":"unpaid"}}','{"spec":5735735423068283261,"exited":["waiting"],"entered":["small"],"actor":"ops","reason":"read on paper","override":true,"replaced":{"state":"open","version":0,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"review":"waiting","payout":"unpaid"}}}',NULL);
INSERT INTO "fsm_claim_history" VALUES(3,2,946688400010000,'approve','{"assessor":"a1"}','{"spec":5735735423068283261,"exited":["small"],"entered":["approved"]}',NULL);
INSERT INTO "fsm_claim_history" VALUES(4,2,946684800010000,NULL,'{"state":"open","version":2,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}','{"spec":5735735423068283261}',NULL);
INSERT INTO "fsm_claim_history" VALUES(4,3,946684800010000,'remind','{}','{"spec":5735735423068283261}',NULL);
INSERT INTO "fsm_claim_history" VALUES(4,4,946684800010000,'remind','{}','{"spec":5735735423068283261}','{"state":"open","version":4,"data":{"holder":"h%","due":"2000-01-01T01:30:00.01Z","cents":500,"note":"reminded","review":"waiting","payout":"unpaid"}}');
INSERT INTO "fsm_claim_history" VALUES(4,5,946684800010000,'read','{}','{"spec":5735735423068283261,"exited":["waiting"],"entered":["small"]}',NULL);
CREATE TABLE "fsm_claim_schema" (
	version INTEGER NOT NULL,
	machine TEXT NOT NULL,
	revision INTEGER,
	settings TEXT NOT NULL DEFAULT '{}',
	counted INTEGER NOT NULL DEFAULT 0,
	changes_from INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "fsm_claim_schema" VALUES(3,'claim',3,'{"specs":[{"spec":5735735423068283261,"description":{"indexes":["holder"],"regions":["review","payout"]},"upgraded":true}],"keep_changes":86400000000000}',1,1);
CREATE UNIQUE INDEX "fsm_claim_key" ON "fsm_claim" (namespace, id);
CREATE INDEX "fsm_claim_by_namespace" ON "fsm_claim" (namespace, seq);
CREATE INDEX "fsm_claim_by_state" ON "fsm_claim" (state, seq);
CREATE INDEX "fsm_claim_by_namespace_state" ON "fsm_claim" (namespace, state, seq);
CREATE INDEX "fsm_claim_by_due" ON "fsm_claim" (wake_at, seq) WHERE wake_at IS NOT NULL;
CREATE INDEX "fsm_claim_by_expiry" ON "fsm_claim" (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX "fsm_claim_by_finish" ON "fsm_claim" (finished_at, seq) WHERE finished_at IS NOT NULL AND evictable;
CREATE INDEX "fsm_claim_by_namespace_finish" ON "fsm_claim" (namespace, finished_at, seq) WHERE finished_at IS NOT NULL AND evictable;
CREATE INDEX "fsm_claim$index_all" ON "fsm_claim$index" (term, state, seq);
CREATE INDEX "fsm_claim$index_by_namespace" ON "fsm_claim$index" (term, namespace, state, seq);
CREATE INDEX "fsm_claim$by_namespace_expiry" ON "fsm_claim" (namespace, expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX "fsm_claim$by_parent" ON "fsm_claim" (namespace, parent_id, seq) WHERE parent_id IS NOT NULL;
CREATE INDEX "fsm_claim$waiting_by_name" ON "fsm_claim$waiting" (name, at, seq);
CREATE INDEX "fsm_claim$changes_by_entry" ON "fsm_claim$changes" (seq);
CREATE TRIGGER "fsm_claim$added" AFTER INSERT ON "fsm_claim" WHEN (SELECT counted FROM "fsm_claim_schema") BEGIN
	INSERT INTO "fsm_claim_counts" (scope, n) VALUES ('*', 1), ('/' || NEW.namespace, 1) ON CONFLICT (scope) DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER "fsm_claim$removed" AFTER DELETE ON "fsm_claim" BEGIN
	DELETE FROM "fsm_claim_history" WHERE seq = OLD.seq;
	DELETE FROM "fsm_claim$index" WHERE seq = OLD.seq;
	DELETE FROM "fsm_claim$requests" WHERE seq = OLD.seq;
	DELETE FROM "fsm_claim$waiting" WHERE seq = OLD.seq AND change IS NULL;
	UPDATE "fsm_claim_counts" SET n = n - 1 WHERE scope IN ('*', '/' || OLD.namespace);
	DELETE FROM "fsm_claim_counts" WHERE scope = '/' || OLD.namespace AND n = 0;
END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('fsm_claim$changes',17);
INSERT INTO "sqlite_sequence" VALUES('fsm_claim',5);
COMMIT;
