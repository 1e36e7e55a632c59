// Package schema_test checks JSON Schemas: that of specs against the parser, and
// those that "fsmgen export" writes against generated code and TypeScript.
package schema_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/fsmkit/fsmkit/integration/internal/specs"
	"github.com/fsmkit/fsmkit/spec"
)

// compile also validates the schema against that of draft 7.
func compile(t *testing.T) *jsonschema.Schema {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(spec.Schema()))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", document); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("schema.json")
}

// asJSON reads YAML as an editor does: values have their YAML types, and keys
// are strings.
func asJSON(t *testing.T, text []byte) any {
	t.Helper()
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		t.Fatal(err)
	}
	var retag func(n *yaml.Node, isKey bool)
	retag = func(n *yaml.Node, isKey bool) {
		if n.Kind == yaml.ScalarNode && n.Tag != "!!merge" && (isKey || n.Tag == "!!timestamp") {
			n.Tag = "!!str"
		}
		for i, child := range n.Content {
			retag(child, n.Kind == yaml.MappingNode && i%2 == 0)
		}
	}
	retag(&root, false)
	var value any
	if err := root.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

func parses(text string) bool {
	_, findings := spec.Parse("m.yaml", []byte(text))
	return !slices.ContainsFunc(findings, func(f spec.Finding) bool { return !f.Warning })
}

func TestEverySpecInTheRepositoryIsAccepted(t *testing.T) {
	schema, all := compile(t), specs.All(t, "../..")
	for _, s := range all {
		if strings.HasPrefix(s.Name, "gen/testdata/findings.txtar/") {
			continue // these parse, but are wrong on purpose
		}
		if err := schema.Validate(asJSON(t, s.Text)); err != nil {
			t.Errorf("%s: %v", s.Name, err)
		}
	}
	t.Log(len(all), "specs")
}

