package schema_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

// TestExport takes the flags of randomspec: with FSMKIT_LONG=1, -specs 100 tries many more.
func TestExport(t *testing.T) {
	long.Only(t)
	p := buildPlayer(t)
	written := p.run(t, "write", nil)
	t.Run("what is written is valid", func(t *testing.T) { testWritten(t, p, written) })
	t.Run("what is valid is read whole", func(t *testing.T) { testMutants(t, p, written) })
	t.Run("cases", func(t *testing.T) { testCases(t, p) })
	t.Run("TypeScript", func(t *testing.T) { testTypeScript(t, p, written) })
}

func testWritten(t *testing.T, p *player, written []value) {
	for _, v := range written {
		if err := p.schemaOf(v).Validate(parse(t, v.JSON)); err != nil {
			t.Fatalf("%s wrote %s: %v", v.Machine, v.JSON, err)
		}
	}
	// A walk passes over what cannot be saved, so it might have shown nothing.
	for machine, parts := range map[string][]string{
		"Kinds": {
			`"state":"basics"`, `"state":"standard"`, `"state":"lists"`, `"state":"maps"`, `"state":"structs"`, `"state":"foreign"`,
			`"prev":null`, `"wrapped":null`, `"states":null`, `"inner":{`, `"Maybe":`, `"flag":"true"`, `"next":{`,
		},
		"Opaque": {`"point":[`, `"hexes":["ff"`, `"other_state":"open"`, `"other_machine":null`, `"::1":`},
		"Parcel": {`"state":"packed_abroad"`, `"gift":true`},
		"Chart": {
			`"bank":"agreed"`, `"payment":"paid"`, `"resume":{`, `"restart":{`, `"last_payment":{"state":"paying"`,
			`"whole_payment":{"state":"paying"`, `"deferred":[`, `"state":"closed"`,
		},
	} {
		for _, part := range parts {
			if !slices.ContainsFunc(written, func(v value) bool { return v.Machine == machine && bytes.Contains(v.JSON, []byte(part)) }) {
				t.Errorf("%s never wrote %s", machine, part)
			}
		}
	}
	if slices.ContainsFunc(written, func(v value) bool { return bytes.Contains(v.JSON, []byte(`:[255]`)) }) {
		t.Error("a Hex in a map was written as a number, which it cannot read")
	}
	t.Log(len(written), "values of", len(p.exports), "machines")
}

// testMutants spoils each part of what was written. Where the schema has no objection,
// the generated code must have none either, and must find nothing missing.
func testMutants(t *testing.T, p *player, written []value) {
	written = slices.DeleteFunc(slices.Clone(written), func(v value) bool { return v.Machine == "Opaque" })
	mutators := map[string]*mutator{}
	for name := range p.exports {
		mutators[name] = newMutator()
	}
	for _, v := range written {
		mutators[v.Machine].learn(parse(t, v.JSON))
	}
	var valid []value
	invalid := 0
	for _, v := range written {
		tree := parse(t, v.JSON)
		mutators[v.Machine].mutate(tree, func() {
			if p.schemaOf(v).Validate(tree) != nil {
				invalid++
				return
			}
			text, err := json.Marshal(tree)
			must(t, err)
			valid = append(valid, value{Machine: v.Machine, IsEvent: v.IsEvent, JSON: text})
		})
	}
	read := p.run(t, "read", valid)
	if len(read) != len(valid) || len(valid) == 0 || invalid == 0 {
		t.Fatalf("of %d valid mutants %d were read, and %d were invalid", len(valid), len(read), invalid)
	}
	for i, v := range valid {
		if read[i].Error != "" {
			t.Fatalf("the schema of %s allows %s: %s", v.Machine, v.JSON, read[i].Error)
		}
		if key := gained(parse(t, v.JSON), parse(t, read[i].JSON)); key != "" {
			t.Fatalf("the schema of %s lets %s lack %s", v.Machine, v.JSON, key)
		}
	}
	t.Log(len(valid), "valid mutants, and", invalid, "invalid")
}

