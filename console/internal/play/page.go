package play

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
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
	outcome, spec := s.outcome, s.working.spec
	page.ID, page.Diagram, play.Doc = s.working.names.Type, s.working.diagram, spec.Doc
	play.Start = pages.Form{ID: "start", Inputs: spec.withDocs(outcome.Inputs, spec.Fields), Typed: outcome.Data}
	play.Proof, play.Started = s.proofCard(), outcome.Start != nil
	if !play.Started {
		play.Refusal = outcome.Refusal
		return page
	}
	page.Snapshot, page.Now, page.Warning, page.Diagram.Active = outcome.Snapshot, outcome.Now, outcome.Problem, outcome.Snapshot.Active
	play.Steps, play.Why, play.Elapsed = outcome.Applied, spec.refusal(outcome), outcome.Now.Sub(s.script.Start)
	play.Test, play.TestFile = goTest(s.working.names, s.script.Start, outcome)
	for _, step := range s.script.Steps[outcome.Applied:] {
		if play.Waiting == nil && string(step.JSON) != "{}" {
			play.WaitingArgs = inspect.Shorten(strings.Join(strings.Fields(string(step.JSON)), " "), longestLine)
		}
		play.Waiting = append(play.Waiting, step.Event)
	}
	for _, choice := range page.Choices {
		event := pages.Event{Choice: choice, Allowed: true, Doc: spec.event(choice.Event).Doc}
		event.Inputs = spec.withDocs(choice.Inputs, spec.event(choice.Event).Args)
		if choice.Panic != nil {
			event.Place = place(spec.Rows[choice.Panic.Row].Guards[choice.Panic.Guard].Pos)
		}
		page.Events = append(page.Events, event)
	}
	for _, wait := range page.Waits {
		shown := pages.Wait{Wait: wait}
		if wait.Number > 0 {
			shown.Doc = spec.States[wait.Number-1].Doc
		}
		page.Waiting = append(page.Waiting, shown)
	}
	left := max(len(outcome.Moves)-longestTimeline, 0)
	for _, move := range slices.Backward(outcome.Moves[left:]) {
		page.Timeline.Records = append(page.Timeline.Records, move.Record)
	}
	page.Timeline.Complete = left == 0
	if left > 0 {
		page.Timeline.Note = fmt.Sprintf("The first %d moves are not shown.", left)
	}
	return page
}

// proofCard returns nil unless the simulator was given a proof.
func (s *Simulator) proofCard() *pages.Proof {
	if s.proof.path == "" {
		return nil
	}
	card := &pages.Proof{File: filepath.Base(s.proof.path)}
	if s.proof.err != nil {
		card.Failure = s.proof.err.Error()
	}
	for _, result := range s.proof.counterexamples(s.working.spec.Text) {
		card.Counterexamples = append(card.Counterexamples, pages.Counterexample{
			Check: result.Check, Message: result.Message, Place: fmt.Sprintf("%s:%d", filepath.Base(result.File), result.Line),
			Events: len(result.Counterexample.Events), Open: titleOf(result) == s.script.Title,
		})
	}
	return card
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
