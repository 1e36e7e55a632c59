// Package ddl gives "fsmgen sql" the statements that sqlstore.Open runs. Do not use it in code that you
// write: it changes from release to release.
//
// It imports only the standard library and the stores' internals.
package ddl

import (
	"fmt"

	"github.com/fsmkit/fsmkit/fsm/store/internal/postgres"
	"github.com/fsmkit/fsmkit/fsm/store/internal/sqlite"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

// Version is that of the tables which [Script] leads to.
const Version = tables.Version

// Script returns the SQL that brings the tables of a machine from an earlier version to today's, or that makes
// them if from is zero. dialect is "postgres" or "sqlite", and table is as in sqlstore.Options.
func Script(dialect, machine, table string, from int) (string, error) {
	table, err := tables.MainName(machine, table)
	switch {
	case err != nil:
		return "", err
	case from < 0 || from >= Version:
		return "", fmt.Errorf("today's tables are at version %d, and can be migrated from 1 to %d, not from %d", Version, Version-1, from)
	case dialect == "postgres":
		return postgres.New(nil, table, 0, nil).Script(from), nil
	case dialect == "sqlite":
		return sqlite.New(nil, table, false).Script(from), nil
	default:
		return "", fmt.Errorf("the dialect %q is neither postgres nor sqlite", dialect)
	}
}
