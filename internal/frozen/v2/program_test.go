package claim

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

// The shape of the generated API.
var (
	_ func(string) fsm.Match                       = ClaimByHolder
	_ func(*Claim, string) error                   = (*Claim).Approve
	_ func(ClaimSmallView, string) error           = ClaimSmallView.Approve
	_ func(ClaimPausedView) error                  = ClaimPausedView.Release
	_ func(ClaimOpenView) (ClaimPausedView, error) = ClaimOpenView.Pause

	_ = ClaimData{
		Review:   ClaimStateWaiting,
		Resume:   ClaimResumeRecord{State: ClaimStateOpen},
		Again:    ClaimAgainRecord{State: ClaimStateAsked},
		Deferred: ClaimDeferred{ClaimEventPay{}},
	}
	_ = []sql.Scanner{new(ClaimResumeRecord), new(ClaimDeferred)}
	_ = []driver.Valuer{ClaimResumeRecord{}, ClaimDeferred{}}
)

var newYear = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func Example_moves() {
	c, _ := NewClaim(ClaimData{Holder: "h1", Cents: 500, Due: newYear.Add(48 * time.Hour)})
	fmt.Println(c.State(), c.Version(), ClaimMachine.Active(c), ClaimMachine.Matches(c)[0] == ClaimByHolder("h1"))
	for _, action := range ClaimMachine.Available(c) {
		fmt.Print(action.Event, "=", action.Internal, ";")
	}
	fmt.Println(c.Approve("a1") != nil)
	deadlines, _ := json.Marshal(ClaimMachine.Deadlines(c, newYear))
	fmt.Println(string(deadlines))

	fmt.Println(c.Remind(), c.Read(), c.Pay(), c.Pause(), c.Chase(), c.Release(), c.Pause(), c.State())
	saved, _ := json.Marshal(c)
	fmt.Println(string(saved))

	fmt.Println(c.Release())
	move, _ := ClaimMachine.Apply(c, ClaimEventApprove{Assessor: "a1"})
	for _, step := range move.Steps {
		fmt.Println(step.Event.EventName(), step.Row, step.Automatic, step.Exited, step.Entered)
	}
	// Output:
	// open 0 [waiting unpaid] true
	// remind=true;lapse=true;read=false;approve=false;pay=false;pause=false;true
	// [{"state":"waiting","at":"2000-01-01T01:00:00Z","name":"remind"},{"state":"waiting","at":"2000-01-03T00:00:00Z","name":"lapse"}]
	// <nil> <nil> <nil> <nil> <nil> <nil> <nil> chased
	// {"state":"chased","version":7,"data":{"holder":"h1","due":"2000-01-03T00:00:00Z","cents":500,"note":"reminded","resume":{"state":"open","data":{"review":"small","payout":"unpaid"}},"again":{"state":"chased","data":{}},"deferred":[{"event":"pay","args":{}}]}}
	// <nil>
	// approve 6 false [small] [approved]
	// pay 7 false [unpaid] [paid]
	// pay 12 true [paid payout approved review open] [closed]
}

func Example_stored() {
	for _, stored := range []string{
		`{"state":"open","version":1,"data":{"holder":"h1","euros":2000,"review":"reading"}}`,
		`{"state":"asked","version":3,"data":{"holder":"h2","cents":5,"resume":{"state":"open","data":{"review":"reading","payout":"unpaid"}},"deferred":[{"event":"pay","args":{}}]}}`,
	} {
		var c Claim
		err := json.Unmarshal([]byte(stored), &c)
		again, _ := json.Marshal(c)
		fmt.Println(err, string(again))
	}
	fmt.Println(ClaimMachine.LoadEvent("approve", []byte(`{"desk":4}`)))
	// Output:
	// <nil> {"state":"open","version":1,"data":{"holder":"h1","due":"0001-01-01T00:00:00Z","cents":200000,"review":"large","payout":"unpaid"}}
	// <nil> {"state":"asked","version":3,"data":{"holder":"h2","due":"0001-01-01T00:00:00Z","cents":5,"resume":{"state":"open","data":{"review":"small","payout":"unpaid"}},"deferred":[{"event":"pay","args":{}}]}}
	// {unknown} <nil>
}
