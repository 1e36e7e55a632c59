package console

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

const timelineSize = 20

func (s *section) entryPage(v *visit) error {
	key, err := v.key(Read)
	if err != nil {
		return err
	}
	entry, err := s.store.Get(v.r.Context(), key)
	if corrupt, ok := errors.AsType[*store.CorruptError](err); ok {
		pages.Write(v.w, http.StatusOK, s.describeCorrupt(v, corrupt))
		return nil
	}
	if err != nil {
		return err
	}
	pages.Write(v.w, http.StatusOK, s.describe(v, entry))
	return nil
}

func (s *section) describe(v *visit, entry storeimpl.Entry) pages.Entry {
	key := entry.Key
	page := pages.Entry{
		Frame: v.frame, ID: key.ID, Namespace: key.Namespace, Snapshot: s.inspector.Snapshot(entry.Machine, entry.Deadlines),
		Created: entry.Created, Updated: entry.Updated, Expires: entry.Expires, Diagram: s.diagram(), Timeline: s.timeline(v, entry),
		URL: v.linkTo("entry", key), ValueURL: v.linkTo("value", key) + "&field=", Seen: sightOf(entry).String(),
		Override: v.linkIf(Override, "override", key), Purge: v.linkIf(Purge, "purge", key),
	}
	page.Title, page.Crumbs, page.Diagram.Active = key.ID+" · "+v.machine, v.crumbs(key), page.Active
	page.Refresh, page.Revision, page.Hold = refreshPage, page.Seen, v.posted()
	if page.Problem != nil {
		page.Warning = "Part of this entry cannot be shown. " + s.quote(v, key, page.Problem.Error())
	}
	for _, choice := range page.Choices {
		switch {
		case choice.Ignored:
		case choice.Internal:
			page.Internal = append(page.Internal, choice)
		default:
			page.Events = append(page.Events, pages.Event{Choice: choice, Allowed: v.access.allows(Fire, key.Namespace)})
		}
		if choice.Panic != nil && page.Warning == "" {
			page.Warning = "A guard of " + choice.Event + " panics. " + s.quote(v, key, choice.Panic.Message)
		}
	}
	page.Parent, page.Families = s.parent(v, entry), s.families(v, key)
	page.Waiting = s.waiting(v, entry, page.Waits, page.Families)
	return page
}

// waiting adds to each active state since when it has been so, its job and its children.
func (s *section) waiting(v *visit, entry storeimpl.Entry, waits []inspect.Wait, families []*pages.Family) []pages.Wait {
	var all []pages.Wait
	for _, wait := range waits {
		shown := pages.Wait{Wait: wait, Since: sinceIn(entry, storeimpl.State(wait.Number)), Job: s.job(v, entry.Key, uint16(wait.Number))}
		for _, family := range families {
			if slices.Contains(family.States, wait.Number) {
				shown.Children = family
			}
		}
		all = append(all, shown)
	}
	return all
}

// linkIf returns the link to an entry's page for an action, or nothing if the user may not take it.
func (v *visit) linkIf(action Action, page string, key store.Key) string {
	if !v.access.allows(action, key.Namespace) {
		return ""
	}
	return v.linkTo(page, key)
}

func (s *section) describeCorrupt(v *visit, corrupt *store.CorruptError) pages.Problem {
	page := pages.Problem{
		Frame: v.frame, Heading: corrupt.Key.ID + " does not decode", Detail: s.quote(v, corrupt.Key, corrupt.Reason),
		Text: "What is stored does not fit today’s spec. It stays as it is until the spec accepts it again, or it is overridden or purged.",
	}
	page.Title, page.Crumbs = corrupt.Key.ID+" · "+v.machine, v.crumbs(corrupt.Key)
	for _, remedy := range []pages.Link{
		{Text: "Override…", URL: v.linkIf(Override, "override", corrupt.Key)},
		{Text: "Purge…", URL: v.linkIf(Purge, "purge", corrupt.Key), Dangerous: true},
	} {
		if remedy.URL != "" {
			page.Remedies = append(page.Remedies, remedy)
		}
	}
	return page
}

// timeline tells of its own failure, since the rest of the page is of use without it.
func (s *section) timeline(v *visit, entry storeimpl.Entry) (t pages.Timeline) {
	cursor := v.query.Get("before")
	if cursor != "" {
		t.Newest = v.linkTo("entry", entry.Key)
	}
	ctx, details := storeimpl.WithDetails(v.r.Context())
	page, err := s.store.Records(ctx, entry.Key, store.RecordQuery{Cursor: cursor, Limit: timelineSize, Newest: true})
	if corrupt, ok := errors.AsType[*store.CorruptError](err); ok {
		t.Note = "The history does not decode. " + s.quote(v, entry.Key, corrupt.Reason)
	} else if errors.Is(err, store.ErrNoHistory) {
		t.Note = "This store keeps no history."
	} else if err != nil {
		t.Note = "The history could not be read. " + v.explain(err).text
	}
	if err != nil {
		return t
	}
	// start is the version before the oldest record.
	start := entry.Machine.Version()
	for _, record := range page.Records {
		t.Records, start = append(t.Records, s.describeRecord(v, entry.Key, record, details.Records[record.Version])), record.Version-1
	}
	if page.Next != "" {
		t.Older = v.linkTo("entry", entry.Key, "before", page.Next)
	} else if t.Complete = true; start > 0 {
		t.Note = fmt.Sprintf("The moves up to version %d are not kept.", start)
	}
	return t
}

func (s *section) describeRecord(v *visit, key store.Key, record store.Record[fsm.Event], detail storeimpl.RecordDetail) inspect.Record {
	event := inspect.Event{Name: record.EventName}
	if record.Event != nil {
		event = s.inspector.Event(record.Event)
	}
	described := inspect.Record{
		Version: record.Version, At: record.At, Event: event, Actor: record.Actor, Reason: record.Reason,
		Timeout: record.Timeout, Override: record.Override, Path: inspect.NewPath(record.Exited(), record.Entered()), Held: detail.Held,
	}
	if work, failure, ok := strings.Cut(record.Reason, storeimpl.GaveUp); ok && record.Actor == storeimpl.JobActor {
		described.Reason, described.Failure = work+", gave up", s.quote(v, key, failure)
	}
	for _, step := range detail.Steps {
		described.Steps = append(described.Steps, inspect.MoveStep{Event: step.Event, Path: inspect.NewPath(step.Exited, step.Entered)})
	}
	described.Steps = inspect.FewSteps(described.Steps)
	if detail.Before != "" {
		described.Changes = s.inspector.Changes(detail.Before, detail.After)
	}
	return described
}

// valueFile sends all of a field that is too large for its page.
func (s *section) valueFile(v *visit) error {
	key, err := v.key(Read)
	if err != nil {
		return err
	}
	entry, err := s.store.Get(v.r.Context(), key)
	if err != nil {
		return err
	}
	text, ok := s.inspector.Whole(entry.Machine, v.query.Get("field"))
	if !ok {
		return errNoPage
	}
	v.w.Header().Set("Content-Type", "application/json")
	v.w.Header().Set("Content-Disposition", `attachment; filename="value.json"`)
	_, _ = io.WriteString(v.w, text) // the browser has gone
	return nil
}
