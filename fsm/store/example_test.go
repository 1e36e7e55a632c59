package store_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
	"github.com/fsmkit/fsmkit/fsm/store"
)

// A name for one machine's stores saves repeating the type arguments.
type Calls = store.Store[tm.Call, tm.CallState, tm.CallEvent]

func ExampleNewMemory() {
	ctx := context.Background()
	call, err := tm.NewCall(tm.CallData{})
	if err != nil {
		log.Fatal(err)
	}

	calls := store.NewMemory(tm.CallMachine, store.MemoryOptions{
		Policy: store.Policy{Capacity: 10_000, Retention: 5 * time.Minute},
	})
	defer calls.Close()
	calls.OnMove(func(_ context.Context, key store.Key, m tm.CallMove) {
		fmt.Println(key.ID, "is", m.After.State())
	})

	key := store.Key{Namespace: "acme", ID: "call-1"}
	if _, err := calls.Create(ctx, key, call); err != nil {
		log.Print(err)
	}
	for range 2 {
		if _, err := calls.Fire(ctx, key, tm.CallEventDial{}); err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// call-1 is ringing
	// call: cannot dial in state ringing (allowed: miss, reject, answer, hang_up, cut_off)
}

// dialled returns a store with a ringing call under each id.
func dialled(ids ...string) Calls {
	calls := store.NewMemory(tm.CallMachine, store.MemoryOptions{History: true})
	for _, id := range ids {
		call, err := tm.NewCall(tm.CallData{})
		if err == nil {
			err = call.Dial()
		}
		if err == nil {
			_, err = calls.Create(context.Background(), store.Key{Namespace: "acme", ID: id}, call)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	return calls
}

func ExampleStore_list() {
	ctx, calls := context.Background(), dialled("a", "b", "c")
	defer calls.Close()

	query := store.Query[tm.CallState]{Namespace: "acme", States: []tm.CallState{tm.CallStateRinging}, Limit: 2}
	for {
		page, err := calls.List(ctx, query)
		if err != nil {
			log.Print(err)
			break
		}
		for _, entry := range page.Entries {
			fmt.Println(entry.Key.ID, entry.Machine.State())
		}
		if query.Cursor = page.Next; query.Cursor == "" {
			break
		}
	}
	// Output:
	// a ringing
	// b ringing
	// c ringing
}

func ExampleStore_wait() {
	ctx, calls := context.Background(), dialled("a")
	defer calls.Close()
	key := store.Key{Namespace: "acme", ID: "a"}

	go func() {
		if _, err := calls.Fire(ctx, key, tm.CallEventHangUp{}); err != nil {
			log.Print(err)
		}
	}()
	entry, err := calls.Wait(ctx, key, tm.Call.IsFinal)
	fmt.Println(entry.Machine.State(), err)
	// Output: ended <nil>
}

func ExampleStore_history() {
	ctx, calls := context.Background(), dialled("a")
	defer calls.Close()
	key := store.Key{Namespace: "acme", ID: "a"}
	if _, err := calls.Fire(ctx, key, tm.CallEventAnswer{}); err != nil {
		log.Print(err)
	}

	history, err := calls.History(ctx, key)
	if err != nil {
		log.Print(err)
	}
	fmt.Println("stored as", history.Initial.State())
	for _, record := range history.Records {
		fmt.Println(record.Version, record.Event.EventName())
	}
	fmt.Println(calls.Verify(ctx, key))
	// Output:
	// stored as ringing
	// 2 answer
	// <nil>
}

func ExampleStore_fireWith() {
	ctx, calls := context.Background(), dialled("a")
	defer calls.Close()
	key := store.Key{Namespace: "acme", ID: "a"}

	for range 2 { // the webhook comes twice
		entry, err := calls.FireWith(ctx, key, tm.CallEventAnswer{}, store.FireOptions{ID: "webhook-7", Actor: "carrier"})
		fmt.Println(entry.Machine.State(), entry.Machine.Version(), err)
	}
	// Output:
	// talking 2 <nil>
	// talking 2 <nil>
}

func ExampleStore_records() {
	ctx, calls := context.Background(), dialled("a")
	defer calls.Close()
	key := store.Key{Namespace: "acme", ID: "a"}
	if _, err := calls.FireWith(ctx, key, tm.CallEventHangUp{}, store.FireOptions{Actor: "ops"}); err != nil {
		log.Print(err)
	}

	page, err := calls.Records(ctx, key, store.RecordQuery{Newest: true, Limit: 20})
	if err != nil {
		log.Print(err)
	}
	for _, r := range page.Records {
		fmt.Println(r.Version, r.EventName, r.Actor, r.Exited(), r.Entered())
	}
	// Output: 2 hang_up ops [ringing] [ended]
}

func ExampleStore_override() {
	ctx, calls := context.Background(), dialled("a")
	defer calls.Close()
	key := store.Key{Namespace: "acme", ID: "a"}

	mended, err := tm.RestoreCall(tm.CallStateTalking, 0, tm.CallData{})
	if err != nil {
		log.Print(err)
	}
	entry, err := calls.Override(ctx, key, mended, store.FireOptions{Actor: "ops", Reason: "the answer was lost in an outage"})
	fmt.Println(entry.Machine.State(), entry.Machine.Version(), err)
	// Output: talking 2 <nil>
}

func ExampleStore_purge() {
	ctx, calls := context.Background(), dialled("a")
	defer calls.Close()
	key := store.Key{Namespace: "acme", ID: "a"}

	fmt.Println(errors.Is(calls.Delete(ctx, key), store.ErrNotFinal))
	fmt.Println(calls.Purge(ctx, key))
	_, err := calls.Get(ctx, key)
	fmt.Println(errors.Is(err, store.ErrNotFound))
	// Output:
	// true
	// <nil>
	// true
}

func ExampleFireOptions_version() {
	ctx, calls := context.Background(), dialled("a")
	defer calls.Close()
	key := store.Key{Namespace: "acme", ID: "a"}

	shown, err := calls.Get(ctx, key)
	if err != nil {
		log.Print(err)
	}
	// Two people act on the same page.
	asShown := store.FireOptions{Version: new(shown.Machine.Version())}
	for _, event := range []tm.CallEvent{tm.CallEventAnswer{}, tm.CallEventHangUp{}} {
		entry, err := calls.FireWith(ctx, key, event, asShown)
		fmt.Println(entry.Machine.State(), errors.Is(err, fsm.ErrStale))
	}
	// Output:
	// talking false
	// talking true
}

func ExampleStore_count() {
	ctx, tickets := context.Background(), store.NewMemory(tm.TicketMachine, store.MemoryOptions{})
	defer tickets.Close()
	for i, customer := range []string{"c1", "c2", "c1"} {
		ticket, err := tm.NewTicket(tm.TicketData{CustomerID: customer})
		if err == nil {
			_, err = tickets.Create(ctx, store.Key{ID: fmt.Sprint(i)}, ticket)
		}
		if err != nil {
			log.Print(err)
		}
	}

	query := store.Query[tm.TicketState]{Where: []fsm.Match{tm.TicketByCustomerID("c1")}, Newest: true}
	page, err := tickets.List(ctx, query)
	fmt.Println(page.Entries[0].Key.ID, err)
	counts, err := tickets.Count(ctx, query)
	fmt.Println(counts[tm.TicketStateOpen], err)
	// Output:
	// 2 <nil>
	// 2 <nil>
}

func ExampleStore_onCreate() {
	doors := store.NewMemory(tm.DoorMachine, store.MemoryOptions{})
	defer doors.Close()

	doors.OnCreate(func(_ context.Context, key store.Key, door tm.Door) {
		fmt.Println(key.ID, "starts", door.State())
	})
	if _, err := doors.Create(context.Background(), store.Key{ID: "front"}, tm.NewDoor()); err != nil {
		log.Print(err)
	}
	// Output: front starts closed
}

func ExampleStore_fireNext() {
	ctx, calls := context.Background(), dialled("a", "b")
	defer calls.Close()

	ringing := store.Query[tm.CallState]{Namespace: "acme", States: []tm.CallState{tm.CallStateRinging}}
	for _, agent := range []string{"kim", "lee", "sam"} {
		entry, err := calls.FireNext(ctx, ringing, tm.CallEventAnswer{}, store.FireOptions{Actor: agent})
		switch {
		case errors.Is(err, store.ErrNotFound):
			fmt.Println(agent, "is free")
		case err != nil:
			log.Print(err)
		default:
			fmt.Println(agent, "answers", entry.Key.ID)
		}
	}
	// Output:
	// kim answers a
	// lee answers b
	// sam is free
}

// A reply is a move, but it does not leave the state, so the visit goes on.
func ExampleVisit() {
	ctx, tickets := context.Background(), store.NewMemory(tm.TicketMachine, store.MemoryOptions{})
	defer tickets.Close()
	key := store.Key{ID: "t1"}
	ticket, err := tm.NewTicket(tm.TicketData{})
	if err == nil {
		_, err = tickets.Create(ctx, key, ticket)
	}
	if err != nil {
		log.Print(err)
	}

	entry, err := tickets.Fire(ctx, key, tm.TicketEventReply{})
	if err != nil {
		log.Print(err)
	}
	visit := entry.Visits[0]
	fmt.Println("at version", entry.Machine.Version(), "and", visit.State, "since version", visit.Version)
	// Output: at version 1 and open since version 0
}

func ExampleQuery_enteredBefore() {
	ctx, calls := context.Background(), dialled("a", "b")
	defer calls.Close()

	for _, now := range []time.Time{time.Now(), time.Now().Add(time.Minute)} {
		// The calls that have been ringing for more than five seconds.
		page, err := calls.List(ctx, store.Query[tm.CallState]{
			Namespace: "acme", States: []tm.CallState{tm.CallStateRinging}, EnteredBefore: now.Add(-5 * time.Second),
		})
		fmt.Println(len(page.Entries), err)
	}
	// Output:
	// 0 <nil>
	// 2 <nil>
}
