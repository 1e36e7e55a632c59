package fsm_test

import (
	"fmt"
	"log"
	"slices"

	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
	"github.com/fsmkit/fsmkit/fsm/internal/testmachines/changed"
)

// The order is paid and shipped in two regions.
func ExampleDefinition_Active() {
	order, err := tm.NewOrder(tm.OrderData{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(order.Pay("r1"))
	fmt.Println(order.State(), tm.OrderMachine.Active(order))
	// Output:
	// <nil>
	// open [paid packing]
}

// The delivery was reported early and is held. Shipping lets it in, and then an
// automatic row closes the order.
func ExampleMove_steps() {
	order, err := tm.NewOrder(tm.OrderData{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(order.Pay("r1"), order.Deliver())
	move, err := tm.OrderMachine.Apply(order, tm.OrderEventShip{})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range move.Steps {
		fmt.Println(step.Entered)
	}
	// Output:
	// <nil> <nil>
	// [shipped]
	// [delivered]
	// [closed]
}

// The argument code has been retired, and number has a backfill that reads it.
func ExampleDefinition_LoadEvent() {
	event, err := changed.OrderMachine.LoadEvent("invoice", []byte(`{"code":"A7"}`))
	fmt.Printf("%+v %v\n", event, err)
	// Output: {Number:old A7} <nil>
}

func ExampleDefinition_Matches() {
	ticket, err := tm.NewTicket(tm.TicketData{CustomerID: "c7"})
	if err != nil {
		log.Fatal(err)
	}
	matches := tm.TicketMachine.Matches(ticket)
	fmt.Println(slices.Contains(matches, tm.TicketByCustomerID("c7")))
	fmt.Println(slices.Contains(matches, tm.TicketByCustomerID("c8")))
	// Output:
	// true
	// false
}
