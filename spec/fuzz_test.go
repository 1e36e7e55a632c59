package spec_test

import (
	"os"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/spec"
)

func FuzzParse(f *testing.F) {
	for _, file := range append(faultySpecs(f, "findings", doorHead), faultySpecs(f, "charts", orderHead)...) {
		f.Add(file.Data)
	}
	tasks, err := os.ReadFile("../tasks.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(tasks)
	f.Fuzz(func(t *testing.T, src []byte) {
		m, findings := spec.Parse("fuzz.yaml", src)
		if m == nil {
			t.Fatal("no machine")
		}
		for _, finding := range findings {
			placed := finding.File == "fuzz.yaml" && finding.Line >= 1 && finding.Line <= len(src)+1 && finding.Column >= 1
			if !placed || finding.Rule == "" || finding.Message == "" || strings.Contains(finding.Message, "\n") {
				t.Errorf("malformed finding %#v", finding)
			}
		}
	})
}
