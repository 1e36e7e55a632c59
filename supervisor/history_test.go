package supervisor_test

import (
	"context"
	"encoding/json"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

func TestRenewalsLeaveABoundedHistory(t *testing.T) {
	const renewals = 2500
	for _, c := range []struct{ maxHistory, least, most int }{
		{0, 1000, 2000},
		{10, 10, 20},
		{store.Unlimited, renewals, renewals + 10},
	} {
		synctest.Test(t, func(t *testing.T) {
			tasks := store.NewMemory(generated.TaskMachine, store.MemoryOptions{History: true, Policy: store.Policy{MaxHistory: c.maxHistory}})
			defer tasks.Close()
			sup := supervisor.New(supervisor.Options{Store: tasks, Lease: 3 * time.Second})
			defer sup.Close()
			task, err := sup.Go(t.Context(), job, func(context.Context, *supervisor.Run) (json.RawMessage, error) {
				time.Sleep(renewals * time.Second)
				return nil, nil
			})
			if err == nil {
				task, err = sup.Wait(t.Context(), task.ID)
			}
			if err != nil {
				t.Fatal(err)
			}
			history, err := tasks.History(t.Context(), task.Key())
			if kept := len(history.Records); err != nil || kept < c.least || kept > c.most {
				t.Errorf("under a MaxHistory of %d, %d records are kept: %v", c.maxHistory, kept, err)
			}
		})
	}
}
