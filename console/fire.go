package console

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

// eventForPeople returns today's name for an event, unless that is internal.
func (s *section) eventForPeople(name string) (string, error) {
	event, known := s.def.Event(name)
	if !known || event.Internal {
		return "", refusal("That is not an event for a person to fire.")
	}
	return event.Name, nil
}

// A typedEvent is an event from a form. what is all that was typed for it.
type typedEvent struct {
	fsmimpl.AnyEvent
	what string
}

// readEvent returns an attempt also with an error.
func (s *section) readEvent(v *visit, name string) (e typedEvent, _ *pages.Attempt, err error) {
	typed, attempt, err := v.readInputs(s.inspector.Inputs(name))
	if err == nil {
		e.AnyEvent, err = s.inspector.ParseEvent(name, typed)
	}
	// The attempt has its secrets sealed, so a ticket's hash is no help in guessing them.
	e.what = fmt.Sprintf("%q %q", name, attempt.Typed)
	return e, attempt, err
}

// fire takes the form of an event. Unless that makes the move, it shows the entry with the form as it was sent.
func (s *section) fire(v *visit) error {
	key, err := v.key(Fire)
	if err != nil {
		return err
	}
	name, err := s.eventForPeople(v.r.PostForm.Get("event"))
	if err != nil {
		return err
	}
	entry, err := s.store.Get(v.r.Context(), key)
	if err != nil {
		return err
	}
	e, attempt, err := s.readEvent(v, name)
	var toast string
	if err == nil {
		toast, err = s.submitEvent(v, &entry, e, attempt)
	}
	if toast != "" {
		v.finish(v.linkTo("entry", key), toast)
		return nil
	}
	page, status := s.describe(v, entry), http.StatusOK
	if err != nil {
		p := v.explain(err)
		status, attempt.Refusal = p.status, p.text
	}
	page.Attempted(name, s.inspector.Inputs(name), attempt)
	pages.Write(v.w, status, page)
	return nil
}

// submitEvent returns a toast if the event was fired. It keeps entry up to date with what the store says of it.
func (s *section) submitEvent(v *visit, entry *storeimpl.Entry, e typedEvent, attempt *pages.Attempt) (toast string, err error) {
	seen, err := v.seen()
	if err != nil {
		return "", err
	}
	done, err := v.submit(change{
		what: e.what, seen: seen, current: sightOf(*entry),
		preview: func() (inspect.Effect, error) {
			effect, err := s.inspector.Preview(entry.Machine, entry.Deadlines, e.AnyEvent, v.frame.Now)
			return s.withWork(*entry, effect), err
		},
		commit: func(options store.FireOptions) error {
			after, err := s.store.FireWith(v.r.Context(), entry.Key, e.AnyEvent, options)
			if (err == nil || errors.Is(err, fsm.ErrStale)) && !after.Created.IsZero() {
				*entry = after
			}
			return err
		},
	}, attempt)
	switch {
	case !done:
		return "", err
	case seen == sightOf(*entry):
		return "The event was ignored, and changed nothing.", nil
	}
	return "The event was fired.", nil
}
