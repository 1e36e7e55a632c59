package use_test

import (
	"slices"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/resolve"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/internal/testkit/randomspec"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
	"github.com/fsmkit/fsmkit/spec/internal/read"
	"github.com/fsmkit/fsmkit/spec/internal/use"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

func asYAML(n *yamltree.Node) *yaml.Node {
	out := &yaml.Node{Kind: map[yamltree.Kind]yaml.Kind{yamltree.Scalar: yaml.ScalarNode, yamltree.List: yaml.SequenceNode, yamltree.Map: yaml.MappingNode}[n.Kind], Value: n.Text}
	for _, item := range n.Items {
		out.Content = append(out.Content, asYAML(item))
	}
	for _, entry := range n.Entries {
		out.Content = append(out.Content, asYAML(entry.Key), asYAML(entry.Value))
	}
	return out
}

func check(tree *yamltree.Node, report *source.Report) *model.Machine {
	m := read.Machine(tree, report)
	resolve.Table(m, report)
	return m
}

// An expansion needs nothing that a person could not type. That it means the right thing
// is for property_test to show.
func TestAnExpansionCanBeWrittenOut(t *testing.T) {
	t.Chdir(t.TempDir())
	host := []byte(`{machine: host, initial: "step one", states: {"step one": {use: used.yaml, was: first}}}`)
	compared, numbers := 0, randomspec.Numbers(4)
	for _, number := range numbers {
		drawn := randomspec.Draw(number, randomspec.Statechart)
		randomspec.Parse(t, drawn, spec.Parse) // for its false claims to be taken out
		scratch.Write(t, "used.yaml", drawn.YAML())
		used, findings := spec.Parse("host.yaml", host)
		if slices.ContainsFunc(findings, func(f spec.Finding) bool { return !f.Warning }) {
			continue
		}
		var report source.Report
		tree, _ := use.Expand(yamltree.Load("host.yaml", host, &report), check, &report)
		text, err := yaml.Marshal(asYAML(tree))
		if err != nil {
			t.Fatal(err)
		}
		written, findings := spec.Parse("written.yaml", text)
		// Whatever diff says of a spec against itself is not about uses.
		again, _ := spec.Parse("written.yaml", text)
		regardless, _ := spec.Diff(again, written)
		if changes, err := spec.Diff(used, written); err != nil || len(changes) != len(regardless) {
			t.Fatalf("spec %d: %v %v %v\n%s", number, err, changes, findings, text)
		}
		compared++
	}
	t.Log("compared", compared, "of", len(numbers))
	if compared < len(numbers)/2 {
		t.Error("most specs could not be used")
	}
}
