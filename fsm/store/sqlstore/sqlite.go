package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"
)

var sqlite = dialect{
	name:     "SQLite",
	embedded: true,
	words: []string{
		"<lock>", "", "<trylock>", "",
		"<among>", "IN ", "</among>", "",
		"<row>", "VALUES (", "</row>", ")",
		"<numbers>", "SELECT value FROM json_each(?1)",
		// SQLite numbers $N by first appearance, and ?N by N.
		"$", "?",
	},
	statements: map[statement]string{
		findSchema: `SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name = $1`,
		beginAgain: `BEGIN`,
		// database/sql has no BEGIN IMMEDIATE. A write that comes first takes
		// the same lock, even if it matches no row.
		lockDatabase: `UPDATE {_schema} SET version = version WHERE 0`,

		listNamespace: `SELECT ` + columns + ` FROM {} INDEXED BY {_by_namespace}
			WHERE namespace = $4 AND seq > $1 AND ` + unexpired + ` ORDER BY seq LIMIT $3`,
		// SQLite leaves each state's part of the index once it has enough.
		listAllByState: `SELECT ` + columns + ` FROM {} INDEXED BY {_by_state}
			WHERE state IN (SELECT value FROM json_each($4)) AND seq > $1 AND ` + unexpired + ` ORDER BY seq LIMIT $3`,
		listNamespaceByState: `SELECT ` + columns + ` FROM {} INDEXED BY {_by_namespace_state}
			WHERE namespace = $4 AND state IN (SELECT value FROM json_each($5)) AND seq > $1 AND ` + unexpired + ` ORDER BY seq LIMIT $3`,
	},
	bound:      func(time.Duration) string { return "" },
	migrations: [][]string{sqliteVersion1},
	configure:  configureSQLite,
	// Every driver passes on this text of SQLite's for SQLITE_BUSY, and they
	// share no type.
	conflict: func(err error) bool { return strings.Contains(err.Error(), "database is locked") },
}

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

// configureSQLite turns on the write-ahead log, which is a lasting property of
// the file. Without it readers and the writer block each other, and a commit
// can fail for a lock after the move has been shown to the caller.
func configureSQLite(ctx context.Context, db *sql.DB) error {
	var mode string
	if err := db.QueryRowContext(ctx, `PRAGMA journal_mode = WAL`).Scan(&mode); err != nil {
		return err
	}
	if mode != "wal" {
		return fmt.Errorf("the database cannot use a write-ahead log (its journal mode is %q); "+
			"give the driver the path of a file on a local disk, or use store.NewMemory for a store in memory", mode)
	}
	return nil
}
