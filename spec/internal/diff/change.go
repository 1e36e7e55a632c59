package diff

import (
	"cmp"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// Options say what is judged, and which changes are Breaking.
type Options struct {
	// Values accepts the changes that break only histories.
	Values bool
	// Rolling also judges the two specs in use side by side.
	Rolling bool
	// Allow lists the rules whose changes are accepted.
	Allow []string
}

// A Change is one difference, at a place in the new spec or, for what is gone,
// in the old.
type Change struct {
	File         string
	Line, Column int
	Breaking     bool
	Rule         string
	Message      string
	// Breaks is "values", "histories" or "rolling", also if that is accepted. It is empty
	// for a harmless change.
	Breaks string `json:",omitzero"`
	// Upgrade means that a SQL store needs its Upgrade method to be called.
	Upgrade bool `json:",omitzero"`

	// finding has the source line.
	finding source.Finding
}

// String returns "file:line:col: breaking: message [rule]", or the same with
// "accepted" or "harmless", and then the source line and a caret.
func (c Change) String() string {
	f, verdict := c.finding, "harmless: "
	if c.Breaking {
		verdict = "breaking: "
	} else if c.Breaks != "" {
		verdict = "accepted: "
	}
	f.File, f.Line, f.Column, f.Rule, f.Message = c.File, c.Line, c.Column, c.Rule, verdict+c.Message
	return f.String()
}

// A verdict is all that a change says beside its finding.
type verdict struct {
	breaks            string
	breaking, upgrade bool
}

// A ledger collects changes. Each verdict has a report of its own, so that a flood of one
// kind cannot push out another.
type ledger struct {
	Options
	reports map[verdict]*source.Report
}

func (l *ledger) report(rule source.Rule, upgrade bool) *source.Report {
	v := verdict{breaks: Rules[rule], upgrade: upgrade}
	v.breaking = v.breaks != "" && !slices.Contains(l.Allow, string(rule)) && (!l.Values || v.breaks != Histories)
	if l.reports[v] == nil {
		l.reports[v] = &source.Report{}
	}
	return l.reports[v]
}

// changes returns the harmless ones, the accepted ones and then the breaking ones, so that
// those end up nearest the prompt.
func (l *ledger) changes() []Change {
	var found []Change
	for v, report := range l.reports {
		for _, f := range report.Findings() {
			found = append(found, Change{f.File, f.Line, f.Column, v.breaking, f.Rule, f.Message, v.breaks, v.upgrade, f})
		}
	}
	slices.SortFunc(found, func(a, b Change) int {
		return cmp.Or(a.gravity()-b.gravity(), cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column,
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return found
}

func (c Change) gravity() int {
	if c.Breaking {
		return 2
	}
	return min(len(c.Breaks), 1)
}

// reportf records a change. Its rule decides whether it breaks.
func (c *comparison) reportf(at source.Pos, rule source.Rule, format string, args ...any) {
	if Rules[rule] == Rolling && c.Rolling || Rules[rule] != Rolling && !c.isBackward() {
		c.report(rule, false).Errorf(at, rule, format, args...)
	}
}

// upgradef is reportf for a change after which a store needs an Upgrade.
func (c *comparison) upgradef(at source.Pos, rule source.Rule, format string, args ...any) {
	if !c.isBackward() {
		c.report(rule, true).Errorf(at, rule, format, args...)
	}
}