func TestNamesThatYAMLReadsAsOtherTypes(t *testing.T) {
	schema := compile(t)
	for _, name := range []string{"404", "1.5", "0x1F", "1e3", "true", "False", "yes", "off", "null", "Null", "2030-01-01"} {
		text := fmt.Sprintf(`
machine: %[1]s
go: M
doc: %[1]s
types: {Kind: [%[1]s], Old: [{name: x, was: %[1]s}]}
data: {%[1]s: {type: int, go: F}}
initial: %[1]s
states: {%[1]s: {timeout: {after: 0, event: %[1]s, reset_on: [%[1]s]}}, other: }
events: {%[1]s: {go: E}}
transitions:
  - {from: [%[1]s], event: %[1]s, to: %[1]s, set: {%[1]s: 1}}
  - {from: other, event: [%[1]s], guard: {if: true, else: %[1]s}, ignore: yes}
claims: [{from: %[1]s, never: other}]
`, name)
		if !parses(text) {
			t.Errorf("the parser refuses %s", text)
		}
		if err := schema.Validate(asJSON(t, []byte(text))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSchemaAndParserAgreeOnShapes(t *testing.T) {
	const head = "machine: m\ninitial: a\n"
	const flat = head + "states: [a, b]\n"
	row := func(keys string) string {
		return flat + "data: {n: int}\ntransitions: [{from: a, event: e, " + keys + "}]"
	}
	valid := []string{
		flat,
		flat + "events:\ndata:\ntypes:\nimports:\ntransitions:\ninvariants:\nclaims:\ndoc:",
		flat + "imports: [time, {u: net/url}]\nviews: on",
		flat + "events: {e: {allow: unused-event}, f: }",
		head + "states: {a: &shared {doc: x}, b: {<<: *shared, final: true}}",
		row("to: b, ignore: false"),
		row("to: [b], auto: false, guard: [{in: a}, {not_in: b, else: no}]"),
		row("defer: true"),
		flat + "transitions: [{from: a, auto: true, to: b}]",
		flat + "claims: [{never_together: [a, b]}]",
		head + "states: {a: {parallel: true, states: {b: , h: {history: shallow, initial: b}}}}",
		head + "states: [a]\ntransitions: [{from: a, event: [e, f], set: {}}]\ntimeout: [{after: 2d, event: e}, {at: when(), event: f}]",
		row("set: {n: 1}, guard: [true, {if: false}]"),
		flat + "data: {n: {type: int, backfill: 1, omit_zero: no}, o: {type: int, retired: true}, p: {type: int, omit_zero: true}}",
		flat + "types: {T: {backfill: int, retired: bool, omit_zero: {type: bool}, if: int, name: int}}",
		head + "states: {a: {was: {name: c}}, b: {was: [d, {name: c, if: true}]}}",
		head + "states: {a: {parallel: true, states: {r: {initial: b, states: [b, c], backfill: [{name: c, if: true}, b]}}}}",
	}
	invalid := []string{
		"[machine]",
		head,
		"machine: m\nstates: [a]",
		head + "states: []",
		head + "states: a",
		head + "states: [a, any]",
		head + "states: {a: , any: }",
		head + "states: [a, {b: {final: true}}]",
		head + "states: {a: {final: maybe}}",
		head + "states: {a: {args: {n: int}}}",
		head + "states: {a: {states: [b]}}",
		head + "states: {a: {initial: a}}",
		head + "states: {a: {allow: [unused-event]}}",
		flat + "transition: []",
		flat + "events: {e: {final: true}}",
		flat + "data: {n: }",
		flat + "data: {n: {optional: true}}",
		flat + "data: [n]",
		flat + "types: {Kind: []}",
		flat + "types: {Kind: string}",
		flat + "types: {Kind: [{was: x}]}",
		flat + "imports: time",
		flat + "timeout: {after: 1s}",
		flat + "timeout: 1s",
		flat + "invariants: [true]",
		flat + "claims: [{from: a, only_through: b}]",
		flat + "claims: [{from: a, never: b, to: b}]",
		flat + "transitions: [{event: e, to: b}]",
		flat + "transitions: [{from: [], event: e, to: b}]",
		row("doc: does nothing"),
		row("ignore: false"),
		row("to: b, ignore: true"),
		row("to: []"),
		row("to: b, auto: true"),
		row("to: b, defer: true"),
		row("to: b, guard: {in: a, if: true}"),
		row("to: b, guard: {in: [a]}"),
		flat + "transitions: [{from: a, auto: true, set: {}}]",
		flat + "transitions: [{from: a, to: b}]",
		flat + "parallel: true",
		flat + "claims: [{never_together: [a]}]",
		flat + "claims: [{never_together: [a, b], from: a}]",
		head + "states: {a: {parallel: true}}",
		head + "states: {a: {parallel: true, initial: b, states: [b]}}",
		head + "states: {a: {initial: b, states: {b: , h: {history: true}}}}",
		head + "states: {a: {initial: b, states: {b: , h: {history: deep, final: true}}}}",
		row("to: b") + "\ntimeout: {after: 1s, at: when(), event: e}",
		row("to: b, when: true"),
		row("to: b, guard: []"),
		row("to: b, guard: {else: no}"),
		row("set: {n: [1]}"),
		flat + "data: {n: {type: int, backfill: 1, omit_zero: true}}",
		flat + "data: {n: {type: int, backfill: [1]}}",
		flat + "data: {n: {type: int, retired: maybe}}",
		flat + "data: {n: {type: int, was: [{name: o}]}}",
		head + "states: {a: {was: [{if: true}]}}",
		head + "states: {a: {was: [{name: c, else: no}]}}",
		head + "states: {a: {parallel: true, states: {r: {initial: b, states: [b], backfill: []}}}}",
	}
	schema := compile(t)
	for _, text := range slices.Concat(valid, invalid) {
		want := slices.Contains(valid, text)
		if err := schema.Validate(asJSON(t, []byte(text))); (err == nil) != want || parses(text) != want {
			t.Errorf("%s\nwant valid to be %t; the parser says %t, and the schema: %v", text, want, parses(text), err)
		}
	}
}
