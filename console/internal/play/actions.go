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

// An action changes a script, of whose steps the first few apply.
type action func(script *inspect.Script, applied int, form url.Values)

// actions has one for each address that a form is sent to.
var actions = map[string]action{
	"fire": func(script *inspect.Script, applied int, form url.Values) {
		script.Steps = append(script.Steps[:applied], inspect.Step{Event: form.Get("event"), Args: pages.TypedIn(form)})
	},
	"timeout": func(script *inspect.Script, applied int, form url.Values) {
		script.Steps = append(script.Steps[:applied], inspect.Step{Event: form.Get("event"), State: form.Get("state"), Timeout: true})
	},
	"back": func(script *inspect.Script, applied int, _ url.Values) {
		script.Steps = script.Steps[:max(applied-1, 0)]
	},
	"again": func(script *inspect.Script, _ int, _ url.Values) {
		script.Start, script.Steps = startTime(), nil
	},
	"start": func(script *inspect.Script, _ int, form url.Values) {
		script.Data = pages.TypedIn(form)
	},
}

var (
	errMovedOn = errors.New("the simulation has moved on since that page was shown")
	errStale   = errors.New("the spec does not compile at the moment")
)

// take plays the script as an action leaves it. It keeps that unless the action is refused.
func (s *Simulator) take(r *http.Request, act action) error {
	if r.PostForm.Get("seen") != strconv.Itoa(s.edits) {
		return errMovedOn
	}
	if s.stale() {
		return errStale
	}
	script := s.script
	script.Steps = slices.Clone(script.Steps)
	act(&script, s.outcome.Applied, r.PostForm)
	outcome, err := s.working.program.play(s.ctx, script)
	if err != nil {
		return err
	}
	// New data may stop the replay early, as a new spec may. A new step has to apply.
	if outcome.Initial == "" || outcome.Applied < len(script.Steps) && pages.Name(r) != "start" {
		return errors.New(outcome.Refusal)
	}
	s.script, s.outcome = script, outcome
	s.edits++
	return nil
}
