package stores

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

func Example_feed() {
	inTempDir(func(ctx context.Context, path string) error {
		db, err := sql.Open("sqlite", path)
		if err != nil {
			return err
		}
		defer db.Close()
		return followOrders(ctx, db, sqlstore.SQLite, "", func(string) {})
	})
	// Output:
	// 42 creation
	// 42 move
}

func followOrders(ctx context.Context, db *sql.DB, dialect sqlstore.Dialect, cursor string, save func(cursor string)) error {
	orders, err := sqlstore.Open(ctx, db, dialect, order.OrderMachine, sqlstore.Options{KeepChanges: 7 * 24 * time.Hour})
	if err != nil {
		return err
	}
	defer orders.Close()
	if err := createAndPay(ctx, orders); err != nil {
		return err
	}
	for change, err := range orders.Changes(ctx, sqlstore.ChangeQuery{AllNamespaces: true, After: cursor}) {
		if err != nil {
			return err
		}
		fmt.Println(change.Key.ID, change.Kind)
		save(change.Cursor)
		if change.After.IsFinal() {
			break
		}
	}
	return nil
}

func createAndPay(ctx context.Context, orders *orders) error {
	m, err := order.NewOrder(order.OrderData{})
	return errors.Join(err, errOf(orders.Create(ctx, store.Key{ID: "42"}, m)), errOf(orders.Fire(ctx, store.Key{ID: "42"}, order.OrderEventPay{})))
}

func Example_beforeChange() {
	inTempDir(dropAddresses)
	// Output:
	// addresses left: 0
}

func dropAddresses(ctx context.Context, path string) error {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, `CREATE TABLE addresses AS SELECT '42' AS order_id`); err != nil {
		return err
	}
	orders, err := sqlstore.Open(ctx, db, sqlstore.SQLite, order.OrderMachine, sqlstore.Options{Paused: true})
	if err != nil {
		return err
	}
	defer orders.Close()
	err = orders.BeforeChange(
		func(c sqlstore.Change[order.Order, order.OrderEvent]) bool { return c.Kind == sqlstore.Removal },
		func(ctx context.Context, tx *sql.Tx, c sqlstore.Change[order.Order, order.OrderEvent]) error {
			_, err := tx.ExecContext(ctx, `DELETE FROM addresses WHERE order_id = $1`, c.Key.ID)
			return err
		})
	var left int
	err = errors.Join(err, createAndPay(ctx, orders), orders.Purge(ctx, store.Key{ID: "42"}),
		db.QueryRowContext(ctx, `SELECT count(*) FROM addresses`).Scan(&left))
	fmt.Println("addresses left:", left)
	return err
}
