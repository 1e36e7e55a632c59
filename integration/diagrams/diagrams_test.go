// Package diagrams_test shows fsmgen's diagrams to the programs that draw them.
package diagrams_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/integration/internal/specs"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/spec"
)

func TestDiagramsShowTheUsersText(t *testing.T) {
	tools := []struct {
		name   string
		format gen.DiagramFormat
		render func(*testing.T, []string) []rendering
	}{
		{"Graphviz", gen.DiagramDOT, graphviz},
		{"Mermaid11", gen.DiagramMermaid, node("mermaid11")},
		{"Mermaid13", gen.DiagramMermaid, node("mermaid13")},
		{"Markdown", gen.DiagramTable, node("markdown")},
	}
	all := append(specs.All(t, "../.."), punctuation(t)...)
	for _, tool := range tools {
		t.Run(tool.name, func(t *testing.T) {
			t.Parallel()
			var sources []string
			var drawn []specs.Spec
			for _, s := range all {
				source, err := gen.Diagram(gen.DiagramOptions{Format: tool.format}, s.Machine)
				if err != nil {
					t.Fatal(err)
				}
				if !slices.Contains(sources, string(source)) {
					sources, drawn = append(sources, string(source)), append(drawn, s)
				}
			}
			for i, result := range tool.render(t, sources) {
				if result.Error != "" {
					t.Errorf("%s: %s\n%s", drawn[i].Name, result.Error, sources[i])
				} else if lost := missing(drawn[i].Machine, result.Shown); len(lost) > 0 {
					t.Errorf("%s does not show %q, but:\n%s", drawn[i].Name, lost, result.Shown)
				}
			}
			t.Log(len(sources), "diagrams")
		})
	}
}

// missing returns the states, events and short guards on arrows that are not
// shown. Spaces do not count, because lines are wrapped.
func missing(machine *spec.Machine, shown string) []string {
	m := (*model.Handle)(machine).Machine()
	var want []string
	for _, s := range m.States {
		want = append(want, s.Text)
	}
	for _, row := range m.Rows {
		for _, event := range row.Events {
			want = append(want, event.Text)
		}
		for _, guard := range row.Guards {
			if guard.If == nil || row.Auto {
				continue
			}
			if text := guard.If.Source(guard.If.Node.Pos(), guard.If.Node.End()); row.To != nil && len(text) <= 100 {
				want = append(want, "["+text+"]")
			}
		}
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	shown = squeeze(shown)
	return slices.DeleteFunc(want, func(text string) bool { return strings.Contains(shown, squeeze(text)) })
}

// punctuation returns a spec for each ASCII sign. It has the sign alone, doubled,
// and at both ends of a word, in each place where text is drawn.
func punctuation(t *testing.T) (all []specs.Spec) {
	t.Helper()
	for sign := '!'; sign <= '~'; sign++ {
		if unicode.IsLetter(sign) || unicode.IsDigit(sign) {
			continue
		}
		name := func(pattern string) string { return fmt.Sprintf("%q", strings.ReplaceAll(pattern, "?", string(sign))) }
		text := fmt.Sprintf(`
machine: m
initial: %[1]s
states:
  %[1]s: {go: A}
  %[2]s:
    initial: %[3]s
    states: [%[3]s, %[4]s]
  %[5]s: {go: B}
events: {%[6]s: , %[7]s: , %[8]s: }
transitions:
  - {from: %[1]s, event: %[6]s, to: %[2]s}
  - {from: %[3]s, event: %[7]s, to: %[4]s, guard: %[9]q}
  - {from: %[5]s, event: %[8]s, ignore: true}
`, name("?"), name("?parent?"), name("??a??"), name("? b ?"), name("???"), name("?e?f?"), name("g??h"), name("i ? j?"), "f("+name("?k?")+")")
		m, findings := spec.Parse("m.yaml", []byte(text))
		if slices.ContainsFunc(findings, func(f spec.Finding) bool { return !f.Warning }) {
			t.Fatal(findings)
		}
		all = append(all, specs.Spec{Name: "the spec for " + string(sign), Machine: m})
	}
	return all
}
