package sqlstore

import (
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

// Script is for fsmkit's own packages. It returns the SQL that Open runs to bring the tables of a machine from
// an earlier version to today's, or for zero to make them. table is [Options.Table].
func Script(dialect Dialect, machine, table string, from int) (script string, version int, err error) {
	options := Options{Table: table}
	if err := options.complete(machine); err != nil {
		return "", 0, err
	}
	if from < 0 || from >= tables.Version {
		return "", 0, core.Invalid("today's tables are at version %d, and can be migrated from 1 to %d, not from %d", tables.Version, tables.Version-1, from)
	}
	d, err := dialect.open(nil, options, nil)
	if err != nil {
		return "", 0, err
	}
	return d.Script(from), tables.Version, nil
}
