package operation

import (
	"errors"
	"testing"

	"github.com/fsmkit/fsmkit/examples/internal/pairs"
	"github.com/fsmkit/fsmkit/fsm"
)

func TestEveryPairMatchesTheTable(t *testing.T) {
	op, err := NewOperation(OperationData{})
	if err != nil {
		t.Fatal(err)
	}
	pairs.Test(t, "testdata/table.tsv", OperationMachine, op, []OperationEvent{
		OperationEventReport{Percent: 50}, OperationEventFinish{Result: "done"}, OperationEventFail{Reason: "no disk"},
	})
}

func TestProgressOnlyRises(t *testing.T) {
	for percent, want := range map[int]error{39: fsm.ErrGuard, 40: nil, 100: nil, 101: fsm.ErrGuard} {
		op, err := RestoreOperation(OperationStateRunning, 2, OperationData{Percent: 40})
		if err != nil {
			t.Fatal(err)
		}
		if err := op.Report(percent); !errors.Is(err, want) {
			t.Errorf("from 40 to %d: got %v, want %v", percent, err, want)
		}
	}
}
