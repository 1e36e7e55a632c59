package sqlstore_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"

	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// The program imports a driver, here modernc.org/sqlite. This module has none,
// so the examples that run are in integration/stores.
func ExampleOpen() {
	ctx := context.Background()
	db, err := sql.Open("sqlite", "doors.db")
	if err != nil {
		log.Print(err)
		return
	}
	defer db.Close()
	doors, err := sqlstore.Open(ctx, db, sqlstore.SQLite, tm.DoorMachine, sqlstore.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	defer doors.Close()

	key := store.Key{ID: "front"}
	if _, err := doors.Create(ctx, key, tm.NewDoor()); err != nil {
		log.Print(err)
	}
	entry, err := doors.Fire(ctx, key, tm.DoorEventOpen{})
	fmt.Println(entry.Machine.State(), err)
}

// doors stands for a store that was opened with Options.Paused, and has not been used.
var doors *sqlstore.Store[tm.Door, tm.DoorState, tm.DoorEvent]

func ExampleStore_BeforeCommit() {
	err := doors.BeforeCommit(func(ctx context.Context, tx *sql.Tx, key store.Key, m tm.DoorMove) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO outbox VALUES ($1, $2)`, key.ID, m.Event.EventName())
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	doors.Start()
}

func ExampleStore_BeforeCreate() {
	err := doors.BeforeCreate(func(ctx context.Context, tx *sql.Tx, key store.Key, _ tm.Door) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO inspections (door) VALUES ($1)`, key.ID)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	doors.Start()
}

func ExampleStore_Upgrade() {
	report, err := doors.Upgrade(context.Background(), sqlstore.UpgradeOptions{
		Progress: func(r sqlstore.UpgradeReport) { log.Printf("%d read, %d changed", r.Read, r.Changed) },
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, corrupt := range report.Corrupt {
		log.Print(corrupt)
	}
}
