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
	findTable
	createSchema
	insertSchema
	readSchema
	readRevision
	updateSchema

	beginAgain
	savepoint
	releaseSavepoint
	rollbackSavepoint

	// From here on, statements need the tables and may be prepared.

	lockDatabase
	lockCapacity
	readEntry
	readEntries
	readEntriesAfter
	readVersions
	lockNumbered
	tryLockNumbered

	deleteEntry
	deleteFinished
	deleteExpired
	deleteIfExpired
	deleteOldestRecords

	readHistory
	readRecords
	readNewestRecords
	findUnnotedRecord
	findUnnotedEvent

	readCounts
	readSizes
	readExpired
	readExpiredIn
	readOldest
	readOldestIn

	readUpcoming
	readDue
	readDueAside

	readSpecs
	insertSpec
	markUpgraded
	findOtherSpec

	statementCount
	firstPrepared = lockDatabase
)

// These end the WHERE clause of every statement that can take the first lock of a
// transaction, and make settings at no cost of a round trip. bounded sets the hold
// timeout, and shortWait keeps a batch from waiting for a lock.
const (
	bounded   = `<bounded>`
	shortWait = `<shortwait>`
)

// columns is what row.scan expects.
const columns = `seq, namespace, id, state, version, value, deadlines, created_at, updated_at, retention, finished_at, due_at, expires_at,
	spec, history_spec, spec_version, active, clocks, max_history`

// recordColumns is what readPast expects.
const recordColumns = `version, at, coalesce(event, ''), args, coalesce(note, ''), coalesce(checkpoint, '')`

const evictable = `finished_at IS NOT NULL AND evictable`

// numbers selects the JSON list of numbers in $1, and numbered the rows that it names.
const (
	numbers  = `SELECT CAST(value AS BIGINT) FROM <list>$1</list> AS numbers<values>`
	numbered = `seq <among>(` + numbers + `)</among>`
)

// oldest selects up to $2 of the entries that may be evicted and have not expired by $1.
const oldest = evictable + ` AND (expires_at IS NULL OR expires_at > $1) ORDER BY finished_at, seq LIMIT $2`

