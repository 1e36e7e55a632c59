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
