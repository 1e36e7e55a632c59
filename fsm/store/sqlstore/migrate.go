package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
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
	revision, err := d.findRevision(ctx, tx, machine)
	if err != nil || revision >= len(d.revisions) {
		return err
	}
	if err := d.runAll(ctx, tx, slices.Concat(d.revisions[revision:]...)); err != nil {
		return fmt.Errorf("migrating the tables from revision %d, which only the role that owns them may do: %w", revision, err)
	}
	if _, err := tx.ExecContext(ctx, d.sql[alone][updateSchema], len(d.revisions)); err != nil {
		return err
	}
	return tx.Commit()
}

func (d *database) runAll(ctx context.Context, tx *sql.Tx, texts []string) error {
	for _, text := range texts {
		if _, err := tx.ExecContext(ctx, d.expand(text, alone)); err != nil {
			return err
		}
	}
	return nil
}

// findRevision returns the revision that the tables are at. If there are none, it
// makes those of the first release.
//
// PostgreSQL's processes queue for a lock here. Of SQLite's, all but the first
// to write are told that the database is locked, and start again.
func (d *database) findRevision(ctx context.Context, tx *sql.Tx, machine string) (revision int, err error) {
	text := &d.sql[alone]
	if lock := text[lockSchema]; lock != "" {
		if _, err := tx.ExecContext(ctx, lock); err != nil {
			return 0, err
		}
	}
	var found int
	if err := tx.QueryRowContext(ctx, text[findTable], d.table+"_schema").Scan(&found); err != nil {
		return 0, err
	}
	if found == 0 {
		if err := d.runAll(ctx, tx, slices.Concat([]string{text[createSchema]}, d.version1)); err != nil {
			return 0, err
		}
		_, err := tx.ExecContext(ctx, text[insertSchema], machine)
		return 0, err
	}
	var version uint16
	var owner string
	switch err := tx.QueryRowContext(ctx, text[readSchema]).Scan(&version, &owner); {
	case err != nil:
		return 0, fmt.Errorf("reading %s_schema: %w", d.table, err)
	case version != 1:
		return 0, fmt.Errorf("it is at schema version %d, and this release of fsmkit knows only 1; upgrade fsmkit", version)
	case owner != machine:
		return 0, fmt.Errorf("it holds the machine %q, not %q; set Options.Table, or if the machine was renamed run: UPDATE %s_schema SET machine = '%s'",
			owner, machine, d.table, strings.ReplaceAll(machine, "'", "''"))
	}
	// The column came with the first revision, as did this table.
	if err := tx.QueryRowContext(ctx, text[findTable], d.table+"$specs").Scan(&found); err != nil || found == 0 {
		return 0, err
	}
	err = tx.QueryRowContext(ctx, text[readRevision]).Scan(&revision)
	return revision, err
}
