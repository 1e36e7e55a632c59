package fsmtest

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A failure is a violation, and the sequence that leads to it.
type failure struct {
	*violation
	start  *input
	events []*input
	// shortest reports that no shorter sequence of edges has any failure.
	shortest bool
	// seed is that of the walk that found it, or zero.
	seed uint64
}

// report makes the run, and tells t how it went.
func (r *run) report(t testing.TB) {
	t.Helper()
	f := r.all()
	name := r.name
	for _, line := range slices.Concat(r.builder.Notes, r.log) {
		t.Logf("%s: %s", name, line)
	}
	switch untaken := r.untaken(); {
	case len(r.builder.Problems) > 0:
		t.Errorf("%s: %s", name, strings.Join(r.builder.Problems, "\n"+name+": "))
	case f != nil:
		t.Errorf("%s: %s", name, r.describe(f, t.Name()))
	case len(untaken) == 0:
		t.Logf("%s: every row was taken", name)
	default:
		report := t.Logf
		if r.requireRows {
			report = t.Errorf
		}
		report("%s: never taken:\n  %s", name, strings.Join(untaken, "\n  "))
	}
}

// untaken describes the rows that no move took, once for each event.
func (r *run) untaken() []string {
	var rows []rowFromState
	from := map[rowKey][]string{}
	for _, row := range r.rows {
		if !r.taken[row.rowKey] {
			if from[row.rowKey] == nil {
				rows = append(rows, row)
			}
			if name := cmp.Or(r.states[row.from].Name, "any"); !slices.Contains(from[row.rowKey], name) {
				from[row.rowKey] = append(from[row.rowKey], name)
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b rowFromState) int { return a.number - b.number })
	lines := make([]string, len(rows))
	for i, row := range rows {
		cause := cmp.Or(row.event, "auto")
		if row.done {
			cause = "done"
		}
		lines[i] = fmt.Sprintf("row %d: %s from %s", row.number, cause, strings.Join(from[row.rowKey], " or "))
		for _, guard := range row.guards {
			lines[i] += ", if " + strings.Join(strings.Fields(guard), " ")
		}
	}
	return lines
}

func (r *run) describe(f *failure, test string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s fails: %s\n", f.property, f.detail)
	heading := "the shortest sequence found"
	if f.shortest {
		heading = "the shortest sequence"
	}
	fmt.Fprintf(&out, "%s (events: %d):\n", heading, len(f.events))
	for _, line := range r.program(f) {
		fmt.Fprintf(&out, "  %s\n", line)
	}
	parts := strings.Split(test, "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	fmt.Fprintf(&out, "to replay it: go test -run '%s'", strings.Join(parts, "/"))
	if f.seed != 0 {
		fmt.Fprintf(&out, " -rapid.seed=%d -rapid.steps=%d", f.seed, rapidFlag("rapid.steps"))
	}
	return out.String()
}

// program writes a failure's sequence as Go.
func (r *run) program(f *failure) []string {
	events := make([]reflect.Value, len(f.events))
	for i, e := range f.events {
		events[i] = e.original
	}
	lines := r.builder.Printer.Program(r.plain.Table, r.machineType.Name(), f.start.original, events)
	if f.shownBy != "" {
		lines = append(lines, f.shownBy)
	}
	return lines
}
