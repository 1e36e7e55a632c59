package sqlstore

import "strings"

// The tables have a version and a revision. The first release refuses any version but
// 1, and does not look at the revision. So a revision adds only what its processes can
// go on beside: empty tables, nullable columns and triggers. The names of such tables
// have a dollar sign, which no table of a user's store can have.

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

// sharedRevision1 has <int> for a 64-bit integer, <text> for text that is compared by
// its bytes, and <keyed> for a table that is kept in the order of its primary key.
var sharedRevision1 = []string{
	`ALTER TABLE {_schema} ADD COLUMN revision INTEGER`,

	// The spec that the row's value and index rows were written under, and the one that
	// its latest record was. They and active hold only while spec_version equals version,
	// which a move by the first release ends.
	`ALTER TABLE {} ADD COLUMN spec <int>`,
	`ALTER TABLE {} ADD COLUMN history_spec <int>`,
	`ALTER TABLE {} ADD COLUMN spec_version <int>`,
	`ALTER TABLE {} ADD COLUMN active TEXT`,
	`ALTER TABLE {} ADD COLUMN clocks TEXT`,
	`ALTER TABLE {} ADD COLUMN max_history <int>`,
	`ALTER TABLE {_history} ADD COLUMN note TEXT`,
	`ALTER TABLE {_history} ADD COLUMN checkpoint TEXT`,

	`CREATE TABLE {$specs} (spec <int> NOT NULL PRIMARY KEY, description TEXT NOT NULL, upgraded <int> NOT NULL) <keyed>`,
	// This stands for an index on the spec, which would take long to build on a large
	// table. It lacks the rows that only the first release wrote before it existed.
	`CREATE TABLE {$by_spec} (spec <int> NOT NULL, seq <int> NOT NULL, PRIMARY KEY (spec, seq)) <keyed>`,
	`CREATE TABLE {$index} (
		seq       <int> NOT NULL,
		term      <int> NOT NULL,
		state     <text> NOT NULL,
		namespace <text> NOT NULL,
		PRIMARY KEY (seq, term, state)
	) <keyed>`,
	`CREATE INDEX {$index_all} ON {$index} (term, state, seq)`,
	`CREATE INDEX {$index_by_namespace} ON {$index} (term, namespace, state, seq)`,
	`CREATE TABLE {$due} (seq <int> NOT NULL, clock <int> NOT NULL, at <int> NOT NULL, PRIMARY KEY (seq, clock)) <keyed>`,
	`CREATE INDEX {$due_by_clock} ON {$due} (clock, at, seq)`,
	`CREATE TABLE {$requests} (seq <int> NOT NULL, id <text> NOT NULL, event TEXT NOT NULL, args TEXT NOT NULL, PRIMARY KEY (seq, id)) <keyed>`,
}

// specOf is the spec that a row was written under, or zero if that is not known. prefix
// is empty, or names the row in a trigger.
func specOf(prefix string) string {
	return strings.ReplaceAll(`(CASE WHEN @spec_version = @version THEN @spec ELSE 0 END)`, "@", prefix)
}

// The triggers of revision 1 keep the other tables in step with the main one.
var (
	fileUnderSpec = `INSERT INTO {$by_spec} (spec, seq) VALUES (` + specOf("NEW.") + `, NEW.seq) ON CONFLICT DO NOTHING;`
	dropFromSpec  = `DELETE FROM {$by_spec} WHERE spec = ` + specOf("OLD.") + ` AND seq = OLD.seq;`
	specChanged   = specOf("OLD.") + ` <> ` + specOf("NEW.")
	dropSideRows  = dropFromSpec + `
		DELETE FROM {$index} WHERE seq = OLD.seq;
		DELETE FROM {$due} WHERE seq = OLD.seq;
		DELETE FROM {$requests} WHERE seq = OLD.seq;`
)
