package fsm_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

func TestAMachineMeetsTheMatchesOfItsIndexedFields(t *testing.T) {
	opened := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	ticket := must(tm.NewTicket(tm.TicketData{CustomerID: "c1", Priority: tm.PriorityHigh, Paying: true, Opened: opened}))
	wantErr(t, ticket.Reply(), nil)
	wantSlice(t, "Matches", tm.TicketMachine.Matches(ticket), tm.TicketByCustomerID("c1"), tm.TicketByPriority(tm.PriorityHigh),
		tm.TicketByReplies(1), tm.TicketByPaying(true), tm.TicketByOpened(opened.In(time.FixedZone("east", 3600))))
	want(t, "another value", tm.TicketByReplies(1) == tm.TicketByReplies(2), false)
	want(t, "former names", fmt.Sprint(tm.TicketMachine.Plain().Indexes[:2]), "[{customer_id [customer] map[]} {priority [] map[urgent:high]}]")
	wantSlice(t, "without indexes", tm.DoorMachine.Matches(tm.NewDoor()))
}

func TestAvailableMarksAnInternalEvent(t *testing.T) {
	wantSlice(t, "Available", tm.TicketMachine.Available(must(tm.NewTicket(tm.TicketData{}))),
		fsm.Action{Event: "reply", Enabled: true}, fsm.Action{Event: "go_stale", Enabled: true, Internal: true})
}
