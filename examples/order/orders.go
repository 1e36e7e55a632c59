package main

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm"
)

//go:generate go tool fsmgen generate --tests order.yaml

const schema = `
CREATE TABLE IF NOT EXISTS orders (
	id           INTEGER PRIMARY KEY,
	status       TEXT    NOT NULL,
	version      INTEGER NOT NULL,
	total_cents  INTEGER NOT NULL,
	tracking     TEXT    NOT NULL DEFAULT '',
	refund_cents INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS outbox (
	order_id INTEGER NOT NULL REFERENCES orders,
	version  INTEGER NOT NULL,
	event    TEXT    NOT NULL,
	args     TEXT    NOT NULL,
	PRIMARY KEY (order_id, version)
);`

// Place adds an order and returns its id.
func Place(ctx context.Context, db *sql.DB, totalCents int64) (int64, error) {
	order, err := NewOrder(OrderData{TotalCents: totalCents})
	if err != nil {
		return 0, err
	}
	var id int64
	err = db.QueryRowContext(ctx,
		`INSERT INTO orders (status, version, total_cents) VALUES (?, ?, ?) RETURNING id`,
		order.State(), order.Version(), totalCents).Scan(&id)
	return id, err
}

// Fire moves an order and writes the event to the outbox, or does neither.
func Fire(ctx context.Context, db *sql.DB, id int64, event OrderEvent) (Order, error) {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return Order{}, err
	}
	defer tx.Rollback() //nolint:errcheck // It fails only when there is nothing to undo.

	order, err := Load(ctx, tx, id)
	if err != nil {
		return Order{}, err
	}
	move, err := OrderMachine.Apply(order, event)
	if err != nil {
		return Order{}, err
	}
	if err := Save(ctx, tx, id, move); err != nil {
		return Order{}, err
	}
	return move.After, tx.Commit()
}

// A Querier is a *sql.DB or a *sql.Tx.
type Querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Load restores an order from its row.
func Load(ctx context.Context, db Querier, id int64) (Order, error) {
	var (
		status  OrderState
		version uint64
		data    OrderData
	)
	err := db.QueryRowContext(ctx,
		`SELECT status, version, total_cents, tracking, refund_cents FROM orders WHERE id = ?`, id).
		Scan(&status, &version, &data.TotalCents, &data.Tracking, &data.RefundCents)
	if err != nil {
		return Order{}, fmt.Errorf("loading order %d: %w", id, err)
	}
	return RestoreOrder(status, version, data)
}

// Save writes a move and its outbox row. The error matches fsm.ErrStale if the
// row has moved since move.Before was loaded: load it and apply the event again.
func Save(ctx context.Context, tx *sql.Tx, id int64, move OrderMove) error {
	if move.Ignored {
		return nil
	}
	after, data := move.After, move.After.Data()
	result, err := tx.ExecContext(ctx,
		`UPDATE orders SET status = ?, version = ?, tracking = ?, refund_cents = ? WHERE id = ? AND version = ?`,
		after.State(), after.Version(), data.Tracking, data.RefundCents, id, move.Before.Version())
	if err != nil {
		return err
	}
	updated, err := result.RowsAffected()
	if err != nil {
		return err
	}
	if updated == 0 {
		return fmt.Errorf("saving order %d: %w", id, fsm.ErrStale)
	}

	name, args, err := OrderMachine.MarshalEvent(move.Event)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx,
		`INSERT INTO outbox (order_id, version, event, args) VALUES (?, ?, ?, ?)`,
		id, after.Version(), name, string(args))
	return err
}

// Outbox returns an order's events, oldest first.
func Outbox(ctx context.Context, db *sql.DB, id int64) ([]OrderEvent, error) {
	rows, err := db.QueryContext(ctx, `SELECT event, args FROM outbox WHERE order_id = ? ORDER BY version`, id)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var events []OrderEvent
	for rows.Next() {
		var (
			name string
			args []byte
		)
		if err := rows.Scan(&name, &args); err != nil {
			return nil, err
		}
		event, err := OrderMachine.ParseEvent(name, args)
		if err != nil {
			return nil, err
		}
		events = append(events, event)
	}
	return events, rows.Err()
}
