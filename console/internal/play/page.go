package play

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/fsmkit/fsmkit/console/internal/pages"
)

const (
	refresh = 500 * time.Millisecond
	// longestTimeline is how many of the latest moves are shown.
	longestTimeline = 200
)

func (s *Simulator) page() pages.Entry {
	file, seen := filepath.Base(s.compiler.file), strconv.Itoa(s.edits)
	play := &pages.Play{File: file, Seen: seen, Building: s.building, Stale: s.stale()}
	page := pages.Entry{ID: file, URL: "fire", Seen: seen, Play: play, Frame: pages.Frame{
		Title: file, Mode: "simulator", Refresh: refresh, Follow: true, Revision: fmt.Sprint(s.edits, s.built),
	}}
	if s.latest != nil {
		play.Findings, play.Failure = s.latest.findings, s.latest.failure
	}
	if s.working == nil {
		return page
	}
	outcome := s.outcome
	page.ID, page.Diagram = s.working.names.Type, s.working.diagram
	play.Start = pages.Form{ID: "start", Inputs: outcome.Inputs, Typed: s.script.Data}
	if play.Started = outcome.Initial != ""; !play.Started {
		play.Refusal = outcome.Refusal
		return page
	}
	page.Snapshot, page.Now, page.Warning, page.Diagram.Active = outcome.Snapshot, outcome.Now, outcome.Problem, outcome.Snapshot.Active
	play.Steps, play.Why, play.Elapsed = outcome.Applied, outcome.Refusal, outcome.Now.Sub(s.script.Start)
	play.Test = goTest(s.working.names, outcome)
	for _, step := range s.script.Steps[outcome.Applied:] {
		play.Waiting = append(play.Waiting, step.Event)
	}
	for _, choice := range page.Choices {
		page.Events = append(page.Events, pages.Event{Choice: choice, Allowed: true})
	}
	left := max(len(outcome.Moves)-longestTimeline, 0)
	for _, move := range slices.Backward(outcome.Moves[left:]) {
		page.Timeline.Records = append(page.Timeline.Records, move.Record)
	}
	if page.Timeline.Complete = left == 0; left > 0 {
		page.Timeline.Note = fmt.Sprintf("The first %d moves are not shown.", left)
	}
	return page
}

// refusedPage shows why an action was refused, by its form as that was sent.
func (s *Simulator) refusedPage(action string, form url.Values, err error) pages.Entry {
	page, typed := s.page(), pages.TypedIn(form)
	page.Hold = true
	event := slices.IndexFunc(page.Events, func(e pages.Event) bool { return e.Event == form.Get("event") })
	switch {
	case action == "fire" && event >= 0:
		page.Events[event].Attempt = &pages.Attempt{Typed: typed, Refusal: err.Error()}
	case action == "start":
		page.Play.Start.Typed, page.Play.Refusal = typed, err.Error()
	default:
		page.Warning = "Nothing has changed: " + err.Error()
	}
	return page
}
