package prove

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/proveimpl/script"
	"github.com/fsmkit/fsmkit/gen/internal/prove/symbolic"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A Verdict is what has come of a check.
type Verdict string

// The verdicts.
const (
	Proved  Verdict = "proved"
	Broken  Verdict = "broken"
	Unknown Verdict = "unknown"
)

// A Proof is all that has been decided of one spec.
type Proof struct {
	File    string `json:"file"`
	Machine string `json:"machine"`
	// Results are in the order of Checks, and then of their places.
	Results []Result `json:"results"`
	// Assumptions are what every "proved" takes for granted.
	Assumptions []string `json:"assumptions"`
}

// A Result is the verdict on one invariant, state, expression, row or claim.
type Result struct {
	Check   string  `json:"check"`
	Subject string  `json:"subject"`
	Verdict Verdict `json:"verdict"`
	File    string  `json:"file"`
	Line    int     `json:"line"`
	Column  int     `json:"column"`
	// Message says how it is broken, or why it is unknown.
	Message string `json:"message,omitempty"`
	// Counterexample is set if it is broken, other than for a row.
	Counterexample *script.Sequence `json:"counterexample,omitempty"`

	finding source.Finding
}

// String returns a result that is not proved as a finding, with any counterexample as Go.
func (r Result) String() string {
	text := r.finding.String()
	if sequence := r.Counterexample; sequence != nil {
		text += fmt.Sprintf("\nthe sequence (events: %d):\n  %s", len(sequence.Events), strings.Join(sequence.Go, "\n  "))
	}
	return text
}

// rules has those of the checks, in the order of a report.
var rules = []source.Rule{source.BrokenInvariant, source.Stuck, source.Panic, source.Overflow, source.EndlessMove, source.DeadRow, source.FalseClaim}

func checkName(rule source.Rule) string {
	if rule == source.FalseClaim {
		return "claim"
	}
	return string(rule)
}

// proof gives the checks that are still open a reason.
func (s *search) proof(reason string) *Proof {
	m := s.Spec.Machine
	if s.failure != nil {
		reason += ", and " + s.failure.Error()
	}
	// The search may have ended before it knew all that there is to check.
	for _, rule := range rules {
		isListed := s.hasGoals && (rule != source.Stuck || s.stuckIsSettled || slices.ContainsFunc(s.checks, func(c *check) bool { return c.Rule == rule }))
		if !isListed {
			s.checks = append(s.checks, &check{Goal: &symbolic.Goal{Rule: rule, Subject: "machine " + m.Text, Pos: m.Pos}})
		}
	}
	slices.SortStableFunc(s.checks, func(a, b *check) int {
		return cmp.Or(slices.Index(rules, a.Rule)-slices.Index(rules, b.Rule), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
	})
	proof := &Proof{File: m.Pos.File.Name, Machine: m.Text, Results: []Result{}, Assumptions: s.assumptions()}
	for _, c := range s.checks {
		proof.Results = append(proof.Results, s.result(c, reason))
	}
	return proof
}

func (s *search) result(c *check, reason string) Result {
	r := Result{Check: checkName(c.Rule), Subject: c.Subject, Verdict: c.verdict, Message: c.message, Counterexample: c.shown}
	switch {
	case c.verdict == Proved && c.Rule == source.Stuck && !s.stuckIsSettled:
		r.Verdict, r.Message = Unknown, "a move that takes a row may still fail, since not every other check is proved"
	case c.verdict == Proved:
		r.Message = ""
	case c.verdict == Broken:
	case s.player.err != nil:
		r.Verdict, r.Message = Unknown, s.player.err.Error()
	case c.verdict == Unknown || c.rejected > 0 && len(s.UnfollowedIn(c.Goal)) > 0:
		r.Verdict, r.Message = Unknown, s.whyNotReal(c)
	default:
		r.Verdict, r.Message = Unknown, reason
	}
	message := r.Message
	if r.Verdict == Unknown {
		message = "unknown: " + message
	}
	var report source.Report
	report.Errorf(c.Pos, source.Rule(r.Check), "%s", message)
	r.finding = report.Findings()[0]
	r.File, r.Line, r.Column = r.finding.File, r.finding.Line, r.finding.Column
	return r
}

// whyNotReal explains a check to which the solver has found a way that the generated code does not take.
func (s *search) whyNotReal(c *check) string {
	const mostNamed = 3
	parts := s.UnfollowedIn(c.Goal)
	if len(parts) == 0 {
		return "the solver's counterexample does not fail on the generated code"
	}
	var named []string
	for _, part := range parts[:min(len(parts), mostNamed)] {
		named = append(named, describe(part))
	}
	if more := len(parts) - len(named); more > 0 {
		named = append(named, fmt.Sprintf("%d more", more))
	}
	return "it cannot follow " + strings.Join(named, " or ")
}

func describe(part symbolic.Unfollowed) string { return fmt.Sprintf("%s, at %s", part.Text, part.Pos) }

func (s *search) assumptions() []string {
	assumptions := []string{}
	if s.System == nil {
		return assumptions
	}
	assumptions = append(assumptions, s.Assumptions()...)
	for _, part := range s.AllUnfollowed() {
		assumptions = append(assumptions, describe(part)+", is some value of its type")
	}
	return assumptions
}

// shown returns the sequence of an outcome, with the call that shows a check's fault if the moves do not.
func (s *search) shown(c *check, seen *script.Outcome) *script.Sequence {
	if c.Rule == source.Panic && seen.PanicsIn != "" {
		seen.Shown.Go = append(seen.Shown.Go, s.Spec.Names.Definition+"."+seen.PanicsIn)
	}
	return &seen.Shown
}
