package sqlstore

import "slices"

// Triggers keep the counts and the history right, also when a row is deleted
// by hand. Foreign keys would need a pragma on every connection.
var sqliteVersion1 = append([]string{
	`CREATE TABLE {} (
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
	) STRICT`,
	`CREATE TABLE {_history} (
		seq     INTEGER NOT NULL,
		version INTEGER NOT NULL,
		at      INTEGER NOT NULL,
		event   TEXT,
		args    TEXT NOT NULL,
		PRIMARY KEY (seq, version)
	) STRICT, WITHOUT ROWID`,
	`CREATE TABLE {_counts} (scope TEXT PRIMARY KEY, n INTEGER NOT NULL) STRICT, WITHOUT ROWID`,
	`CREATE TRIGGER {_added} AFTER INSERT ON {} BEGIN
		INSERT INTO {_counts} (scope, n) VALUES ('*', 1), ('/' || NEW.namespace, 1)
			ON CONFLICT (scope) DO UPDATE SET n = n + 1;
	END`,
	`CREATE TRIGGER {_removed} AFTER DELETE ON {} BEGIN
		DELETE FROM {_history} WHERE seq = OLD.seq;
		UPDATE {_counts} SET n = n - 1 WHERE scope IN ('*', '/' || OLD.namespace);
		DELETE FROM {_counts} WHERE scope = '/' || OLD.namespace AND n = 0;
	END`,
}, sharedIndexes...)

var sqliteRevision1 = slices.Concat(sharedRevision1, []string{
	`CREATE TRIGGER {$added} AFTER INSERT ON {} BEGIN ` + fileUnderSpec + ` END`,
	`CREATE TRIGGER {$moved} AFTER UPDATE OF version ON {} WHEN ` + specChanged + ` BEGIN ` + dropFromSpec + fileUnderSpec + ` END`,
	`CREATE TRIGGER {$removed} AFTER DELETE ON {} BEGIN ` + dropSideRows + ` END`,
})