func testCases(t *testing.T, p *player) {
	parcel := func(state, data string) value {
		return value{Machine: "Parcel", JSON: fmt.Appendf(nil, `{"state":%q,"version":1,"data":{%s}}`, state, data)}
	}
	event := func(machine, name, args string) value {
		return value{Machine: machine, IsEvent: true, JSON: fmt.Appendf(nil, `{"event":%q,"args":{%s}}`, name, args)}
	}
	at := func(time string) value {
		return event("Kinds", "standard", `"at":"`+time+`","ttl":1,"raw":1,"number":1,"huge":1,"bytes":""`)
	}
	holding := func(count int) value {
		held := strings.Repeat(`,{"event":"ship","args":{}}`, count)[1:]
		return value{Machine: "Chart", JSON: fmt.Appendf(nil, `{"state":"closed","version":1,"data":{"deferred":[%s]}}`, held)}
	}
	for _, group := range []struct {
		name        string
		valid, read bool
		values      []value
	}{
		{"today's", true, true, []value{
			parcel("open", `"zone":"","cents":1`),
			parcel("open", `"zone":"home","cents":1,"note":""`),
			event("Parcel", "pay", `"cents":1`),
			event("Kinds", "sign in", `"user":"a"`),
			event("Kinds", "sign in", `"user":"a","hint":"b","password":"c"`),
			holding(fsmimpl.MaxDeferred),
			at("2030-01-02T03:04:59.5-01:30"),
		}},
		{"an earlier spec's", false, true, []value{
			parcel("packed", `"zone":"home","cents":1,"item":{"grams":1}`),
			parcel("open", `"area":"home","cents":1`),
			parcel("open", `"zone":"far","cents":1`),
			parcel("open", `"zone":"home"`),
			parcel("open", `"zone":"home","cents":1,"euros":1`),
			parcel("packed_home", `"zone":"home","cents":1,"item":{"kilos":1}`),
			event("Parcel", "wrap", `"item":{"grams":1}`),
		}},
		{"what no schema can rule out", true, false, []value{
			event("Parcel", "pay", `"cents":1.0`),
			event("Parcel", "pay", `"cents":3e10`),
			event("Parcel", "pay", `"cents":9223372036854775808`),
			at(`2030-01-02T03:04:05\u002b01:00`),
		}},
		{"wrong", false, false, []value{
			parcel("open", `"zone":"moon","cents":1`),
			parcel("open", `"zone":"home","cents":1,"item":{"grams":1}`),
			event("Parcel", "pay", ``),
			event("Parcel", "pay", `"cents":1,"euros":1`),
			event("Parcel", "pack", `"item":{}`),
			event("Parcel", "pack", `"item":{"grams":1,"kilos":1}`),
			event("Kinds", "sign in", `"user":"a","conn":{}`),
			holding(fsmimpl.MaxDeferred + 1),
			at("2030-01-02t03:04:05Z"),
			at("2030-01-02T03:04:05z"),
			at("2016-12-31T23:59:60Z"),
		}},
	} {
		for i, read := range p.run(t, "read", group.values) {
			v := group.values[i]
			if err := p.schemaOf(v).Validate(parse(t, v.JSON)); (err == nil) != group.valid || (read.Error == "") != group.read {
				t.Errorf("%s %s is %s, but the schema says %v, and the code %q", v.Machine, v.JSON, group.name, err, read.Error)
			}
		}
	}
}

// regions returns the schema of a machine with so many regions, each of two states with a field.
func regions(t *testing.T, count int) export {
	text := "machine: wide\ninitial: all\nstates:\n  all:\n    parallel: true\n    states:\n      back: {history: deep}\n"
	for i := range count {
		text += fmt.Sprintf("      r%[1]d: {initial: a%[1]d, states: {a%[1]d: , b%[1]d: {data: {f%[1]d: int}}}}\n", i)
	}
	m, findings := spec.Parse("wide.yaml", []byte(text+"events: {e: }"))
	succeed(t, findings, nil)
	_, e := exportOf(t, scratch.Module(t), m)
	return e
}

func TestExportGrowsWithTheSumOfRegions(t *testing.T) {
	if ten, twenty := len(regions(t, 10).text), len(regions(t, 20).text); twenty > 2*ten {
		t.Errorf("the schema of 10 regions has %d bytes, and that of 20 has %d", ten, twenty)
	}
}
