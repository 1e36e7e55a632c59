package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

// migrate brings the tables to this release's schema, in one transaction.
// Tables that are up to date are only read, so the role needs no right to
// create any.
func (d *database) migrate(ctx context.Context, machine string) error {
	tx, err := d.pool.BeginTx(ctx, &sql.TxOptions{Isolation: d.isolation})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // the error that matters is the one returned
	version, err := d.schemaVersion(ctx, tx, machine)
	if err != nil || version == len(d.migrations) {
		return err
	}
	for _, migration := range d.migrations[version:] {
		for _, text := range migration {
			if _, err := tx.ExecContext(ctx, d.expand(text, d.table)); err != nil {
				return fmt.Errorf("migrating from schema version %d: %w", version, err)
			}
		}
	}
	if _, err := tx.ExecContext(ctx, d.sql[updateSchema], len(d.migrations)); err != nil {
		return err
	}
	return tx.Commit()
}

// schemaVersion returns the version that the tables are at, or zero for none.
//
// PostgreSQL's processes queue for a lock here. Of SQLite's, all but the first
// to write are told that the database is locked, and start again.
func (d *database) schemaVersion(ctx context.Context, tx *sql.Tx, machine string) (int, error) {
	if lock := d.sql[lockSchema]; lock != "" {
		if _, err := tx.ExecContext(ctx, lock); err != nil {
			return 0, err
		}
	}
	var found int
	if err := tx.QueryRowContext(ctx, d.sql[findSchema], d.table+"_schema").Scan(&found); err != nil {
		return 0, err
	}
	if found == 0 {
		if _, err := tx.ExecContext(ctx, d.sql[createSchema]); err != nil {
			return 0, err
		}
		_, err := tx.ExecContext(ctx, d.sql[insertSchema], machine)
		return 0, err
	}
	var version uint16
	var owner string
	switch err := tx.QueryRowContext(ctx, d.sql[readSchema]).Scan(&version, &owner); {
	case err != nil:
		return 0, fmt.Errorf("reading %s_schema: %w", d.table, err)
	case int(version) > len(d.migrations):
		return 0, fmt.Errorf("it is at schema version %d, and this release of fsmkit knows only up to %d; upgrade fsmkit", version, len(d.migrations))
	case owner != machine:
		return 0, fmt.Errorf("it holds the machine %q, not %q; set Options.Table, or if the machine was renamed run: UPDATE %s_schema SET machine = '%s'",
			owner, machine, d.table, strings.ReplaceAll(machine, "'", "''"))
	}
	return int(version), nil
}
