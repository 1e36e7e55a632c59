package main

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

func TestEachStepOfABuildRetriesWithinItsOwnLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		build, err := NewBuild(BuildData{})
		if err != nil {
			t.Fatal(err)
		}
		inst := fsm.NewInstance(BuildMachine, build)
		defer inst.Close()
		for _, step := range []struct {
			wait  time.Duration
			event BuildEvent
			want  BuildState
		}{
			{0, BuildEventStart{}, BuildStateCloneRunning},
			{0, BuildEventCloneFail{Attempt: 1, Problem: "no route"}, BuildStateCloneBackingOff},
			{time.Second, BuildEventCloneSucceed{Attempt: 2}, BuildStateUploadQueued},
			{0, BuildEventStart{}, BuildStateUploadRunning},
			{0, BuildEventUploadFail{Attempt: 1, Problem: "busy"}, BuildStateUploadBackingOff},
			{time.Minute, BuildEventUploadFail{Attempt: 2, Problem: "full"}, BuildStateStopped},
		} {
			time.Sleep(step.wait)
			if err := inst.Fire(t.Context(), step.event); err != nil || inst.Current().State() != step.want {
				t.Fatalf("%s led to %s (%v), want %s", step.event.EventName(), inst.Current().State(), err, step.want)
			}
		}
		if problem := inst.Current().Data().Problem; problem != "full" {
			t.Errorf("the problem is %q", problem)
		}
	})
}
