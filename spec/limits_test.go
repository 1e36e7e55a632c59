package spec_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/spec"
)

// numbered repeats a format with 0 to n-1 as its argument.
func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func aliasBomb(leaf, form string) string {
	bomb := "a0: &a0 " + leaf + "\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d "+form+"\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	return bomb
}

func TestLimits(t *testing.T) {
	const head = "machine: m\ninitial: s0\n"
	for name, test := range map[string]struct{ src, want string }{
		"file size":   {strings.Repeat("# padding\n", 900_000), "larger than 8 MiB"},
		"aliases":     {aliasBomb("x", "[%s]"), "more than 1000000 values"},
		"merges":      {aliasBomb("{k: v}", "{<<: [%s]}"), "more than 1000000 values"},
		"long text":   {aliasBomb(strings.Repeat("x", 50_000), "[%s]"), "more than 32 MiB of text"},
		"nesting":     {"doc: " + strings.Repeat("[", 200) + strings.Repeat("]", 200), "more than 100 levels"},
		"far nesting": {"doc: " + strings.Repeat("[", 20_000), "more than 100 levels"},
		"nesting by alias": {
			"a: &a " + strings.Repeat("[", 60) + strings.Repeat("]", 60) + "\nb: " + strings.Repeat("[", 60) + "*a" + strings.Repeat("]", 60),
			"more than 100 levels",
		},
		"nested states": {head + "states: " + numbered("{s%d: {states: ", 33) + "[leaf]" + strings.Repeat("}}", 33), "nested more than 32 deep"},
		"states":        {head + "states: [" + numbered("s%d, ", 65_536) + "]", "at most 65535 states"},
		"pairs":         {head + "states: [" + numbered("s%d, ", 4001) + "]\nevents: [" + numbered("e%d, ", 4000) + "]", "more than 16000000 pairs"},
		"expanded rows": {
			head + "states: [" + numbered("s%d, ", 1001) + "]\ntransitions:\n" + numbered("- {from: any, event: e%d, to: s0}\n", 1000),
			"expand to more than 1000000",
		},
		"checks of invariants": {
			doorHead + "data: {n: int, " + numbered("f%d: int, ", 3200) + "}\ninvariants:\n" + numbered("  i%[1]d: data.n > data.f%[1]d\n", 3200) +
				"transitions:\n" + numbered("- {from: open, event: e%[1]d, set: {n: 1, f%[1]d: 0}}\n", 3200),
			"more than 10000000 checks",
		},
		"claims":     {doorHead + "claims:\n" + strings.Repeat("- {from: open, never: closed}\n", 1001), "at most 1000 claims"},
		"views":      {head + "views: true\ndata: {" + numbered("f%d: int, ", 250) + "}\nstates: [" + numbered("s%d, ", 201) + "]", "more than 50000 methods"},
		"name":       {head + "states: [" + strings.Repeat("s", 201) + "]", "at most 200 bytes"},
		"expression": {doorHead + "invariants: {long: " + strings.Repeat("1+", 9000) + "1}", "at most 16 KiB"},
		"errors":     {doorHead + "transitions:\n" + numbered("- {from: s%d, event: e, to: open}\n", 1200), "more than 1000 errors"},
	} {
		t.Run(name, func(t *testing.T) {
			_, findings := spec.Parse("big.yaml", []byte(test.src))
			if !slices.ContainsFunc(findings, func(f spec.Finding) bool { return f.Rule == "limit" && strings.Contains(f.Message, test.want) }) {
				t.Errorf("want a limit with %q among %d findings, such as %v", test.want, len(findings), findings[:min(len(findings), 3)])
			}
		})
	}
}
