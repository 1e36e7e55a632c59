package property_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/generated"
)

// lifecycle is the life of a task as the supervisor needs it, in plain Go. It
// borrows the generated types to hold values, and none of the generated logic.
type lifecycle struct {
	stage   stage
	version uint64
	generated.TaskData
}

type stage string

const (
	runnable   stage = "runnable"
	inSend     stage = "in_send"
	inReply    stage = "in_reply"
	cancelling stage = "cancelling"
	completed  stage = "completed"
	faulted    stage = "faulted"
)

const (
	fullProgress = 1000
	longestText  = 4096
)

func (l *lifecycle) finished() bool { return l.stage == completed || l.stage == faulted }

// take returns nil, or the kind of refusal.
func (l *lifecycle) take(event generated.TaskEvent) error {
	if l.passesOver(event) {
		return nil
	}
	if l.finished() || !l.expects(event) {
		return fsm.ErrIllegal
	}
	if l.objectsTo(event) {
		return fsm.ErrGuard
	}
	l.record(event)
	l.version++
	if l.stage != runnable {
		l.Intent = generated.Intent{}
	}
	if l.stage != inReply {
		l.Questions, l.InputState, l.Answers, l.UsedKeys = nil, "", nil, nil
	}
	return nil
}

// passesOver reports whether the event succeeds and changes nothing: a cancel
// that comes too late, or an answer to no open question.
func (l *lifecycle) passesOver(event generated.TaskEvent) bool {
	switch e := event.(type) {
	case generated.TaskEventCancel:
		return l.finished() || l.stage == cancelling
	case generated.TaskEventAnswer:
		return len(l.counting(e.Answers)) == 0
	}
	return false
}

// counting returns the first answer to each open question.
func (l *lifecycle) counting(answers []generated.Answer) (counted []generated.Answer) {
	open := maps.Clone(l.Questions)
	for _, answer := range l.Answers {
		delete(open, answer.Key)
	}
	for _, answer := range answers {
		if _, isOpen := open[answer.Key]; isOpen {
			counted = append(counted, answer)
			delete(open, answer.Key)
		}
	}
	return counted
}

// expects reports whether the event can happen to a live task at this stage.
func (l *lifecycle) expects(event generated.TaskEvent) bool {
	switch event.(type) {
	case generated.TaskEventFail, generated.TaskEventCancel, generated.TaskEventReport, generated.TaskEventExpire:
		return true
	case generated.TaskEventSend:
		return l.stage == runnable
	case generated.TaskEventAwaitReply:
		return l.stage == inSend
	case generated.TaskEventComplete, generated.TaskEventAsk, generated.TaskEventAnswer:
		return l.stage == inReply
	case generated.TaskEventAcknowledge:
		return l.stage == cancelling
	case generated.TaskEventHeartbeat:
		return l.stage != runnable
	case generated.TaskEventLaunch: // the handler runs, even if it has been cancelled
		return l.stage == inReply || l.stage == cancelling
	case generated.TaskEventLose: // a cancelled task ends by its grace period instead
		return l.stage == inSend || l.stage == inReply
	}
	panic(fmt.Sprintf("the model does not say when %s can happen", event.EventName()))
}

func (l *lifecycle) objectsTo(event generated.TaskEvent) bool {
	switch e := event.(type) {
	case generated.TaskEventCancel:
		return !l.Cancellable
	case generated.TaskEventFail:
		return e.Fault.Kind == generated.FaultKindCancelled
	case generated.TaskEventReport:
		return e.Progress < 0 || e.Progress > fullProgress || len(e.Message) > longestText
	case generated.TaskEventHeartbeat:
		return len(e.Message) > longestText
	case generated.TaskEventLaunch:
		return l.LaunchToken != ""
	case generated.TaskEventAsk:
		for key := range e.Questions {
			if slices.Contains(l.UsedKeys, key) {
				return true
			}
		}
	}
	return false
}

func (l *lifecycle) record(event generated.TaskEvent) {
	switch e := event.(type) {
	case generated.TaskEventSend:
		l.stage = inSend
	case generated.TaskEventAwaitReply:
		l.stage = inReply
	case generated.TaskEventCancel:
		l.stage = cancelling
	case generated.TaskEventComplete:
		l.stage, l.Result, l.Progress, l.ProgressKnown = completed, e.Result, fullProgress, true
	case generated.TaskEventFail:
		l.stage, l.Fault = faulted, e.Fault
	case generated.TaskEventAcknowledge:
		l.stage, l.Fault = faulted, generated.Fault{Kind: generated.FaultKindCancelled}
	case generated.TaskEventExpire:
		l.stage, l.Fault = faulted, generated.Fault{Kind: generated.FaultKindExpired}
	case generated.TaskEventLose:
		l.stage, l.Fault = faulted, generated.Fault{Kind: generated.FaultKindLost}
	case generated.TaskEventReport:
		l.Progress, l.ProgressKnown, l.Message = e.Progress, true, e.Message
	case generated.TaskEventHeartbeat:
		l.Message = e.Message
	case generated.TaskEventLaunch:
		l.LaunchToken = e.Token
	case generated.TaskEventAsk:
		l.ask(e.Questions, e.InputState)
	case generated.TaskEventAnswer:
		l.Answers = append(l.Answers, l.counting(e.Answers)...)
	}
}

func (l *lifecycle) ask(questions map[string]json.RawMessage, state string) {
	l.Questions, l.InputState, l.Answers = questions, state, nil
	l.UsedKeys = append(l.UsedKeys, slices.Sorted(maps.Keys(questions))...)
}
