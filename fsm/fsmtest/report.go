package fsmtest

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// A fault is a violation, and the sequence that leads to it.
type fault[E, D any] struct {
	*violation
	start  *input[D]
	events []*input[E]
	// shortest reports that no shorter sequence of edges has any fault.
	shortest bool
	// seed is that of the walk that found it, or zero.
	seed uint64
}

func (r *run[M, S, E, D]) describe(f *fault[E, D], test string) string {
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

// program writes a fault's sequence as Go.
func (r *run[M, S, E, D]) program(f *fault[E, D]) []string {
	printer, name := r.builder.Printer, reflect.TypeFor[M]().Name()
	lines := []string{"m := New" + name + "()"}
	if reflect.TypeFor[D]().NumField() > 0 {
		lines[0] = fmt.Sprintf("m, _ := New%s(%s)", name, printer.Value(reflect.ValueOf(f.start.pristine)))
	}
	texts := map[*input[E]]string{}
	fires := make([]string, len(f.events))
	for i, e := range f.events {
		if texts[e] == "" {
			texts[e] = "m.Fire(" + printer.Members(reflect.ValueOf(e.pristine)) + ")"
		}
		fires[i] = texts[e]
	}
	for len(fires) > 0 {
		period, times := repetition(fires)
		if times == 1 {
			lines = append(lines, fires[0])
		} else {
			lines = append(lines, fmt.Sprintf("for range %d { %s }", times, strings.Join(fires[:period], "; ")))
		}
		fires = fires[period*times:]
	}
	if f.then != "" {
		lines = append(lines, f.then)
	}
	return lines
}

// repetition finds the few lines at the start that repeat furthest. It returns
// ones if none repeat enough to be worth a loop.
func repetition(lines []string) (period, times int) {
	const fewest = 4
	period, times = 1, 1
	for p := 1; p <= longestLoop; p++ {
		n := 1
		for (n+1)*p <= len(lines) && slices.Equal(lines[:p], lines[n*p:(n+1)*p]) {
			n++
		}
		if n >= fewest && n*p > period*times {
			period, times = p, n
		}
	}
	return period, times
}
