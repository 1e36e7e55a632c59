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

// The program imports a driver, here modernc.org/sqlite.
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

// db stands for the database, and doors for a store that was opened with Options.Paused, and has not been used.
var (
	db    *sql.DB
	doors *sqlstore.Store[tm.Door, tm.DoorState, tm.DoorEvent]
)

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

func ExampleStore_BeforeChange() {
	type change = sqlstore.Change[tm.Door, tm.DoorEvent]
	err := doors.BeforeChange(
		func(c change) bool { return c.Kind == sqlstore.Removal },
		func(ctx context.Context, tx *sql.Tx, c change) error {
			_, err := tx.ExecContext(ctx, `DELETE FROM inspections WHERE door = $1`, c.Key.ID)
			return err
		})
	if err != nil {
		log.Fatal(err)
	}
	doors.Start()
}

// The store was opened with Options.KeepChanges.
func ExampleStore_Changes() {
	ctx := context.Background()
	var cursor string // load the one that you saved last
	for change, err := range doors.Changes(ctx, sqlstore.ChangeQuery{AllNamespaces: true, After: cursor}) {
		if err != nil {
			log.Print(err)
			break
		}
		fmt.Println(change.Kind, "of", change.Key, "and then save", change.Cursor)
	}
}

// This follows only what happens from now on.
func ExampleStore_LatestCursor() {
	ctx := context.Background()
	cursor, err := doors.LatestCursor(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for change, err := range doors.Changes(ctx, sqlstore.ChangeQuery{After: cursor}) {
		if err != nil {
			log.Print(err)
			break
		}
		fmt.Println(change.Kind, "of", change.Key)
	}
}

// This turns the feed off. First take KeepChanges out of every process's options.
func ExampleStore_SetKeepChanges() {
	if err := doors.SetKeepChanges(context.Background(), 0); err != nil {
		log.Fatal(err)
	}
}

func ExampleJoin() {
	ctx := context.Background()
	sqlTx, err := db.BeginTx(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	tx := sqlstore.Join(sqlTx)
	defer func() { _ = tx.Rollback() }()

	_, err = doors.In(tx).Fire(ctx, store.Key{ID: "front"}, tm.DoorEventLock{})
	if err == nil {
		_, err = sqlTx.ExecContext(ctx, `INSERT INTO rounds (door) VALUES ($1)`, "front")
	}
	if err == nil {
		err = tx.Commit() // then the hooks run
	}
	if err != nil {
		log.Print(err)
	}
}
