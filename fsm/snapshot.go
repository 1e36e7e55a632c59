package fsm

import (
	"fmt"
	"reflect"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/internal/codec"
)

// A Snapshot is a machine and its running clocks: all that is needed to bring
// an [Instance] back. Its JSON form will always be readable:
//
//	{"machine":{"state":"running","version":1,"data":{}},
//	 "deadlines":[{"state":"running","at":"2030-01-01T00:00:10Z","name":"expire"}]}
//
// The deadline of the machine's own timeout has no "state".
type Snapshot[M Machine[S], S State] struct {
	Machine M `json:"machine"`
	// Deadlines is in firing order.
	Deadlines []Deadline[S] `json:"deadlines"`
	// Fired has the dates that have fired, and that a history state must not bring back.
	Fired []Deadline[S] `json:"fired,omitzero"`
}

var snapshotObject = codec.Keys([]codec.Field{{Name: "machine"}, {Name: "deadlines"}, {Name: "fired", Optional: true}})

// UnmarshalJSON refuses an unknown or missing key, so that no clock is lost to
// a slip, and then leaves s as it was.
func (s *Snapshot[M, S]) UnmarshalJSON(src []byte) error {
	if codec.IsNull(src) {
		return nil
	}
	var decoded Snapshot[M, S]
	if err := snapshotObject.Decode(src, reflect.ValueOf(&decoded).Elem()); err != nil {
		return fmt.Errorf("decoding a snapshot: %w", err)
	}
	*s = decoded
	return nil
}

// Snapshot returns the machine and its deadlines, in UTC, as of the last
// committed move. Like Current it does not wait, and it works after Close,
// which is the time to take one that no timeout can overtake.
func (in *Instance[M, S, E]) Snapshot() Snapshot[M, S] {
	in.mu.Lock()
	defer in.mu.Unlock()
	var fired []fsmimpl.Clock
	for _, clock := range in.clocks.current.Spent {
		if clock.OutlastsVisit() {
			fired = append(fired, clock)
		}
	}
	snapshot := Snapshot[M, S]{Machine: in.machine, Deadlines: []Deadline[S]{}, Fired: deadlinesOf[S](fired)}
	snapshot.Deadlines = append(snapshot.Deadlines, deadlinesOf[S](in.clocks.current.Running)...)
	for _, deadlines := range [][]Deadline[S]{snapshot.Deadlines, snapshot.Fired} {
		for i := range deadlines {
			deadlines[i].At = deadlines[i].At.UTC()
		}
	}
	return snapshot
}

// RestoreInstance is like [NewInstance], but the clocks are the snapshot's. A
// deadline that has passed fires at once, and once; pass [Paused] to add hooks
// first. A deadline whose timeout the spec no longer has is dropped. Of two
// whose timeouts the spec has merged, the earlier is kept.
//
// It is an error, matching [ErrInvalid], if the snapshot has a zero machine.
func RestoreInstance[M Machine[S], S State, E Event](def *Definition[M, S, E], snapshot Snapshot[M, S], options ...InstanceOption) (*Instance[M, S, E], error) {
	if snapshot.Machine.State() == 0 {
		return nil, def.plain.Invalid("the snapshot has no machine")
	}
	in := newInstance(def, snapshot.Machine, options)
	m := fsmimpl.Box(&in.machine)
	restoreClocks(def.plain, &in.clocks.current, m, snapshot.Deadlines, false)
	restoreClocks(def.plain, &in.clocks.current, m, snapshot.Fired, true)
	in.begin()
	return in, nil
}
