// Package diagrams_test shows fsmgen's diagrams to the programs that draw them.
package diagrams_test

import (
	"encoding/xml"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/integration/internal/specs"
	"github.com/fsmkit/fsmkit/integration/internal/tools"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/testkit/randomspec"
	"github.com/fsmkit/fsmkit/spec"
)

func TestDiagramsShowTheUsersText(t *testing.T) {
	renderers := []struct {
		name   string
		format gen.DiagramFormat
		render func(*testing.T, []string) []rendering
	}{
		{"Graphviz", gen.DiagramDOT, graphviz},
		{"Mermaid11", gen.DiagramMermaid, node("mermaid11")},
		{"Mermaid13", gen.DiagramMermaid, node("mermaid13")},
		{"Markdown", gen.DiagramTable, node("markdown")},
	}
	all := slices.Concat(specs.All(t, "../.."), punctuation(t), randomCharts(t))
	for _, tool := range renderers {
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

// missing returns the states, histories, events and short guards on arrows that are not
// shown. Spaces do not count, because lines are wrapped.
func missing(machine *spec.Machine, shown string) []string {
	m := (*model.Handle)(machine).Machine()
	var want []string
	for _, s := range m.States {
		want = append(want, s.Text)
	}
	for route, event := range routes(m) {
		row := route.Row
		want = append(want, event.Text)
		for _, history := range route.Resumed {
			want = append(want, history.Text)
		}
		for _, guard := range row.Guards {
			text := guard.Text()
			if guard.If != nil {
				text = guard.If.Source(guard.If.Node.Pos(), guard.If.Node.End())
			}
			if row.To != nil && len(text) <= 100 {
				want = append(want, "["+text+"]")
			}
		}
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	shown = squeeze(shown)
	return slices.DeleteFunc(want, func(text string) bool { return strings.Contains(shown, squeeze(text)) })
}

// routes leaves out the rows that earlier ones hide everywhere, since those are not drawn.
func routes(m *model.Machine) iter.Seq2[*model.Route, *model.Event] {
	return func(yield func(*model.Route, *model.Event) bool) {
		for _, event := range m.EventsAndAuto() {
			for _, cell := range event.Cells {
				if slices.ContainsFunc(cell.Routes, func(r *model.Route) bool { return !yield(r, event) }) {
					return
				}
			}
		}
	}
}

// randomCharts have arrows between states of every kind and depth.
func randomCharts(t *testing.T) (all []specs.Spec) {
	t.Helper()
	for _, number := range randomspec.Numbers(4) {
		all = append(all, specs.Spec{Name: fmt.Sprint("random chart ", number), Machine: randomspec.Parse(t, randomspec.Draw(number, randomspec.Structure), spec.Parse)})
	}
	return all
}

func TestAStateIsFoundInTheSVGByItsNumber(t *testing.T) {
	tools.Need(t, "dot", "install Graphviz")
	machine, _, err := spec.Load("../../gen/internal/diagram/testdata/player.yaml")
	if err != nil {
		t.Fatal(err)
	}
	source, err := gen.Diagram(gen.DiagramOptions{Format: gen.DiagramDOT}, machine)
	if err != nil {
		t.Fatal(err)
	}
	svg, warnings := runDot(t, string(source))
	var picture struct {
		Groups []struct {
			ID    string   `xml:"id,attr"`
			Texts []string `xml:"text"`
		} `xml:"g>g"`
	}
	if err := xml.Unmarshal(svg, &picture); err != nil {
		t.Fatal(err, warnings)
	}
	var got, want []string
	for _, group := range picture.Groups {
		if strings.HasPrefix(group.ID, "state-") {
			got = append(got, group.ID+" "+strings.TrimSuffix(group.Texts[0], " (parallel)"))
		}
	}
	for i, name := range strings.Fields("off on playback stopped running loading playing ended sound loud muted lamp updating broken") {
		want = append(want, fmt.Sprint("state-", i+1, " ", name))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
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