var sharedStatements = map[statement]string{
	createSchema: `CREATE TABLE {_schema} (version INTEGER NOT NULL, machine TEXT NOT NULL)`,
	insertSchema: `INSERT INTO {_schema} (version, machine) VALUES (1, $1)`,
	readSchema:   `SELECT version, machine FROM {_schema}`,
	readRevision: `SELECT revision FROM {_schema}`,
	updateSchema: `UPDATE {_schema} SET revision = $1`,

	savepoint:         `SAVEPOINT sqlstore`,
	releaseSavepoint:  `RELEASE SAVEPOINT sqlstore`,
	rollbackSavepoint: `ROLLBACK TO SAVEPOINT sqlstore`,

	readEntry:        `SELECT ` + columns + ` FROM {} WHERE namespace = $1 AND id = $2`,
	readEntries:      `SELECT ` + columns + ` FROM {} WHERE ` + numbered,
	readEntriesAfter: `SELECT ` + columns + ` FROM {} WHERE seq > $1 ORDER BY seq LIMIT $2`,
	readVersions:     `SELECT seq, version FROM {} WHERE ` + numbered,
	lockNumbered:     `SELECT ` + columns + ` FROM {} WHERE ` + numbered + ` <bounded> <lock>`,
	tryLockNumbered:  `SELECT ` + columns + ` FROM {} WHERE ` + numbered + ` <bounded> <shortwait> <trylock>`,

	deleteEntry:    `DELETE FROM {} WHERE seq = $1 RETURNING seq`,
	deleteFinished: `DELETE FROM {} WHERE ` + numbered + ` AND finished_at IS NOT NULL RETURNING seq`,
	deleteExpired: `DELETE FROM {} WHERE seq <among>(
		SELECT seq FROM {} WHERE ` + numbered + ` AND expires_at + 0 <= $2 <bounded> <trylock>)</among> RETURNING seq`,
	deleteIfExpired: `DELETE FROM {} WHERE namespace = $1 AND id = $2 AND expires_at <= $3 RETURNING seq`,
	deleteOldestRecords: `DELETE FROM {_history}
		WHERE seq = $1 AND version < (SELECT min(version) FROM {_history} WHERE seq = $1) + $2 <bounded>`,

	readHistory:       `SELECT ` + recordColumns + ` FROM {_history} WHERE seq = $1 AND version <= $2 ORDER BY version`,
	readRecords:       `SELECT ` + recordColumns + ` FROM {_history} WHERE seq = $1 AND version BETWEEN $2 AND $3 ORDER BY version LIMIT $4`,
	readNewestRecords: `SELECT ` + recordColumns + ` FROM {_history} WHERE seq = $1 AND version BETWEEN $2 AND $3 ORDER BY version DESC LIMIT $4`,
	findUnnotedRecord: `SELECT version FROM {_history} WHERE seq = $1 AND note IS NULL LIMIT 1`,
	findUnnotedEvent: `SELECT version FROM {_history}
		WHERE seq = $1 AND note IS NULL AND event IN (SELECT value FROM <list>$2</list> AS names<values>) LIMIT 1`,

	readCounts: `SELECT scopes.value, (SELECT CAST(coalesce(sum(n), 0) AS BIGINT) FROM {_counts} WHERE scope = scopes.value)
		FROM <list>$1</list> AS scopes<values>`,
	readSizes: `SELECT seq, version + 1 - coalesce((SELECT min(h.version) FROM {_history} AS h WHERE h.seq = e.seq), version)
		FROM {} AS e WHERE ` + numbered,
	readExpired:  `SELECT seq, namespace FROM {} WHERE expires_at <= $1 ORDER BY expires_at LIMIT $2`,
	readOldest:   `SELECT seq, namespace FROM {} WHERE ` + oldest,
	readOldestIn: `SELECT seq, namespace FROM {} WHERE namespace = $3 AND ` + oldest,

	// The first deadline after $1, in the main table and aside, and the first expiry.
	readUpcoming: `SELECT
		(SELECT due_at FROM {} WHERE due_at > $1 ORDER BY due_at LIMIT 1),
		(SELECT min((SELECT at FROM {$due} WHERE clock = CAST(clocks.value AS BIGINT) AND at > $1 ORDER BY at LIMIT 1))
			FROM <list>$2</list> AS clocks<values>),
		(SELECT expires_at FROM {} WHERE expires_at IS NOT NULL ORDER BY expires_at LIMIT 1)`,
	readDue: `SELECT due_at, seq FROM {} WHERE due_at <= $1 AND (due_at, seq) > ($2, $3) ORDER BY due_at, seq LIMIT $4`,

	readSpecs: `SELECT spec, description, upgraded FROM {$specs}`,
	insertSpec: `INSERT INTO {$specs} (spec, description, upgraded)
		SELECT CAST($1 AS BIGINT), CAST($2 AS TEXT), CASE WHEN EXISTS (SELECT 1 FROM {}) THEN 0 ELSE 1 END
		WHERE true <bounded> ON CONFLICT DO NOTHING`,
	markUpgraded:  `UPDATE {$specs} SET upgraded = 1 WHERE spec = $1 <bounded>`,
	findOtherSpec: `SELECT seq FROM {} WHERE ` + specOf("") + ` NOT IN (` + numbers + `) LIMIT 1`,
}

// maxTableLength leaves room for the longest suffix in the 63 bytes at which
// PostgreSQL cuts a name short.
const maxTableLength = 40

var (
	notInTable = regexp.MustCompile(`[^a-z0-9_]+`)
	tableName  = regexp.MustCompile(`\{([\w$]*)\}`)
)

func defaultTable(machine string) string {
	table := "fsm_" + notInTable.ReplaceAllString(strings.ToLower(machine), "_")
	return table[:min(len(table), maxTableLength)]
}

// expand turns a statement's text into SQL for one kind of transaction.
func (d *database) expand(text string, kind sessionKind) string {
	var bound, wait string
	if kind != joined {
		bound = d.bound(d.holdTimeout)
	}
	if kind == batch {
		wait = d.shortWait
	}
	text = strings.ReplaceAll(strings.ReplaceAll(d.replacer.Replace(text), bounded, bound), shortWait, wait)
	return tableName.ReplaceAllString(text, `"`+d.table+`${1}"`)
}
