package bench

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/spec"
)

// invariantsSpec has n invariants, and n rows that set the field they read.
func invariantsSpec(n int) []byte {
	var b bytes.Buffer
	b.WriteString("machine: strict\ndata: {n: int}\ninitial: a\nstates: [a]\ninvariants:\n")
	for i := range n {
		fmt.Fprintf(&b, "  i%d: data.n != -%[1]d\n", i+1)
	}
	b.WriteString("transitions:\n")
	for i := range n {
		fmt.Fprintf(&b, "  - {from: a, event: e%d, set: {n: data.n + %[1]d}}\n", i+1)
	}
	return b.Bytes()
}

// anyRowsSpec has n states, each with a guarded row of its own, and n guarded
// rows from any state for the same event.
func anyRowsSpec(n int) []byte {
	var b bytes.Buffer
	b.WriteString("machine: wide\ndata: {n: int}\ninitial: s0\nstates:\n")
	for i := range n {
		fmt.Fprintf(&b, "  - s%d\n", i)
	}
	b.WriteString("transitions:\n")
	for i := range n {
		fmt.Fprintf(&b, "  - {from: s%d, event: go, to: s%d, guard: data.n < -%[1]d}\n", i, (i+1)%n)
		fmt.Fprintf(&b, "  - {from: any, event: go, to: s%d, guard: data.n == %[1]d}\n", i)
	}
	return b.Bytes()
}

// BenchmarkShapes generates specs in which two sizes multiply. One that is past
// a limit has no output.
func BenchmarkShapes(b *testing.B) {
	for _, shape := range []struct {
		name  string
		spec  func(n int) []byte
		sizes []int
	}{
		{"invariants", invariantsSpec, []int{100, 1000, 10_000}},
		{"any-rows", anyRowsSpec, []int{30, 300, 3000}},
	} {
		for _, n := range shape.sizes {
			b.Run(fmt.Sprintf("%s/n=%d", shape.name, n), func(b *testing.B) {
				dir, src, size := newModule(b), shape.spec(n), 0
				b.ReportAllocs()
				for b.Loop() {
					size = outputSize(b, dir, src)
				}
				b.ReportMetric(float64(size), "output-B")
			})
		}
	}
}

func outputSize(b *testing.B, dir string, src []byte) int {
	isLimit := func(f spec.Finding) bool { return f.Rule == "limit" }
	m, findings := spec.Parse("shape.yaml", src)
	files, more, err := gen.Generate(gen.Options{Dir: dir, Package: "main"}, m)
	switch findings = append(findings, more...); {
	case err == nil && len(files) == 1:
		return len(files[0].Content)
	case err != nil || !slices.ContainsFunc(findings, isLimit):
		b.Fatal(err, findings)
	}
	return 0
}
