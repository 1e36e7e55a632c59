package console

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

// fire takes the form of an event. Unless that makes the move, it shows the entry with the form as it was sent.
func (s *section) fire(v *visit) error {
	key, err := v.key(Fire)
	if err != nil {
		return err
	}
	event, known := s.def.Event(v.r.PostForm.Get("event"))
	if !known || event.Internal {
		return refusal("That is not an event for a person to fire.")
	}
	entry, err := s.store.Get(v.r.Context(), key)
	if err != nil {
		return err
	}
	attempt := &pages.Attempt{Typed: pages.TypedIn(v.r.PostForm), Reason: v.reason()}
	done, err := s.submitEvent(v, &entry, event.Name, attempt)
	if done {
		toast := "fired"
		if seen, _ := v.seen(); seen == sightOf(entry) {
			toast = "ignored"
		}
		pages.Redirect(v.w, v.linkTo("entry", key, "done", toast))
		return nil
	}
	page, status := s.describe(v, entry), http.StatusOK
	if err != nil {
		p := v.explain(err)
		status, attempt.Refusal = p.status, p.text
	}
	page.Attempted(event.Name, s.inspector.Inputs(event.Name), attempt)
	pages.Write(v.w, status, page)
	return nil
}

// submitEvent keeps entry up to date with what the store says of it.
func (s *section) submitEvent(v *visit, entry *storeimpl.Entry, name string, attempt *pages.Attempt) (done bool, err error) {
	e, err := s.inspector.ParseEvent(name, attempt.Typed)
	if err != nil {
		return false, err
	}
	return v.submit(change{
		what: fmt.Sprintf("%q %q", name, attempt.Typed), current: sightOf(*entry),
		preview: func() (inspect.Effect, error) { return s.inspector.Preview(entry.Machine, e) },
		commit: func(options store.FireOptions) error {
			after, err := s.store.FireWith(v.r.Context(), entry.Key, e, options)
			if (err == nil || errors.Is(err, fsm.ErrStale)) && !after.Created.IsZero() {
				*entry = after
			}
			return err
		},
	}, attempt)
}
