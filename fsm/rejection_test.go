package fsm_test

import (
	"errors"
	"testing"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

func TestRejections(t *testing.T) {
	shut := newProbe(func(string) bool { return false })
	full := must(tm.NewProbe(tm.ProbeData{Count: 1000000}))
	ended := newCall(0, tm.CallEventHangUp{})
	locked := must(tm.RestoreDoor(tm.DoorStateLocked, 0))
	var zero tm.Door
	tests := []struct {
		err, kind                              error
		machine, state, event, reason, message string
	}{
		{locked.Open(), fsm.ErrIllegal, "door", "locked", "open", "",
			"door: cannot open in state locked (allowed: unlock)"},
		{ended.Dial(), fsm.ErrIllegal, "call", "ended", "dial", "",
			"call: cannot dial in state ended (allowed: none)"},
		{shut.Reset(), fsm.ErrIllegal, "probe", "idle", "reset", "",
			"probe: cannot reset in state idle (allowed: add, choose, pick, arm, doze)"},
		{shut.Choose(), fsm.ErrGuard, "probe", "idle", "choose", "neither way is open",
			"probe: cannot choose in state idle: neither way is open"},
		{shut.Pick(0), fsm.ErrGuard, "probe", "idle", "pick", "event.n > 0",
			"probe: cannot pick in state idle: event.n > 0"},
		{shut.Pick(1), fsm.ErrGuard, "probe", "idle", "pick", `data.spy.holds("pick")`,
			`probe: cannot pick in state idle: data.spy.holds("pick")`},
		{full.Add(), fsm.ErrInvariant, "probe", "idle", "add", "few",
			"probe: cannot add in state idle: it would break the invariant few"},
		{zero.Open(), fsm.ErrInvalid, "door", "", "open", "",
			"door: cannot open: the machine is a zero value, not one made by its constructor"},
	}
	for _, test := range tests {
		r, ok := errors.AsType[*fsm.Rejection](test.err)
		if !ok {
			t.Errorf("got %v, want a Rejection: %s", test.err, test.message)
			continue
		}
		wantSlice(t, "rejection", []string{r.Machine(), r.State(), r.Event(), r.Reason(), r.Error()},
			test.machine, test.state, test.event, test.reason, test.message)
		for _, kind := range []error{fsm.ErrIllegal, fsm.ErrGuard, fsm.ErrInvariant, fsm.ErrInvalid} {
			want(t, test.message+" is "+kind.Error(), errors.Is(r, kind), errors.Is(test.kind, kind))
		}
	}
}

func TestARejectionCannotBeChanged(t *testing.T) {
	door := tm.NewDoor()
	r, _ := errors.AsType[*fsm.Rejection](door.Close())
	r.Allowed()[0] = "changed"
	wantSlice(t, "Allowed", r.Allowed(), "open", "lock", "knock")
}
