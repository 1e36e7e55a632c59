package main

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/spec"
)

// An edit replaces the one place in a file that has some text.
type edit struct{ file, old, new string }

// A change makes the next release. Between them they have all the steps of docs/changing-a-spec.md,
// and each needs an Upgrade.
type change struct {
	release
	edits []edit
	// allow has the rules that fsmgen diff --values --rolling is told to accept.
	allow []string
	// stopFirst means that the manual has the old processes stop before the new ones start.
	stopFirst bool
}

// teach adds two fields, an index and a timeout, and is the first half of a rename.
var teach = &change{
	release: release{name: "teach", order: today.order},
	edits: []edit{
		{"order.yaml", "  pay_by: time.Time\n", `  pay_by: {type: time.Time, was: [due]}
  currency: {type: string, omit_zero: true, index: true}
  note: {type: string, omit_zero: true}
`},
		{"order.yaml", "  on_hold:\n", "  on_hold: {timeout: {after: 30d, event: release}}\n"},
		{"api.go", "Handler(mux)", "Handler(withChecks(mux, orders))"},
	},
}

// use requires one of those fields, removes the other, and finishes the rename.
var use = &change{
	release: release{name: "use", order: `{"customer": "$CUSTOMER", "cents": 1250, "due": "$PAY_BY", "currency": "EUR"}`},
	edits: []edit{
		{"order.yaml", "omit_zero: true, index: true", `backfill: '"EUR"', index: true`},
		{"order.yaml", "invariants:\n", "invariants:\n  has_a_currency: data.currency != \"\"\n"},
		{"order.yaml", "note: {type: string, omit_zero: true}", "note: {type: string, retired: true}"},
		{"order.yaml", "pay_by: {type: time.Time, was: [due]}", "due: {type: time.Time, was: [pay_by]}"},
		{"order.yaml", "data.pay_by", "data.due"},
		{"api.go", "PayBy:", "Due:"},
	},
	allow: []string{"backfill-changed", "invariant-added", "rolling-loss"},
}

// reshape retypes a field, splits a state, and adds a region and a field that is always saved.
var reshape = &change{
	release: release{name: "reshape", order: `{"customer": "$CUSTOMER", "amount": 12.5, "due": "$PAY_BY", "currency": "EUR", "gift": false}`},
	edits: []edit{
		{"order.yaml", "  cents: int64\n", `  cents: {type: int64, retired: true}
  amount: {type: float64, backfill: float64(data.cents) / 100}
  gift: bool
`},
		{"order.yaml", "data.cents > 0", "data.amount > 0"},
		{"jobs.go", "order.Cents", "int64(order.Amount*100)"},

		{"order.yaml", "initial: packing\n        states: {packing: , shipped: , delivered: {final: true}}\n", `initial: standard
        states:
          express: {was: [{name: packing, if: data.customer == "customer-0"}]}
          standard: {was: [packing]}
          shipped:
          delivered: {final: true}
      billing: {initial: unbilled, states: {unbilled: , billed: {final: true}}, backfill: unbilled}
`},
		{"order.yaml", "from: packing, event: ship", "from: [express, standard], event: ship"},
		{"order.yaml", "from: packing, event: deliver", "from: [express, standard], event: deliver"},
		{"order.yaml", "transitions:\n", `transitions:
  - {from: standard, auto: true, to: express, guard: data.customer == "customer-0"}
  - {from: unbilled, auto: true, to: billed, guard: {in: delivered}}
`},
	},
	allow:     []string{"invariant-changed"},
	stopFirst: true,
}

