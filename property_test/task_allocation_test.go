package property_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/generated"
)

// Variables, since a constant goes into an interface without allocating anyway.
var (
	halfDone, overDone = 500, fullProgress + 1
	status             = "working"
	result             = json.RawMessage(`{}`)
	unasked            = []generated.Answer{{Key: status, Value: result}}
	failure            = generated.Fault{Kind: generated.FaultKindFailed}
)

// The calls are spelled out, because escape analysis is part of what is tested.
// Accepted asks and answers are left out: their expressions build new slices.
var allocationCases = []struct {
	name string
	want error
	move func(inReply generated.Task) error
}{
	{"method, to a state", nil, func(t generated.Task) error { return t.Complete(result) }},
	{"method, only set", nil, func(t generated.Task) error { return t.Report(halfDone, status) }},
	{"method, ignored", nil, func(t generated.Task) error { return t.Answer(unasked) }},
	{"method, illegal", fsm.ErrIllegal, func(t generated.Task) error { return t.Send() }},
	{"method, guard", fsm.ErrGuard, func(t generated.Task) error { return t.Cancel() }},

	{"Fire, to a state", nil, func(t generated.Task) error { return t.Fire(generated.TaskEventFail{Fault: failure}) }},
	{"Fire, a pointer", nil, func(t generated.Task) error { return t.Fire(&generated.TaskEventComplete{Result: result}) }},
	{"Fire, only set", nil, func(t generated.Task) error { return t.Fire(generated.TaskEventReport{Progress: halfDone}) }},
	{"Fire, ignored", nil, func(t generated.Task) error { return t.Fire(generated.TaskEventAnswer{Answers: unasked}) }},
	{"Fire, illegal", fsm.ErrIllegal, func(t generated.Task) error { return t.Fire(generated.TaskEventSend{}) }},
	{"Fire, guard", fsm.ErrGuard, func(t generated.Task) error { return t.Fire(generated.TaskEventReport{Progress: overDone}) }},

	{"view, to a state", nil, func(t generated.Task) error {
		view, _ := t.AsInReply()
		_, err := view.Complete(result)
		return err
	}},
	{"view, guard", fsm.ErrGuard, func(t generated.Task) error {
		view, _ := t.AsInReply()
		_, err := view.Report(overDone, status)
		return err
	}},
	{"view, stale", fsm.ErrStale, func(t generated.Task) error {
		view, _ := t.AsInReply()
		_, _ = view.Report(halfDone, status)
		_, err := view.Complete(result)
		return err
	}},
}

func TestTaskMovesDoNotAllocate(t *testing.T) {
	task, err := generated.RestoreTask(generated.TaskStateInReply, 2, generated.TaskData{})
	must(t, err)
	for _, c := range allocationCases {
		allocations := testing.AllocsPerRun(100, func() { err = c.move(task) })
		if allocations != 0 || !errors.Is(err, c.want) {
			t.Errorf("%s: got %v allocations and %v; want none and %v", c.name, allocations, err, c.want)
		}
	}
}
