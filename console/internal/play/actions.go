package play

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/console/internal/pages"
)

// An action changes a copy of the simulator's script.
type action func(s *Simulator, script *inspect.Script, form url.Values)

// actions has one for each address that a form is sent to.
var actions = map[string]action{
	"fire": func(s *Simulator, script *inspect.Script, form url.Values) {
		script.Steps = append(script.Steps[:s.outcome.Applied], inspect.Step{Event: form.Get("event"), Args: pages.TypedIn(form)})
	},
	"timeout": func(s *Simulator, script *inspect.Script, form url.Values) {
		script.Steps = append(script.Steps[:s.outcome.Applied], inspect.Step{Event: form.Get("event"), State: form.Get("state"), Timeout: true})
	},
	"back": func(_ *Simulator, script *inspect.Script, _ url.Values) {
		script.Steps = script.Steps[:max(len(script.Steps)-1, 0)]
	},
	"skip": func(s *Simulator, script *inspect.Script, _ url.Values) {
		script.Steps = slices.Delete(script.Steps, s.outcome.Applied, min(s.outcome.Applied+1, len(script.Steps)))
	},
	"again": func(_ *Simulator, script *inspect.Script, _ url.Values) {
		script.Start, script.Steps, script.Title = startTime(), nil, ""
	},
	"start": func(_ *Simulator, script *inspect.Script, form url.Values) {
		script.Data, script.JSON = pages.TypedIn(form), nil
	},
	"open": func(s *Simulator, script *inspect.Script, form url.Values) {
		for i, result := range s.proof.counterexamples(s.working.spec.Text) {
			if form.Get("number") == strconv.Itoa(i) {
				*script = scriptOf(result)
			}
		}
	},
}

var (
	errMovedOn = errors.New("the simulation has moved on since that page was shown")
	errStale   = errors.New("the spec does not compile at the moment")
)

// take plays the script as an action leaves it. It keeps that unless the action is refused.
func (s *Simulator) take(r *http.Request, act action) error {
	name := pages.Name(r)
	form := name + "?" + r.PostForm.Encode()
	switch {
	case form == s.lastForm:
		return nil // it was sent twice
	case r.PostForm.Get("seen") != strconv.Itoa(s.edits):
		return errMovedOn
	case s.stale():
		return errStale
	}
	script := s.script
	script.Steps = slices.Clone(script.Steps)
	act(s, &script, r.PostForm)
	outcome, err := s.working.play(s.ctx, script)
	if err != nil {
		return err
	}
	// A new step has to apply. Any other change may stop the replay early, as a new spec may.
	addsStep := name == "fire" || name == "timeout"
	if addsStep && outcome.Applied < len(script.Steps) || name == "start" && outcome.Start == nil {
		return errors.New(s.working.spec.refusal(outcome))
	}
	s.script, s.outcome, s.lastForm = script, outcome, form
	s.edits++
	return nil
}
