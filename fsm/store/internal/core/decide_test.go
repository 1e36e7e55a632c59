package core_test

import (
	"testing"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

// Another operation in the same batch would write what a refused one had left in the edit.
func TestARefusalUndoesWhatWasPrepared(t *testing.T) {
	doors := store.NewMemory(tm.DoorMachine, store.MemoryOptions{})
	defer doors.Close()
	if _, err := doors.Create(t.Context(), store.Key{ID: "front"}, tm.NewDoor()); err != nil {
		t.Fatal(err)
	}
	for by, firing := range map[string]*core.Firing{
		"the spec": {Event: tm.DoorEventUnlock{}},
		"a check":  {Event: tm.DoorEventOpen{}, Check: func(*fsmimpl.Move) error { return store.ErrFull }},
	} {
		firing.Target.Key.ID = "front"
		firing.Prepare = func(edit *backend.Edit) error {
			edit.Parent = &backend.Parent{Told: true}
			return nil
		}
		entry, err := core.Of(doors).Fire(t.Context(), nil, firing)
		if err == nil || entry.Parent != nil {
			t.Errorf("refused by %s with %v, the entry has the parent %v", by, err, entry.Parent)
		}
	}
}
