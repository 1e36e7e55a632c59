package pgxstore_test

import (
	"context"
	"database/sql"
	"log"
	"os"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/pgxstore"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// This opens a store on a pool, writes an outbox with each move, and joins a transaction.
func Example() {
	if err := openDoor(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func openDoor(ctx context.Context) error {
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	defer pool.Close()
	doors, err := pgxstore.Open(ctx, pool, tm.DoorMachine, sqlstore.Options{Paused: true})
	if err != nil {
		return err
	}
	defer doors.Close()
	err = doors.BeforeCommit(func(ctx context.Context, tx *sql.Tx, key store.Key, m tm.DoorMove) error {
		return pgxstore.WithTx(tx, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, `INSERT INTO outbox VALUES ($1, $2)`, key.ID, m.Event.EventName())
			return err
		})
	})
	if err != nil {
		return err
	}
	doors.Start()

	pgxTx, err := pool.Begin(ctx)
	if err != nil {
		return err
	}
	tx := pgxstore.Join(pgxTx)
	defer func() { _ = tx.Rollback() }()
	if _, err := pgxTx.Exec(ctx, `INSERT INTO visitors VALUES ('Ann')`); err != nil {
		return err
	}
	if _, err := doors.In(tx).Fire(ctx, store.Key{ID: "front"}, tm.DoorEventOpen{}); err != nil {
		return err
	}
	return tx.Commit()
}
