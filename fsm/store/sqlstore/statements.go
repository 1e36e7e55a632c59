package sqlstore

import (
	"regexp"
	"strings"
)

// A statement is one piece of SQL. Its text has $1 for a parameter, {} and
// {_suffix} for the table names, and <name> for a dialect's word. Users' text
// reaches the database only as parameters.
type statement int

const (
	lockSchema statement = iota
	findSchema
	createSchema
	insertSchema
	readSchema
	updateSchema

	beginAgain
	savepoint
	releaseSavepoint
	rollbackSavepoint

	// From here on, statements need the tables and may be prepared.

	lockDatabase
	lockCapacity
	readEntry
	lockEntry
	tryLockEntry
	insertEntry
	updateData
	updateState
	updateEntry
	deleteEntry
	deleteIfExpired
	deleteExpired
	insertHistory
	readHistory
	readRoom
	readUpcoming
	readDue
	readVersions
	readEntries
	listAll
	listNamespace
	listAllByState
	listNamespaceByState

	statementCount
	firstPrepared = lockDatabase
)

// bounded ends the WHERE clause of every statement that can take the first lock
// of a transaction. It sets the hold timeout at no cost of a round trip.
const bounded = `<bounded>`

// columns is what row.scan expects.
const columns = `seq, namespace, id, state, version, value, deadlines, created_at, updated_at, retention, finished_at, due_at, expires_at`

// The four listings all take: $1 the last seq, $2 the time, $3 the limit, and
// then the namespace and the states, if they need them.
const unexpired = `(expires_at IS NULL OR expires_at > $2)`

const evictable = `finished_at IS NOT NULL AND evictable`

var sharedStatements = map[statement]string{
	createSchema: `CREATE TABLE {_schema} (version INTEGER NOT NULL, machine TEXT NOT NULL)`,
	insertSchema: `INSERT INTO {_schema} (version, machine) VALUES (0, $1)`,
	readSchema:   `SELECT version, machine FROM {_schema}`,
	updateSchema: `UPDATE {_schema} SET version = $1`,

	savepoint:         `SAVEPOINT sqlstore`,
	releaseSavepoint:  `RELEASE SAVEPOINT sqlstore`,
	rollbackSavepoint: `ROLLBACK TO SAVEPOINT sqlstore`,

	readEntry:    `SELECT ` + columns + ` FROM {} WHERE namespace = $1 AND id = $2`,
	lockEntry:    `SELECT ` + columns + ` FROM {} WHERE namespace = $1 AND id = $2 <bounded> <lock>`,
	tryLockEntry: `SELECT ` + columns + ` FROM {} WHERE seq = $1 <bounded> <trylock>`,
	insertEntry: `INSERT INTO {} (state, version, value, deadlines, updated_at, finished_at, due_at, expires_at,
			namespace, id, created_at, retention, evictable)
		<row>$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $5, $11, $12</row> <bounded>
		ON CONFLICT (namespace, id) DO NOTHING RETURNING seq`,
	// SQLite rewrites the indexes on every column that an update names, changed
	// or not. So there are three updates, and a move takes the narrowest.
	updateData:  `UPDATE {} SET version = $1, value = $2, updated_at = $3 WHERE seq = $4`,
	updateState: `UPDATE {} SET version = $1, value = $2, updated_at = $3, state = $4 WHERE seq = $5`,
	updateEntry: `UPDATE {} SET state = $1, version = $2, value = $3, deadlines = $4,
		updated_at = $5, finished_at = $6, due_at = $7, expires_at = $8 WHERE seq = $9`,
	deleteEntry:     `DELETE FROM {} WHERE seq = $1 AND finished_at IS NOT NULL RETURNING seq`,
	deleteIfExpired: `DELETE FROM {} WHERE namespace = $1 AND id = $2 AND expires_at <= $3 RETURNING seq`,
	deleteExpired: `DELETE FROM {} WHERE seq <among>(
		SELECT seq FROM {} WHERE expires_at <= $1 ORDER BY expires_at LIMIT $2 <trylock>)</among> <bounded> RETURNING seq`,

	insertHistory: `INSERT INTO {_history} (seq, version, event, args, at) VALUES ($1, $2, $3, $4, $5)`,
	readHistory:   `SELECT version, event, args, at FROM {_history} WHERE seq = $1 AND version <= $2 ORDER BY version`,

	// One statement, so that the counts and the candidates agree.
	readRoom: `SELECT
		(SELECT CAST(coalesce(sum(n), 0) AS BIGINT) FROM {_counts} WHERE scope = '*'),
		(SELECT CAST(coalesce(sum(n), 0) AS BIGINT) FROM {_counts} WHERE scope = '/' || $1),
		(SELECT seq FROM {} WHERE expires_at <= $2 ORDER BY expires_at LIMIT 1),
		(SELECT seq FROM {} WHERE ` + evictable + ` AND seq <> $3 ORDER BY finished_at, seq LIMIT 1),
		(SELECT seq FROM {} WHERE ` + evictable + ` AND seq <> $3 AND namespace = $1 ORDER BY finished_at, seq LIMIT 1)`,

	readUpcoming: `SELECT
		(SELECT due_at FROM {} WHERE due_at > $1 ORDER BY due_at LIMIT 1),
		(SELECT expires_at FROM {} WHERE expires_at IS NOT NULL ORDER BY expires_at LIMIT 1)`,
	readDue: `SELECT due_at, seq FROM {} WHERE due_at <= $1 AND (due_at, seq) > ($2, $3) ORDER BY due_at, seq LIMIT $4`,

	readVersions: `SELECT seq, version FROM {} WHERE seq <among>(<numbers>)</among>`,
	readEntries:  `SELECT ` + columns + ` FROM {} WHERE seq <among>(<numbers>)</among>`,

	listAll: `SELECT ` + columns + ` FROM {} WHERE seq > $1 AND ` + unexpired + ` ORDER BY seq LIMIT $3`,
}

// sharedIndexes belongs to schema version 1.
var sharedIndexes = []string{
	`CREATE UNIQUE INDEX {_key} ON {} (namespace, id)`,
	`CREATE INDEX {_by_namespace} ON {} (namespace, seq)`,
	`CREATE INDEX {_by_state} ON {} (state, seq)`,
	`CREATE INDEX {_by_namespace_state} ON {} (namespace, state, seq)`,
	`CREATE INDEX {_by_due} ON {} (due_at, seq) WHERE due_at IS NOT NULL`,
	`CREATE INDEX {_by_expiry} ON {} (expires_at) WHERE expires_at IS NOT NULL`,
	`CREATE INDEX {_by_finish} ON {} (finished_at, seq) WHERE ` + evictable,
	`CREATE INDEX {_by_namespace_finish} ON {} (namespace, finished_at, seq) WHERE ` + evictable,
}

// maxTableLength leaves room for the longest suffix in the 63 bytes at which
// PostgreSQL cuts a name short.
const maxTableLength = 40

var (
	notInTable = regexp.MustCompile(`[^a-z0-9_]+`)
	tableName  = regexp.MustCompile(`\{(\w*)\}`)
)

func defaultTable(machine string) string {
	table := "fsm_" + notInTable.ReplaceAllString(strings.ToLower(machine), "_")
	return table[:min(len(table), maxTableLength)]
}

// expand turns a statement's text into SQL.
func (d *dialect) expand(text, table string) string {
	text = strings.NewReplacer(d.words...).Replace(text)
	return tableName.ReplaceAllString(text, `"`+table+`${1}"`)
}
