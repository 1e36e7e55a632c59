package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

var sqlite = dialect{
	name:     "SQLite",
	embedded: true,
	words: []string{
		"<lock>", "", "<trylock>", "",
		"<among>", "IN ", "</among>", "",
		"<row>", "VALUES (", "</row>", ")",
		"<list>", "json_each(", "</list>", ")", "<values>", "", "<gather>", "json_group_array",
		"<each>", "json_each((SELECT json_group_array(seq) FROM (", "</each>", "))) AS page",
		"<int>", "INTEGER", "<text>", "TEXT", "<keyed>", "STRICT, WITHOUT ROWID",
		// SQLite numbers $N by first appearance, and ?N by N.
		"{$", "{$", "$", "?",
	},
	statements: map[statement]string{
		findTable:  `SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name = $1`,
		beginAgain: `BEGIN`,
		// database/sql has no BEGIN IMMEDIATE. A write that comes first takes
		// the same lock, even if it matches no row.
		lockDatabase: `UPDATE {_schema} SET version = version WHERE 0`,

		readExpiredIn: `SELECT seq, namespace FROM {} INDEXED BY {_by_namespace} WHERE namespace = $3 AND expires_at <= $1 LIMIT $2`,
		// SQLite leaves each clock's part of the index once it has enough.
		readDueAside: `SELECT at, seq FROM {$due} INDEXED BY {$due_by_clock}
			WHERE clock IN (SELECT value FROM json_each($5)) AND at <= $1 AND (at, seq) > ($2, $3) ORDER BY at, seq LIMIT $4`,
	},
	bound:     func(time.Duration) string { return "" },
	version1:  sqliteVersion1,
	revisions: [][]string{sqliteRevision1},
	configure: configureSQLite,
	// Every driver passes on SQLite's texts, and they share no type.
	conflict: func(err error) bool { return strings.Contains(err.Error(), "database is locked") },
	readOnly: func(err error) bool { return strings.Contains(err.Error(), "readonly database") },
}

// configureSQLite turns on the write-ahead log, which is a lasting property of
// the file. Without it readers and the writer block each other, and a commit
// can fail for a lock after the move has been shown to the caller.
func configureSQLite(ctx context.Context, d *database) error {
	var mode string
	if err := d.pool.QueryRowContext(ctx, `PRAGMA journal_mode = WAL`).Scan(&mode); err != nil {
		return err
	}
	if mode != "wal" {
		return fmt.Errorf("the database cannot use a write-ahead log (its journal mode is %q); "+
			"give the driver the path of a file on a local disk, or use store.NewMemory for a store in memory", mode)
	}
	if err := d.pool.QueryRowContext(ctx, `PRAGMA busy_timeout`).Scan(&d.busyTimeout); err != nil {
		return err
	}
	return refuseSharedCache(ctx, d)
}

// probing keeps two calls of refuseSharedCache from seeing each other's setting.
var probing sync.Mutex

// refuseSharedCache looks for a shared cache, in which connections lock each other
// out of single tables. SQLite does not say whether it has one, but a harmless setting
// of one connection's then shows in the other.
func refuseSharedCache(ctx context.Context, d *database) (err error) {
	if stats := d.pool.Stats(); stats.MaxOpenConnections > 0 && stats.MaxOpenConnections-stats.InUse < 2 {
		return nil // there may never be a second connection
	}
	probing.Lock()
	defer probing.Unlock()
	conn, err := d.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	const setting, probe = `PRAGMA journal_size_limit`, 1<<40 + 1
	var original, seen int64
	if err := conn.QueryRowContext(ctx, setting).Scan(&original); err != nil {
		return err
	}
	defer func() {
		_, restoring := conn.ExecContext(context.WithoutCancel(ctx), fmt.Sprint(setting, "=", original))
		err = errors.Join(err, restoring)
	}()
	if _, err := conn.ExecContext(ctx, fmt.Sprint(setting, "=", int64(probe))); err != nil {
		return err
	}
	if err := d.pool.QueryRowContext(ctx, setting).Scan(&seen); err != nil || seen != probe {
		return err
	}
	return errors.New("its connections share a cache, and would lock each other out of tables; remove cache=shared from the DSN")
}
