package spec_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/spec"
)

// chain is the head of a spec whose n states lead one to the next.
func chain(n int) string {
	var rows strings.Builder
	for i := range n - 1 {
		fmt.Fprintf(&rows, "- {from: s%d, event: next, to: s%d}\n", i, i+1)
	}
	return "machine: m\ndata: {n: int}\ninitial: s0\nstates: [" + numbered("s%d, ", n) + "]\ntransitions:\n" + rows.String()
}

func falseClaims(claims, states int) string {
	return chain(states) + "claims:\n" + numbered("- {from: s%d, never: s"+fmt.Sprint(states-1)+"}\n", claims)
}

func anyRows(rows, states int) string {
	return chain(states) + numbered("- {from: any, event: jump, guard: data.n == %d, to: s0}\n", rows)
}

func invariantsOnOneField(n int) string {
	return doorHead + "data: {n: int}\ninvariants:\n" + numbered("  i%[1]d: data.n != %[1]d\n", n) +
		"transitions:\n" + numbered("- {from: closed, event: e%[1]d, set: {n: data.n + %[1]d}}\n", n)
}

func invariantsOnTheirOwnFields(n int) string {
	return doorHead + "data:\n" + numbered("  f%d: int\n", n) + "invariants:\n" + numbered("  i%[1]d: data.f%[1]d >= 0\n", n) +
		"transitions:\n" + numbered("- {from: closed, event: e%[1]d, set: {f%[1]d: 1}}\n", n)
}

func TestALongPathIsCutShort(t *testing.T) {
	_, findings := spec.Parse("m.yaml", []byte(falseClaims(2, 22)))
	moves := func(from, to int) (path string) {
		for i := from; i < to; i++ {
			path += fmt.Sprintf("s%d -next-> ", i)
		}
		return fmt.Sprint(path, "s", to)
	}
	findings = slices.DeleteFunc(findings, func(f spec.Finding) bool { return f.Warning })
	want := []string{
		`"s21" can be reached from "s0": ` + moves(0, 10) + " ... " + moves(11, 21) + " (21 moves in all)",
		`"s21" can be reached from "s1": ` + moves(1, 21),
	}
	if !slices.EqualFunc(findings, want, func(f spec.Finding, message string) bool { return f.Message == message }) {
		t.Errorf("got %v\nwant %q", findings, want)
	}
}

// Each shape is measured at one size and at ten times that. One that a limit
// refuses says so.
func BenchmarkParse(b *testing.B) {
	for _, shape := range []struct {
		name string
		spec func(scale int) string
	}{
		{"invariants on one field", func(k int) string { return invariantsOnOneField(1000 * k) }},
		{"invariants on their own fields", func(k int) string { return invariantsOnTheirOwnFields(1000 * k) }},
		{"any rows", func(k int) string { return anyRows(300*k, 300) }},
		{"any rows and states", func(k int) string { return anyRows(300*k, 300*k) }},
		{"states under false claims", func(k int) string { return falseClaims(999, 1000*k) }},
		{"false claims and states", func(k int) string { return falseClaims(1000*k, 10_000*k) }},
	} {
		for _, scale := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", shape.name, scale), func(b *testing.B) {
				src := []byte(shape.spec(scale))
				var findings []spec.Finding
				b.ReportAllocs()
				for b.Loop() {
					_, findings = spec.Parse("m.yaml", src)
				}
				b.ReportMetric(float64(len(fmt.Sprint(findings))), "findings-B")
				if slices.ContainsFunc(findings, func(f spec.Finding) bool { return f.Rule == "limit" }) {
					b.ReportMetric(1, "refused")
				}
			})
		}
	}
}

func BenchmarkDiff(b *testing.B) {
	const head = doorHead + "data: {n: int}\ntransitions:\n"
	rows := func(guard string, n int) string {
		return numbered("- {from: closed, event: e, guard: "+guard+", set: {n: %[1]d}}\n", n)
	}
	const guard = "data.n > %[1]d"
	for _, shape := range []struct {
		name  string
		specs func(n int) (before, after string)
	}{
		{"rows unchanged", func(n int) (string, string) { return head + rows(guard, n), head + rows(guard, n) }},
		{"one row added first", func(n int) (string, string) {
			return head + rows(guard, n), head + rows("data.n != %[1]d", 1) + rows(guard, n)
		}},
		{"every row edited", func(n int) (string, string) { return head + rows(guard, n), head + rows("data.n >= %[1]d", n) }},
		{"invariants unchanged", func(n int) (string, string) { return invariantsOnOneField(n), invariantsOnOneField(n) }},
	} {
		for _, scale := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", shape.name, scale), func(b *testing.B) {
				older, newer := shape.specs(400 * scale)
				before, after := parseValid(b, older), parseValid(b, newer)
				b.ReportAllocs()
				for b.Loop() {
					if _, err := spec.Diff(before, after); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
