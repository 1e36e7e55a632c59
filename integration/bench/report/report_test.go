package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// sample is made-up output in which a move takes 2 ns, or 500 for looplab.
func sample() string {
	var b strings.Builder
	b.WriteString("goos: linux\ngoarch: amd64\ncpu: Abacus\n")
	for _, c := range contenders {
		ns := 2
		if c == looplab {
			ns = 500
		}
		for _, name := range []string{"Accepted", "Refused", "Create"} {
			fmt.Fprintf(&b, "Benchmark%s/%s-8 \t 100\t %d ns/op\t 0.5000 mallocs/op\n", name, c.name, ns)
		}
		fmt.Fprintf(&b, "BenchmarkAccepted/%s \t 100\t 9000 ns/op\n", c.name)
		fmt.Fprintf(&b, "BenchmarkMemory/%s-8 \t 1\t 40.14 B/machine\n", c.name)
	}
	for states, n := range map[int]int{3: 1, 100: 2, 1000: 14} {
		fmt.Fprintf(&b, "BenchmarkGenerate/states=%d-8 1 %[2]d000000 ns/op %[2]d000000 B/op %[2]d000000 peak-B\n", states, n)
		fmt.Fprintf(&b, "BenchmarkMaze/states=%d-8 1 %[2]d ns/op %[2]d build-s\n", states, n)
	}
	return b.String() + "PASS\n"
}

func TestReport(t *testing.T) {
	var out strings.Builder
	path := filepath.Join(t.TempDir(), "chart.svg")
	if err := run(strings.NewReader(sample()), &out, path); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"Abacus, linux/amd64\n",
		"| looplab/fsm | yes | 500 | 0.5 | 500 | 0.5 | 500 | 40 |\n",
		"| looplab/fsm ÷ fsmkit, methods | 250 | ≥ 100 | yes |\n",
		"| cocoonspace/fsm ÷ fsmkit, methods | 1.00 | ≥ 10 | no |\n",
		"| fsmkit, methods ÷ by hand, methods | 1.00 | ≤ 1.25 | yes |\n",
		"| Generating, ms | 1.00 | 2.00 | 14.0 | 7.00 | 13.0 | ≤ 12 | no |\n",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the report lacks %q:\n%s", want, &out)
		}
	}

	src, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Dots []struct {
			X float64 `xml:"cx,attr"`
		} `xml:"g>circle"`
	}
	if err := xml.Unmarshal(src, &svg); err != nil || len(svg.Dots) != len(contenders) {
		t.Fatalf("got %d dots and %v:\n%s", len(svg.Dots), err, src)
	}
	// The axis runs from 1 to 1000, so 2 is at log(2)/3 of it, and 500 as far from its end.
	if first, last := svg.Dots[0].X, svg.Dots[len(svg.Dots)-1].X; first != 296.2 || last != 663.8 {
		t.Errorf("the first and last dots are at %v and %v", first, last)
	}
}

func TestReportRefusesAnIncompleteRun(t *testing.T) {
	for input, want := range map[string]string{
		"":                  "no ns/op for BenchmarkAccepted/hand-methods",
		sample() + "FAIL\n": "the benchmarks failed",
		strings.ReplaceAll(sample(), "build-s", "other"): "no build-s for BenchmarkMaze/states=3",
	} {
		var out strings.Builder
		if err := run(strings.NewReader(input), &out, ""); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("got %v and %q, want only an error with %q", err, &out, want)
		}
	}
}
