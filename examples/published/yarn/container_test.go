package yarn

import (
	"testing"

	"github.com/fsmkit/fsmkit/examples/internal/pairs"
)

func TestEveryPairMatchesThePublishedTable(t *testing.T) {
	pairs.Test(t, "testdata/table.tsv", ContainerMachine, NewContainer(), []ContainerEvent{
		ContainerEventRecover{Complete: false}, ContainerEventRecover{Complete: true},
	})
}

// The table has both outcomes, but does not say which is which.
func TestRecoverFollowsTheNodesReport(t *testing.T) {
	for complete, want := range map[bool]ContainerState{false: ContainerStateRunning, true: ContainerStateCompleted} {
		c := NewContainer()
		if err := c.Recover(complete); err != nil || c.State() != want {
			t.Errorf("Recover(%t): %s, error %v; want %s", complete, c.State(), err, want)
		}
	}
}
