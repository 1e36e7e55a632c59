package instance

import (
	"context"
	"errors"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/fsmkit/fsmkit/fsm"
)

// A lockState is the model of both specs. It shares no code with them.
type lockState struct {
	owner   int // 0 when free
	version uint64
}

// A request is a call of Current, if event is empty, or else an event.
type request struct {
	event string
	owner int
	// checked sends it through FireIf, whose function fails if veto is set.
	checked, veto bool
}

// A reply has the machine if the call showed one: Current, or FireIf's Before.
type reply struct {
	err  error
	seen *lockState
}

var errVeto = errors.New("vetoed")

func (s lockState) after(r request) (lockState, error) {
	switch {
	case r.event == "" || r.event == "release" && s.owner == 0:
		return s, nil
	case (r.event == "acquire") != (s.owner == 0):
		return s, fsm.ErrIllegal
	case r.event != "acquire" && r.owner != s.owner:
		return s, fsm.ErrGuard
	case r.event == "release":
		return lockState{0, s.version + 1}, nil
	default:
		return lockState{r.owner, s.version + 1}, nil
	}
}

// step returns the state after a call, if the reply is possible in s.
func (s lockState) step(r request, got reply) (next lockState, ok bool) {
	if errors.Is(got.err, context.DeadlineExceeded) {
		return s, got.seen == nil
	}
	next, err := s.after(r)
	shown := err == nil && (r.event == "" || r.checked)
	if shown != (got.seen != nil) || shown && *got.seen != s {
		return s, false
	}
	if shown && r.veto {
		next, err = s, errVeto
	}
	return next, errors.Is(got.err, err)
}

// model returns the sequential behaviour. If expires, a held lock may be lost
// before any call.
func model(expires bool) porcupine.Model {
	m := porcupine.NondeterministicModel{
		Init: func() []any { return []any{lockState{}} },
		Step: func(state, input, output any) (states []any) {
			starts := []lockState{state.(lockState)}
			if expires && starts[0].owner != 0 {
				starts = append(starts, lockState{0, starts[0].version + 1})
			}
			for _, s := range starts {
				if next, ok := s.step(input.(request), output.(reply)); ok {
					states = append(states, next)
				}
			}
			return states
		},
	}
	return m.ToModel()
}

func TestTheModelRejectsWhatAnInstanceMustNotDo(t *testing.T) {
	acquired := porcupine.Operation{Input: request{event: "acquire", owner: 1}, Output: reply{}, Call: 1, Return: 2}
	for name, second := range map[string]porcupine.Operation{
		"a second owner":  {Input: request{event: "acquire", owner: 2}, Output: reply{}},
		"a stale read":    {Input: request{}, Output: reply{seen: &lockState{}}},
		"a wrong verdict": {Input: request{event: "renew", owner: 1}, Output: reply{err: fsm.ErrGuard}},
	} {
		second.Call, second.Return = 3, 4
		if porcupine.CheckOperations(model(false), []porcupine.Operation{acquired, second}) {
			t.Errorf("the model allows %s", name)
		}
	}
}
