package console

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
)

// One request fires at up to batchSize entries, and starts on none after batchTime.
const batchSize, batchTime = 100, time.Second

// skips has, by the name of its part of the form, each reason to pass over an entry that the preview accepted.
var skips = []struct {
	name, why string
	matches   func(error) bool
}{
	{"stale", "Changed since the preview.", func(err error) bool { return errors.Is(err, fsm.ErrStale) || errors.Is(err, store.ErrCorrupt) }},
	{"gone", whyGone, func(err error) bool { return errors.Is(err, store.ErrNotFound) }},
}

// fireAtSome makes the next moves of a form that has been confirmed, and fills in the form for the rest.
func (s *section) fireAtSome(v *visit, e typedEvent, page *pages.Bulk) error {
	lists := map[string][]pick{}
	for _, name := range []string{"pending", "stale", "gone"} {
		picks, err := parsePicks(v.r.PostForm.Get(name))
		if err != nil {
			return err
		}
		if slices.ContainsFunc(picks, func(p pick) bool { return !v.access.allows(Fire, p.key.Namespace) }) {
			return errForbidden
		}
		lists[name] = picks
	}
	progress := &pages.Progress{Skipped: map[string]string{}}
	progress.Moved, _ = strconv.Atoi(v.r.PostForm.Get("moved"))
	pending, began := lists["pending"], time.Now()
	var failure error
	for range min(len(pending), batchSize) {
		next := pending[0]
		pending = pending[1:]
		err := s.fireAt(v, next, e, page.Ticket)
		if name := skipFor(err); name != "" {
			lists[name] = append(lists[name], next)
		} else if err != nil {
			// It goes to the back, so that one entry which always fails does not hold up the rest.
			pending, failure = append(pending, next), err
		} else {
			progress.Moved++
		}
		if time.Since(began) > batchTime {
			break
		}
	}
	if len(pending) == 0 {
		s.counts.forget()
	}
	page.Progress, page.Pending, progress.Left = progress, picksText(pending), len(pending)
	for _, skip := range skips {
		progress.Skipped[skip.name] = picksText(lists[skip.name])
		for _, p := range lists[skip.name] {
			v.addToGroup(page, pages.Group{Refused: true, Text: skip.why}, p.key)
		}
	}
	if failure != nil {
		last := pending[len(pending)-1].key
		return &problemError{http.StatusServiceUnavailable, "Stopped", "It stopped at " + quote(last.ID) + ". " + v.explain(failure).text}
	}
	return nil
}

func skipFor(err error) string {
	for _, skip := range skips {
		if skip.matches(err) {
			return skip.name
		}
	}
	return ""
}

func (s *section) fireAt(v *visit, p pick, e typedEvent, ticket string) error {
	entry, err := s.store.Get(v.r.Context(), p.key)
	if err != nil {
		return err
	}
	if sightOf(entry).created != p.seen.created {
		return fsm.ErrStale
	}
	return v.commit(ticket, p.seen, func(options store.FireOptions) error {
		_, err := s.store.FireWith(v.r.Context(), p.key, e.AnyEvent, options)
		return err
	})
}
