package property_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/fsmkit/fsmkit/generated"
)

// Random values rarely fall on a limit, so these generators name the limits.
var (
	progresses = rapid.OneOf(rapid.SampledFrom([]int{-1, 0, fullProgress, fullProgress + 1}), rapid.IntRange(0, fullProgress), rapid.Int())
	messages   = rapid.OneOf(rapid.StringN(0, 8, -1), rapid.SampledFrom([]string{
		strings.Repeat("é", longestText/2), strings.Repeat("é", longestText/2) + "!",
	}))
	documents = rapid.Map(rapid.SampledFrom([]string{`{}`, `0`, `"done"`, `{"a":[1,null]}`}), func(s string) json.RawMessage {
		return json.RawMessage(s)
	})
	keys       = rapid.SampledFrom([]string{"a", "b", "c", "d", ""})
	durations  = rapid.SampledFrom([]time.Duration{0, time.Second, time.Hour})
	faultKinds = rapid.SampledFrom([]generated.FaultKind{
		generated.FaultKindFailed, generated.FaultKindCancelled, generated.FaultKindDenied,
		generated.FaultKindPanicked, generated.FaultKindExpired, generated.FaultKindLost,
	})
)

var answers = rapid.Custom(func(t *rapid.T) generated.Answer {
	return generated.Answer{Key: keys.Draw(t, "key"), Value: documents.Draw(t, "value")}
})

type eventDraw func(*rapid.T) generated.TaskEvent

func always(e generated.TaskEvent) eventDraw { return func(*rapid.T) generated.TaskEvent { return e } }

// taskEvents has every event that the model knows.
var taskEvents = map[string]eventDraw{
	"send":        always(generated.TaskEventSend{}),
	"await_reply": always(generated.TaskEventAwaitReply{}),
	"cancel":      always(generated.TaskEventCancel{}),
	"acknowledge": always(generated.TaskEventAcknowledge{}),
	"expire":      always(generated.TaskEventExpire{}),
	"lose":        always(generated.TaskEventLose{}),
	"report": func(t *rapid.T) generated.TaskEvent {
		return generated.TaskEventReport{Progress: progresses.Draw(t, "progress"), Message: messages.Draw(t, "message")}
	},
	"heartbeat": func(t *rapid.T) generated.TaskEvent {
		return generated.TaskEventHeartbeat{Message: messages.Draw(t, "message")}
	},
	"complete": func(t *rapid.T) generated.TaskEvent {
		return generated.TaskEventComplete{Result: documents.Draw(t, "result")}
	},
	"fail": func(t *rapid.T) generated.TaskEvent {
		return generated.TaskEventFail{Fault: generated.Fault{
			Kind: faultKinds.Draw(t, "kind"), Message: messages.Draw(t, "message"), Detail: keys.Draw(t, "detail"),
		}}
	},
	"launch": func(t *rapid.T) generated.TaskEvent {
		return generated.TaskEventLaunch{Token: rapid.StringN(1, 4, -1).Draw(t, "token")}
	},
	"ask": func(t *rapid.T) generated.TaskEvent {
		return generated.TaskEventAsk{Questions: rapid.MapOfN(keys, documents, 0, 3).Draw(t, "questions"), InputState: keys.Draw(t, "state")}
	},
	"answer": func(t *rapid.T) generated.TaskEvent {
		return generated.TaskEventAnswer{Answers: rapid.SliceOfN(answers, 0, 4).Draw(t, "answers")}
	},
}

func drawTaskData(t *rapid.T) generated.TaskData {
	return generated.TaskData{
		Action:       rapid.StringN(1, 8, -1).Draw(t, "action"),
		Cancellable:  rapid.Bool().Draw(t, "cancellable"),
		TTL:          durations.Draw(t, "ttl"),
		Lease:        durations.Draw(t, "lease"),
		Grace:        durations.Draw(t, "grace"),
		PollInterval: durations.Draw(t, "poll interval"),
		Intent:       generated.Intent{Objective: keys.Draw(t, "objective"), Payload: documents.Draw(t, "payload")},
	}
}

// drawHistory returns events, legal or not. Most tasks would end at once by
// chance alone, so it first leads them part of the way along the usual path.
func drawHistory(t *rapid.T) (events []generated.TaskEvent) {
	names := []string{"send", "await_reply"}[:min(rapid.IntRange(0, 4).Draw(t, "steps along"), 2)]
	names = append(names, rapid.SliceOfN(rapid.SampledFrom([]string{"ask", "answer", "answer", "launch", "report"}), 0, 8).Draw(t, "work")...)
	if rapid.Bool().Draw(t, "cancelled") {
		names = append(names, "cancel")
	}
	names = append(names, rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(taskEvents))), 1, 20).Draw(t, "events")...)
	for _, name := range names {
		events = append(events, taskEvents[name](t))
	}
	return events
}