// tidy merges those states again, takes that field back, deletes a retired one, and has a
// parcel count as delivered after a second.
var tidy = &change{
	release: release{name: "tidy", order: `{"customer": "$CUSTOMER", "amount": 12.5, "due": "$PAY_BY", "currency": "EUR"}`},
	edits: []edit{
		{"order.yaml", "          express: {was: [{name: packing, if: data.customer == \"customer-0\"}]}\n", ""},
		{"order.yaml", "was: [packing]", "was: [packing, express]"},
		{"order.yaml", "  - {from: standard, auto: true, to: express, guard: data.customer == \"customer-0\"}\n", ""},
		{"order.yaml", "[express, standard], event: ship", "standard, event: ship"},
		{"order.yaml", "[express, standard], event: deliver", "standard, event: deliver"},
		{"order.yaml", "gift: bool", "gift: {type: bool, retired: true}"},
		{"order.yaml", "  note: {type: string, retired: true}\n", ""},
		{"order.yaml", "          shipped:\n", "          shipped: {timeout: {after: 1s, event: deliver}}\n"},
	},
	allow: []string{"retired-dropped", "rolling-loss"},
}

// buildReleases applies the changes in turn to today's files, has diff judge each, and builds it.
func buildReleases(t *testing.T, changes ...*change) {
	files := map[string]string{"checks.go": string(must(os.ReadFile("testdata/checks.go")))}
	for _, name := range []string{"order.yaml", "api.go", "jobs.go"} {
		files[name] = string(must(os.ReadFile(name)))
	}
	var sources []map[string]string
	for _, c := range changes {
		older := parse(t, files["order.yaml"])
		for _, e := range c.edits {
			if n := strings.Count(files[e.file], e.old); n != 1 {
				t.Fatalf("%s: %s has %q %d times", c.name, e.file, e.old, n)
			}
			files[e.file] = strings.Replace(files[e.file], e.old, e.new, 1)
		}
		newer := parse(t, files["order.yaml"])
		c.checkDiff(t, older, newer)
		generated, findings, err := gen.Generate(gen.Options{Dir: "."}, newer)
		if err != nil || len(findings) > 0 {
			t.Fatal(c.name, err, findings)
		}
		files["order_fsm.go"] = string(generated[0].Content)
		sources = append(sources, maps.Clone(files))
	}
	if t.Failed() {
		t.FailNow()
	}
	for i, c := range changes {
		c.program = build(t, sources[i])
	}
}

func parse(t *testing.T, text string) *spec.Machine {
	m, findings := spec.Parse("order.yaml", []byte(text))
	if len(findings) > 0 {
		t.Fatal(findings)
	}
	return m
}

func (c *change) checkDiff(t *testing.T, older, newer *spec.Machine) {
	rolls, needsUpgrade := true, false
	changes := must(spec.DiffWith(older, newer, spec.DiffOptions{Values: true, Rolling: true, Allow: c.allow}))
	for _, found := range changes {
		rolls, needsUpgrade = rolls && !found.Breaking, needsUpgrade || found.Upgrade
		if found.Breaking && (!c.stopFirst || found.Breaks != "rolling") {
			t.Errorf("%s: %v", c.name, found)
		}
	}
	for _, rule := range c.allow {
		if !slices.ContainsFunc(changes, func(found spec.Change) bool { return found.Rule == rule }) {
			t.Errorf("%s has no need to allow %s", c.name, rule)
		}
	}
	if rolls == c.stopFirst || !needsUpgrade {
		t.Errorf("%s: diff says that it rolls: %t, and needs an Upgrade: %t", c.name, rolls, needsUpgrade)
	}
}

// build returns the path of a shop that has these files in place of its own.
func build(t *testing.T, files map[string]string) string {
	dir, replace := t.TempDir(), map[string]string{}
	for name, text := range files {
		replace[name] = filepath.Join(dir, name)
		check(os.WriteFile(replace[name], []byte(text), 0o600))
	}
	overlay, program := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "shop")
	check(os.WriteFile(overlay, must(json.Marshal(map[string]map[string]string{"Replace": replace})), 0o600))
	// Optimising would take most of the test's time.
	cmd := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlay, "-buildvcs=false", "-gcflags=-N -l -dwarf=false", "-ldflags=-s", "-o", program)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return program
}
