package randomspec

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A Parser is spec.Parse. Tests pass it in, because nothing under internal imports a
// package that imports internal.
type Parser[Spec any] func(filename string, src []byte) (Spec, []source.Finding)

// Parse takes out of m the claims that the compiler finds false, and returns the spec
// that is left. Any other error fails the test.
func Parse[Spec any](t *testing.T, m *Machine, parse Parser[Spec]) Spec {
	src := m.YAML()
	_, findings := parse(m.file(), src)
	firstClaim := bytes.Count(src, []byte("\n")) - len(m.claims) + 1
	for _, f := range slices.Backward(findings) {
		if f.Rule == "false-claim" {
			i := f.Line - firstClaim
			m.claims = slices.Delete(m.claims, i, i+1)
		}
	}
	parsed, findings := parse(m.file(), m.YAML())
	// Warnings are expected, since random specs have unreachable states.
	errs := filter(findings, func(f source.Finding) bool { return !f.Warning })
	if len(errs) > 0 {
		t.Fatalf("a valid spec was refused: %v\n%s", errs, m.YAML())
	}
	return parsed
}

func (m *Machine) file() string { return fmt.Sprintf("spec%d.yaml", m.Number) }
