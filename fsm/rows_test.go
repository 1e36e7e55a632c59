package fsm_test

import (
	"fmt"
	"testing"

	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

func TestRowsExpandParentsAndAny(t *testing.T) {
	var got []string
	for _, row := range tm.CallMachine.Rows() {
		switch row.From {
		case tm.CallStateConnected, tm.CallStateLive, tm.CallStateEnded:
			t.Errorf("a row from a parent or final state: %+v", row)
		case tm.CallStateOnHold:
			got = append(got, fmt.Sprint(row.Number, " ", row.Event, " ", row.To, " ", row.Ignore))
		}
	}
	wantSlice(t, "rows of on_hold", got,
		"7 resume talking false", "8 packet CallState(0) true", "10 drop idle false", "11 hang_up ended false", "11 cut_off ended false")
}

func TestRowsKeepTheOrderAndTheTextOfGuards(t *testing.T) {
	var got []string
	for _, row := range tm.ProbeMachine.Rows() {
		if len(row.Guards) > 0 {
			got = append(got, fmt.Sprint(row.To, row.Guards))
		}
	}
	wantSlice(t, "guarded rows", got,
		`left [data.spy.holds("left")]`, `right [data.spy.holds("right")]`, `left [event.n > 0 data.spy.holds("pick")]`)
}
