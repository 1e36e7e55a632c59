package tables

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// Version is that of the tables. Versions 1 and 2 both have a 1 in the schema's row, and are told apart by their tables.
const Version = 3

// createdObject finds the name of each table, index and trigger in a script.
var createdObject = regexp.MustCompile(`(?m)^CREATE (?:UNIQUE )?(?:TABLE|INDEX|TRIGGER) "([^"]+)"`)

// migrate brings the tables to this version, in one transaction. Tables that are up to date are only
// read, so the role needs no right to create any.
func (t *Tables) migrate(ctx context.Context) error {
	return t.Dialect.Migrate(ctx, func(tx *sql.Tx) error {
		present, err := t.findObjects(ctx, tx)
		if err != nil {
			return err
		}
		from, hasRow, err := t.findVersion(ctx, tx, present)
		switch {
		case err != nil:
			return err
		case from == Version:
			err = t.checkComplete(present)
		case t.NoMigrate:
			err = t.behind(from)
		default:
			if _, err = tx.ExecContext(ctx, t.Dialect.Script(from)); err != nil {
				err = t.migrationFailure(from, err)
			}
		}
		if err == nil && !hasRow {
			_, err = tx.ExecContext(ctx, t.Dialect.Statement("insertSchema"), t.Def.Name)
		}
		return err
	})
}

func (t *Tables) findObjects(ctx context.Context, tx *sql.Tx) (names []string, err error) {
	rows, err := tx.QueryContext(ctx, t.Dialect.Statement("findObjects"))
	err = ReadRows(rows, err, func(scan func(...any) error) error {
		names = append(names, "")
		return scan(&names[len(names)-1])
	})
	return names, err
}

// findVersion returns zero if there are no tables. A copy of the schema without its rows has no row to say whose it is.
func (t *Tables) findVersion(ctx context.Context, tx *sql.Tx, present []string) (version int, hasRow bool, err error) {
	switch {
	case !slices.Contains(present, t.Table+"_schema"):
		return 0, false, nil
	case slices.Contains(present, t.Table+"$waiting"):
		version = Version
	case slices.Contains(present, t.Table+"$specs"):
		version = 2
	default:
		version = 1
	}
	var stated uint16
	var owner string
	switch err := tx.QueryRowContext(ctx, t.Dialect.Statement("readSchema")).Scan(&stated, &owner); {
	case errors.Is(err, sql.ErrNoRows):
		return version, false, nil
	case err != nil:
		return 0, false, fmt.Errorf("reading %s_schema: %w", t.Table, err)
	case stated != 1 && stated != Version:
		return 0, false, fmt.Errorf("it is at schema version %d, and this release of fsmkit knows only up to %d; upgrade fsmkit", stated, Version)
	case owner != t.Def.Name:
		return 0, false, fmt.Errorf("it holds the machine %q, not %q; set Options.Table, or if the machine was renamed run: UPDATE %s_schema SET machine = '%s'",
			owner, t.Def.Name, t.Table, strings.ReplaceAll(t.Def.Name, "'", "''"))
	}
	return max(version, int(stated)), true, nil
}

// checkComplete refuses tables that lack a part, as after a restore that passed over its errors.
func (t *Tables) checkComplete(present []string) error {
	var missing []string
	for _, match := range createdObject.FindAllStringSubmatch(t.Dialect.Script(0), -1) {
		if !slices.Contains(present, match[1]) {
			missing = append(missing, match[1])
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return fmt.Errorf("the tables are incomplete, perhaps after a restore: they lack %s; "+
		"run the statements for those from the output of: %s", strings.Join(missing, ", "), t.command(0))
}

func (t *Tables) behind(from int) error {
	if from == 0 {
		return fmt.Errorf("the tables do not exist, and Options.NoMigrate is set; run the output of: %s", t.command(0))
	}
	return fmt.Errorf("the tables are at version %d, not %d, and Options.NoMigrate is set; run the output of: %s", from, Version, t.command(from))
}

func (t *Tables) command(from int) string {
	command := fmt.Sprintf("fsmgen sql --dialect %s --table %s", t.Dialect.Name(), t.Table)
	if from > 0 {
		command += fmt.Sprint(" --from ", from)
	}
	return command + " SPEC"
}

func (t *Tables) migrationFailure(from int, err error) error {
	switch class := t.Dialect.Classify(err); {
	case from == 0:
		return fmt.Errorf("creating the tables: %w", err)
	case class == ReadOnly:
		return fmt.Errorf("migrating the tables from version %d, which only the role that owns them may do: %w", from, err)
	case class == LockTimeout || class == Conflict:
		return fmt.Errorf("migrating the tables from version %d: another session keeps them locked, such as a process on an earlier fsmkit, a backup or a vacuum: %w", from, err)
	default:
		return fmt.Errorf("migrating the tables from version %d: %w", from, err)
	}
}

// Script joins a dialect's files of SQL into the one that leads from a version of the tables, or for zero
// from nothing. Those that make a table are shared between the two.
func Script(files fs.FS, table string, from int) string {
	parts := map[int][]string{
		0: {"create", "side", "finish"},
		1: {"from1", "side", "from2", "finish", "grants"},
		2: {"from2", "finish", "grants"},
	}
	var script strings.Builder
	for _, part := range parts[from] {
		text, _ := fs.ReadFile(files, "schema/"+part+".sql") // SQLite has no grants
		script.Write(text)
	}
	return Rename(strings.TrimLeft(script.String(), "\n"), table)
}
