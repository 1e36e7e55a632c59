package source

import (
	"fmt"
	"slices"
)

// maxFindings bounds the work spent on a file that is wrong throughout.
const maxFindings = 1000

// A Report collects findings. The zero value is empty.
type Report struct {
	findings []Finding
	seen     map[Finding]bool
	errors   int
	warnings int
}

// Errorf adds an error.
func (r *Report) Errorf(at Pos, rule Rule, format string, args ...any) {
	switch {
	case r.errors < maxFindings:
		if r.add(at, rule, false, fmt.Sprintf(format, args...)) {
			r.errors++
		}
	case r.errors == maxFindings:
		r.add(at, Limit, false, fmt.Sprintf("more than %d errors; the rest are not shown", maxFindings))
		r.errors++
	}
}

// Warnf adds a warning.
func (r *Report) Warnf(at Pos, rule Rule, format string, args ...any) {
	if r.warnings < maxFindings && r.add(at, rule, true, fmt.Sprintf(format, args...)) {
		r.warnings++
	}
}

func (r *Report) add(at Pos, rule Rule, warning bool, message string) bool {
	return r.keep(Finding{
		File: at.File.Name, Line: at.Line, Column: at.Column,
		Warning: warning, Rule: string(rule), Message: printable(message + at.File.uses()), excerpt: excerpt(at),
	})
}

// keep drops a repeat, as from a row that covers many states or from an alias.
func (r *Report) keep(f Finding) bool {
	if r.seen[f] {
		return false
	}
	if r.seen == nil {
		r.seen = map[Finding]bool{}
	}
	r.seen[f] = true
	r.findings = append(r.findings, f)
	return true
}

// Failed reports whether there is an error.
func (r *Report) Failed() bool { return r.errors > 0 }

// Full reports whether further errors are being dropped, so that there is no
// point in composing them.
func (r *Report) Full() bool { return r.errors > maxFindings }

// Findings returns the findings in the order of their places.
func (r *Report) Findings() []Finding {
	sorted := slices.Clone(r.findings)
	Sort(sorted)
	return sorted
}
