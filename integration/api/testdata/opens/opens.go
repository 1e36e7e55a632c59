// Package opens opens a SQL store.
package opens

import (
	"context"
	"database/sql"

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/generated"
)

func Open(ctx context.Context, db *sql.DB) error {
	_, err := sqlstore.Open(ctx, db, sqlstore.SQLite, generated.TaskMachine, sqlstore.Options{})
	return err
}
