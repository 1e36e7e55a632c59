package console

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http"
	"strings"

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
	entry, err = s.store.Get(v.r.Context(), key)
	if errors.Is(err, store.ErrCorrupt) {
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
	stored, err := s.storedValue(v, entry)
	if err != nil {
		return err
	}
	if !v.posted() {
		page.Text = s.inspector.Editable(stored)
		page.Base = page.Text
		v.showMending(page, nil)
		return nil
	}
	seen, err := v.seen()
	if err != nil {
		return err
	}
	// The text stays with the version that it is an edit of, until it has been applied to a later one.
	page.Seen, page.Base = seen.String(), v.r.PostForm.Get("base")
	done, err := s.submitOverride(v, entry, stored, seen, &page)
	if done {
		v.finish(v.linkTo("entry", entry.Key), "The value was replaced.")
		return nil
	}
	if seen != sightOf(entry) {
		err = s.rebase(v, entry, stored, &page)
	}
	v.showMending(page, err)
	return nil
}

// storedValue returns an entry's JSON, or all that can be read of one that does not decode.
func (s *section) storedValue(v *visit, entry storeimpl.Entry) (inspect.Saved, error) {
	if sightOf(entry) != (sight{}) {
		stored, _ := inspect.Save(entry.Machine) // one that does not encode gets the form of a new machine
		return stored, nil
	}
	ctx, details := storeimpl.WithDetails(v.r.Context())
	if _, err := s.store.Get(ctx, entry.Key); !errors.Is(err, store.ErrCorrupt) {
		return inspect.Saved{}, cmp.Or(err, fsm.ErrStale)
	}
	stored := inspect.ParseSaved(details.Corrupt)
	stored.Corrupt = true
	return stored, nil
}

func (s *section) submitOverride(v *visit, entry storeimpl.Entry, stored inspect.Saved, seen sight, page *pages.Mend) (done bool, err error) {
	override, err := s.inspector.ParseOverride(page.Text, stored)
	if err != nil {
		return false, err
	}
	return v.submit(change{
		// A browser sends line ends of its own.
		what: strings.ReplaceAll(page.Text, "\r", ""), seen: seen, current: sightOf(entry),
		preview: func() (inspect.Effect, error) {
			effect, err := s.inspector.PreviewOverride(entry.Machine, entry.Deadlines, override, v.frame.Now)
			return s.withWork(entry, effect), err
		},
		commit: func(options store.FireOptions) error {
			_, err := s.store.Override(v.r.Context(), entry.Key, override.Machine, options)
			return err
		},
	}, &page.Attempt)
}

// rebase applies the form's edit to an entry that has moved since the form was opened. Its error says what came of that.
func (s *section) rebase(v *visit, entry storeimpl.Entry, stored inspect.Saved, page *pages.Mend) error {
	text, clashes, err := s.inspector.Rebase(page.Base, page.Text, stored)
	if err != nil {
		return err
	}
	page.Text, page.Base, page.Seen, page.Clashes = text, s.inspector.Editable(stored), sightOf(entry).String(), clashes
	const changed = "The entry has changed since you opened this page"
	if len(clashes) > 0 {
		return conflict(changed + ", also where you edited it. The text has its new value, with your edits on top. Check these, and preview it again.")
	}
	v.r.PostForm.Del("ticket")
	if _, err := s.submitOverride(v, entry, stored, sightOf(entry), page); err != nil {
		return conflict(changed + ", so your edit was applied to its new value. " + v.explain(err).text)
	}
	return conflict(changed + ", so your edit was applied to its new value. Check the preview again.")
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
		v.finish(v.linkIn("list", v.around(entry.Key)), "The entry was purged.")
	} else {
		v.showMending(page, err)
	}
	return nil
}

func (s *section) purge(v *visit, entry storeimpl.Entry, form pages.Mend) error {
	seen, err := v.seen()
	switch {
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
