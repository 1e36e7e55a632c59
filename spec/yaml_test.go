package spec_test

import (
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/spec"
)

func parseValid(t testing.TB, src string) *spec.Machine {
	t.Helper()
	m, findings := spec.Parse("door.yaml", []byte(src))
	for _, finding := range findings {
		if !finding.Warning {
			t.Fatal(finding)
		}
	}
	return m
}

func TestGuardsKeepTheirText(t *testing.T) {
	const row = doorHead + "data: {x: bool}\ntransitions:\n- from: closed\n  event: push\n  to: open\n  guard: "
	for _, test := range []struct{ src, condition, reason string }{
		{row + "{if: data.x, else: is it locked?}", "data.x", "is it locked?"},
		{row + "{else: why ? who?? me, if: data.x}", "data.x", "why ? who?? me"},
		{row + "[{? if : 'f(\"a?\")',\n    ? else : locked?\n    or stuck?}] # sure?", `f("a?")`, "locked? or stuck?"},
		{"%YAML 1.2\n---\n" + row + "data.x", "data.x", ""},
		{"# A door.\r\n\r\n%YAML 1.2 # as the editor has it\r\n---\r\n" + row + "{if: data.x, else: 1.2?}", "data.x", "1.2?"},
		{"%YAML 1.1\n---\n" + row + "data.x", "data.x", ""},
		{row + "&g\n    '!data.x'", "!data.x", ""},
		{row + "&g # careful!\n    data.x", "data.x", ""},
		{row + "&g\n    !!str data.x", "data.x", ""},
		{row + "&g >-\n    ! data.x", "! data.x", ""},
		{row + "!!seq [data.x]", "data.x", ""},
	} {
		guard := (*model.Handle)(parseValid(t, test.src)).Machine().Rows[0].Guards[0]
		if guard.If.Text != test.condition || guard.Else != test.reason {
			t.Errorf("%s\nhas the guard %q, else %q; want %q, else %q", test.src, guard.If.Text, guard.Else, test.condition, test.reason)
		}
	}
}

func TestNamesKeepTheirPunctuation(t *testing.T) {
	const src = "machine: m\ninitial: a\nstates: {a, c:, order:paid, ready?}\ntransitions:\n" +
		"- {from: a, event: e, to: 'c:'}\n- {from: c:, event: e, to: order:paid}\n- {from: order:paid, event: e, to: ready?}"
	var names []string
	for _, s := range (*model.Handle)(parseValid(t, src)).Machine().States {
		names = append(names, s.Text)
	}
	if got, want := strings.Join(names, " "), "a c: order:paid ready?"; got != want {
		t.Errorf("the states are %q, want %q", got, want)
	}
}
