package diagram_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/testkit/golden"
	"github.com/fsmkit/fsmkit/spec"
)

// The tests in integration/diagrams show the same specs to the real programs.
func TestGoldens(t *testing.T) {
	extensions := map[gen.DiagramFormat]string{gen.DiagramMermaid: ".mmd", gen.DiagramDOT: ".dot", gen.DiagramTable: ".table"}
	paths, err := filepath.Glob("testdata/*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatal("no specs:", err)
	}
	for _, path := range paths {
		m, findings, err := spec.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		for format, extension := range extensions {
			first, err := gen.Diagram(gen.DiagramOptions{Format: format}, m)
			if err != nil {
				t.Fatal(err, findings)
			}
			golden.Check(t, strings.TrimSuffix(path, ".yaml")+extension, first)
			for range 100 {
				if again, _ := gen.Diagram(gen.DiagramOptions{Format: format}, m); string(again) != string(first) {
					t.Fatalf("%s as %s differs from run to run", path, format)
				}
			}
		}
	}
}

func TestArrowsDoNotMultiply(t *testing.T) {
	tests := []struct {
		name, rows string
		arrows     int
	}{
		{"any", `{from: any, event: stop, to: a}`, 1},
		{"a long list", `{from: [b, c, d, e], event: stop, to: a}`, 1},
		{"a long list, row by row", `{from: [b, c], event: stop, to: a}, {from: [d, e], event: stop, to: a}`, 1},
		{"a short list", `{from: [b, c, d], event: stop, to: a}`, 3},
		{"events with the same ends", `{from: a, event: [x, y], to: b}, {from: a, event: z, to: b}`, 1},
		{"set", `{from: [a, b, c, d, e], event: count, set: {n: '1'}}`, 0},
		{"ignore", `{from: any, event: count, ignore: true}`, 0},
	}
	for _, test := range tests {
		m, findings := spec.Parse("m.yaml", []byte(`{machine: m, data: {n: int}, initial: a, states: [a, b, c, d, e], transitions: [`+test.rows+`]}`))
		for _, format := range []gen.DiagramFormat{gen.DiagramMermaid, gen.DiagramDOT} {
			text, err := gen.Diagram(gen.DiagramOptions{Format: format}, m)
			if err != nil {
				t.Fatal(err, findings)
			}
			// One more leads to the initial state.
			if got := strings.Count(string(text), "-> ") - 1; got != test.arrows {
				t.Errorf("%s: %d arrows, want %d:\n%s", test.name, got, test.arrows, text)
			}
		}
	}
}

func TestStatechartLabels(t *testing.T) {
	const states = `{p: {parallel: true, states: {
		l: {initial: a, states: {a: , b: {final: true}}},
		r: {initial: c, states: {c: , d: {final: true}}}}}, out: , far: }`
	for _, test := range []struct{ rows, want, unwanted string }{
		{`{from: a, event: e, to: b}`, "s3 -", "re-enters"},
		{`{from: a, event: e, to: d}`, "(re-enters p)", ""},
		{`{from: a, event: e, to: p}`, "(re-enters p)", ""},
		{`{from: l, event: e, to: b}`, "(re-enters p)", "(local)"},
		{`{from: l, event: e, to: b, local: true}`, "(local)", "re-enters"},
		{`{from: out, event: e, to: [b, d]}`, "fork1", ""},
		{`{from: out, event: e, to: p}`, "s8 -", "fork1"},
		{`{from: a, event: [e, f], defer: true}`, "e, f / defer", ""},
		{`{from: a, event: e, defer: true, guard: 'data.n > 0 && data.n < 1000000000'}`, "/ defer", ""},
		{`{from: p, done: true, to: out}, {from: p, auto: true, to: far, guard: data.n > 0}`, "(auto) [else", ""},
		{`{from: a, event: e, to: b, guard: {in: c}}, {from: a, event: e, to: out, guard: {in: d}}`, "e [in d", "else"},
		{`{from: any, event: e, to: out}`, "any state until finished", "except"},
		{`{from: p, event: e, ignore: true}, {from: any, event: e, to: out}`, ">p</i>", "any of"},
	} {
		m, findings := spec.Parse("m.yaml", []byte(`{machine: m, data: {n: int}, initial: p, states: `+states+`, transitions: [`+test.rows+`]}`))
		for _, format := range []gen.DiagramFormat{gen.DiagramMermaid, gen.DiagramDOT} {
			text, err := gen.Diagram(gen.DiagramOptions{Format: format}, m)
			if err != nil {
				t.Fatal(err, findings)
			}
			if !strings.Contains(string(text), test.want) || test.unwanted != "" && strings.Contains(string(text), test.unwanted) {
				t.Errorf("%s: want %q and not %q:\n%s", test.rows, test.want, test.unwanted, text)
			}
		}
	}
}

func TestOnlyARowThatDependsOnTheOrderIsLabelledElse(t *testing.T) {
	for guards, want := range map[string]int{
		"data.ok; !data.ok":                            0,
		"data.n == 1; data.n == 2; data.N == 3":        0,
		"data.n < 5; data.n >= 5 && data.ok":           0,
		"data.n <= 10; data.n > 100":                   0,
		"data.n > 10; data.n > 5":                      1,
		"data.ok; data.n == 1; data.n == 2":            2,
		"data.n == 1; data.n == 2; data.n != 2":        1,
		"data.n == 1 || data.ok; data.n == 2":          1,
		"data.n == 1; data.n == 2; data.ok; data.n< 0": 2,
	} {
		src := "machine: m\ndata: {n: int, ok: bool}\ninitial: a\nstates: [a, b]\ntransitions:\n"
		for guard := range strings.SplitSeq(guards, "; ") {
			src += "- {from: a, event: e, to: b, guard: '" + guard + "'}\n"
		}
		m, findings := spec.Parse("m.yaml", []byte(src))
		for _, format := range []gen.DiagramFormat{gen.DiagramMermaid, gen.DiagramDOT, gen.DiagramTable} {
			text, err := gen.Diagram(gen.DiagramOptions{Format: format}, m)
			if err != nil {
				t.Fatal(err, findings)
			}
			if got := strings.Count(string(text), "else"); got != want {
				t.Errorf("%s: %d rows are labelled else, want %d:\n%s", guards, got, want, text)
			}
		}
	}
}

func TestASpecWithErrorsIsNotDrawn(t *testing.T) {
	m, _ := spec.Parse("m.yaml", []byte("machine: m"))
	if text, err := gen.Diagram(gen.DiagramOptions{}, m); err == nil {
		t.Errorf("got %s", text)
	}
}
