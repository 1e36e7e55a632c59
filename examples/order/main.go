// Order keeps a machine in the program's own SQL table, as a status column and
// a version, with no store. Each move and its outbox row are one transaction.
package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/fsmkit/fsmkit/fsm"
	_ "modernc.org/sqlite" // the driver
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	dir, err := os.MkdirTemp("", "order")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	db, err := open(ctx, filepath.Join(dir, "shop.db"))
	if err != nil {
		return err
	}
	defer db.Close()
	return sell(ctx, db, out)
}

// open makes transactions take SQLite's write lock when they begin, so that
// two which read and then write take turns, and neither fails as busy.
func open(ctx context.Context, file string) (*sql.DB, error) {
	db, err := sql.Open("sqlite", file+"?_txlock=immediate&_pragma=busy_timeout(30000)")
	if err != nil {
		return nil, err
	}
	if _, err := db.ExecContext(ctx, schema); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func sell(ctx context.Context, db *sql.DB, out io.Writer) error {
	id, err := Place(ctx, db, 2500)
	if err != nil {
		return err
	}
	for _, event := range []OrderEvent{
		OrderEventPay{Cents: 2000},
		OrderEventPay{Cents: 2500},
		OrderEventShip{Tracking: "ZX-81"},
		OrderEventCancel{},
		OrderEventDeliver{},
	} {
		order, err := Fire(ctx, db, id, event)
		if _, refused := errors.AsType[*fsm.Rejection](err); refused {
			fmt.Fprintln(out, "refused:", err)
			continue
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s: now %s, at version %d\n", event.EventName(), order.State(), order.Version())
	}

	events, err := Outbox(ctx, db, id)
	for _, event := range events {
		fmt.Fprintf(out, "outbox: %s %+v\n", event.EventName(), event)
	}
	return err
}
