-- A dump of a SQLite store at schema version 1.
BEGIN TRANSACTION;
CREATE TABLE "fsm_order" (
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
INSERT INTO "fsm_order" VALUES(1,'shop','held','held',2,946684800000000,946684800000000,NULL,946684860000000,NULL,9223372036854775807,1,'[{"state":"held","at":946684860000000},{"at":946688400000000}]','{"state":"held","version":2,"data":{"items":1,"hold":60000000000,"ttl":3600000000000,"extra":{"z":1.10,"a":"<\u0000é>"}}}');
INSERT INTO "fsm_order" VALUES(2,'shop','paid','paid',1,946684800000000,946684801000000,946684801000000,NULL,946684921000000,120000000000,0,'[]','{"state":"paid","version":1,"data":{"items":0,"hold":0,"ttl":0,"extra":null,"receipt":"r1"}}');
INSERT INTO "fsm_order" VALUES(3,'','far','open',0,946684800000000,946684800000000,NULL,10170056836854776,NULL,9223372036854775807,1,'[{"at":10170056836854776}]','{"state":"open","version":0,"data":{"items":0,"hold":0,"ttl":9223372036854775807,"extra":null}}');
CREATE TABLE "fsm_order_counts" (scope TEXT PRIMARY KEY, n INTEGER NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_order_counts" VALUES('*',3);
INSERT INTO "fsm_order_counts" VALUES('/',1);
INSERT INTO "fsm_order_counts" VALUES('/shop',2);
CREATE TABLE "fsm_order_history" (
		seq     INTEGER NOT NULL,
		version INTEGER NOT NULL,
		at      INTEGER NOT NULL,
		event   TEXT,
		args    TEXT NOT NULL,
		PRIMARY KEY (seq, version)
	) STRICT, WITHOUT ROWID;
INSERT INTO "fsm_order_history" VALUES(1,0,946684800000000,NULL,'{"state":"open","version":0,"data":{"items":0,"hold":60000000000,"ttl":3600000000000,"extra":{"z":1.10,"a":"<\u0000é>"}}}');
INSERT INTO "fsm_order_history" VALUES(1,1,946684800000000,'add','{"token":"it''s"}');
INSERT INTO "fsm_order_history" VALUES(1,2,946684800000000,'reserve','{}');
INSERT INTO "fsm_order_history" VALUES(2,0,946684800000000,NULL,'{"state":"open","version":0,"data":{"items":0,"hold":0,"ttl":0,"extra":null}}');
INSERT INTO "fsm_order_history" VALUES(2,1,946684801000000,'pay','{"receipt":"r1"}');
INSERT INTO "fsm_order_history" VALUES(3,0,946684800000000,NULL,'{"state":"open","version":0,"data":{"items":0,"hold":0,"ttl":9223372036854775807,"extra":null}}');
CREATE TABLE "fsm_order_schema" (version INTEGER NOT NULL, machine TEXT NOT NULL);
INSERT INTO "fsm_order_schema" VALUES(1,'order');
CREATE TRIGGER "fsm_order_added" AFTER INSERT ON "fsm_order" BEGIN
		INSERT INTO "fsm_order_counts" (scope, n) VALUES ('*', 1), ('/' || NEW.namespace, 1)
			ON CONFLICT (scope) DO UPDATE SET n = n + 1;
	END;
CREATE TRIGGER "fsm_order_removed" AFTER DELETE ON "fsm_order" BEGIN
		DELETE FROM "fsm_order_history" WHERE seq = OLD.seq;
		UPDATE "fsm_order_counts" SET n = n - 1 WHERE scope IN ('*', '/' || OLD.namespace);
		DELETE FROM "fsm_order_counts" WHERE scope = '/' || OLD.namespace AND n = 0;
	END;
CREATE UNIQUE INDEX "fsm_order_key" ON "fsm_order" (namespace, id);
CREATE INDEX "fsm_order_by_namespace" ON "fsm_order" (namespace, seq);
CREATE INDEX "fsm_order_by_state" ON "fsm_order" (state, seq);
CREATE INDEX "fsm_order_by_namespace_state" ON "fsm_order" (namespace, state, seq);
CREATE INDEX "fsm_order_by_due" ON "fsm_order" (due_at, seq) WHERE due_at IS NOT NULL;
CREATE INDEX "fsm_order_by_expiry" ON "fsm_order" (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX "fsm_order_by_finish" ON "fsm_order" (finished_at, seq) WHERE finished_at IS NOT NULL AND evictable;
CREATE INDEX "fsm_order_by_namespace_finish" ON "fsm_order" (namespace, finished_at, seq) WHERE finished_at IS NOT NULL AND evictable;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('fsm_order',4);
COMMIT;
