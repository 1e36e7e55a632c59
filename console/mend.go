package console

import (
	"errors"
	"log/slog"
	"net/http"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

// startMending returns the entry for an override or a purge, and its page. The entry has
// only its key if it does not decode.
func (s *section) startMending(v *visit, action Action) (entry storeimpl.Entry, page pages.Mend, err error) {
	key, err := v.key(action)
	if err != nil {
		return entry, page, err
	}
	if entry, err = s.store.Get(v.r.Context(), key); errors.Is(err, store.ErrCorrupt) {
		entry, err = storeimpl.Entry{Key: key, Machine: s.def.New()}, nil
	}
	page = pages.Mend{
		Frame: v.frame, Purge: action == Purge, ID: key.ID, Namespace: key.Namespace,
		URL: v.linkTo(pages.Name(v.r), key), Back: v.linkTo("entry", key), Seen: sightOf(entry).String(),
		Text: v.r.PostForm.Get("text"), Attempt: pages.Attempt{Reason: v.reason()},
	}
	page.Title, page.Crumbs = key.ID+" · "+v.machine, append(v.crumbs(key), pages.Link{Text: key.ID, URL: page.Back})
	return entry, page, err
}

func (v *visit) showMending(page pages.Mend, err error) {
	status := http.StatusOK
	if err != nil {
		p := v.explain(err)
		status, page.Refusal = p.status, p.text
	}
	pages.Write(v.w, status, page)
}

func (s *section) overridePage(v *visit) error {
	entry, page, err := s.startMending(v, Override)
	if err != nil {
		return err
	}
	if !v.posted() {
		page.Text = s.inspector.Editable(entry.Machine)
		v.showMending(page, nil)
		return nil
	}
	var done bool
	m, err := s.inspector.ParseOverride(page.Text, entry.Machine)
	if err == nil {
		done, err = v.submit(change{
			what: page.Text, current: sightOf(entry),
			preview: func() (inspect.Effect, error) { return s.inspector.Compare(entry.Machine, m), nil },
			commit: func(options store.FireOptions) error {
				_, err := s.store.Override(v.r.Context(), entry.Key, m, options)
				return err
			},
		}, &page.Attempt)
	}
	if done {
		pages.Redirect(v.w, v.linkTo("entry", entry.Key, "done", "overridden"))
	} else {
		v.showMending(page, err)
	}
	return nil
}

func (s *section) purgePage(v *visit) error {
	entry, page, err := s.startMending(v, Purge)
	if err != nil {
		return err
	}
	if v.posted() {
		err = s.purge(v, entry, page)
	}
	if v.posted() && err == nil {
		pages.Redirect(v.w, v.linkIn("list", v.around(entry.Key), "done", "purged"))
	} else {
		v.showMending(page, err)
	}
	return nil
}

func (s *section) purge(v *visit, entry storeimpl.Entry, form pages.Mend) error {
	switch seen, err := v.seen(); {
	case err != nil:
		return err
	case seen != sightOf(entry):
		return fsm.ErrStale
	case unquote(form.Text) != entry.Key.ID && form.Text != entry.Key.ID:
		return refusal("That is not the entry’s id, which is " + quote(entry.Key.ID) + ".")
	case form.Reason == "":
		return errNoReason
	}
	if err := s.store.Purge(v.r.Context(), entry.Key); err != nil {
		return err
	}
	// The history has gone with the entry, so this is the only record.
	slog.InfoContext(v.r.Context(), "console: purged an entry",
		"machine", v.machine, "namespace", entry.Key.Namespace, "id", entry.Key.ID, "actor", v.access.Actor, "reason", form.Reason)
	return nil
}
