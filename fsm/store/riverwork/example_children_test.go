package riverwork_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"

	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// An order that is put on hold gets a support ticket, and is released when the ticket has closed.
// must and check panic on an error.
func ExampleChildren() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "shop"))
	defer os.RemoveAll(dir)
	db := must(sql.Open("sqlite", filepath.Join(dir, "shop.db")+"?_txlock=immediate&_pragma=busy_timeout(5000)"))
	defer db.Close()
	orders := must(sqlstore.Open(ctx, db, sqlstore.SQLite, order.OrderMachine, sqlstore.Options{Paused: true}))
	defer orders.Close()
	tickets := must(sqlstore.Open(ctx, db, sqlstore.SQLite, tm.TicketMachine, sqlstore.Options{Paused: true}))
	defer tickets.Close()

	create := func(o order.Order) (map[string]tm.Ticket, error) {
		ticket, err := tm.NewTicket(tm.TicketData{CustomerID: o.Data().Email})
		return map[string]tm.Ticket{"review": ticket}, err
	}
	ended := func(string, tm.Ticket) order.OrderEvent { return order.OrderEventRelease{} }
	leaveOpen := func(tm.Ticket) tm.TicketEvent { return nil }
	orderJobs, ticketJobs := riverwork.New(orders), riverwork.New(tickets)
	riverwork.Children(orderJobs, order.OrderStateOnHold, ticketJobs, create, ended, leaveOpen)
	client := must(riverwork.Start(ctx, nil, orderJobs, ticketJobs))
	defer func() { check(client.Stop(ctx)) }()

	key := store.Key{ID: "A-1"}
	must(orders.Create(ctx, key, must(order.NewOrder(order.OrderData{Email: "ann@example.com"}))))
	must(orders.Fire(ctx, key, order.OrderEventCheckout{}))
	must(orders.Fire(ctx, key, order.OrderEventHold{}))

	ticket := must(tickets.List(ctx, store.Query[tm.TicketState]{Parent: key})).Entries[0]
	fmt.Println("the ticket of", ticket.Parent.ID, "is", ticket.Machine.State())
	must(tickets.Fire(ctx, ticket.Key, tm.TicketEventGoStale{}))
	released := must(orders.Wait(ctx, key, func(o order.Order) bool { return !o.In(order.OrderStateOnHold) }))
	fmt.Println("the order is", released.Machine.State())
	// Output:
	// the ticket of A-1 is open
	// the order is charging
}
