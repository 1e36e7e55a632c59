package supervisor_test

import (
	"testing"

	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/supervisortest"
)

func TestOnMemory(t *testing.T) { supervisortest.Run(t, nil) }

func TestOnAnEditedSpec(t *testing.T) { supervisortest.RunEdited(t, nil) }

func TestTenThousandTasksEachEndOnceAndLeaveNoGoroutine(t *testing.T) {
	long.Only(t)
	supervisortest.Stress(t, nil, 10_000)
}
