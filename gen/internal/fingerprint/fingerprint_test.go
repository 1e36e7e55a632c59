package fingerprint_test

import (
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/gen/internal/fingerprint"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/spec"
)

const cart = `machine: cart
imports: [time]
types: {Size: [small, large]}
data: {total: int, size: Size, wait: time.Duration}
initial: open
states:
  open: {timeout: {after: 1h, event: close}}
  shut: {final: true}
events: {add: {args: {n: int}}, close: }
transitions:
  - {from: open, event: add, guard: event.n > 0, set: {total: data.total + event.n, size: SizeLarge}}
  - {from: open, event: close, to: shut}
invariants: {positive: data.total >= 0}
`

func of(t *testing.T, src string, edit [2]string) string {
	t.Helper()
	if !strings.Contains(src, edit[0]) {
		t.Fatalf("the spec lacks %q", edit[0])
	}
	handle, findings := spec.Parse("cart.yaml", []byte(strings.Replace(src, edit[0], edit[1], 1)))
	m := (*model.Handle)(handle).Machine()
	if m.Broken {
		t.Fatal(findings)
	}
	return fingerprint.Of(m)
}

// Stores keep fingerprints, so that of a spec must not change with a release.
const cartPrint = "56562be11088363a"

func TestEditsThatChangeNothingKeepTheFingerprint(t *testing.T) {
	for _, edit := range [][2]string{
		{"", ""},
		{"machine: cart", "# A cart.\nmachine: cart\ndoc: A cart.\nviews: true\nclaims: [{from: shut, never: open}]"},
		{"event.n > 0", "{if: '(event.N>0) /* any */', else: too few}"},
		{"{total: data.total + event.n, size: SizeLarge}", "{size: SizeLarge, total: data.total+event.n}"},
		{"after: 1h", "after: 60m"},
		{"close: }", "close: {internal: true, go: Shut}}"},
		{"total: int", "total: {type: int, doc: In cents.}"},
	} {
		if got := of(t, cart, edit); got != cartPrint {
			t.Errorf("%q: got %s, want %s", edit, got, cartPrint)
		}
	}
}

func TestEveryOtherEditChangesIt(t *testing.T) {
	seen := map[string][2]string{cartPrint: {}}
	for _, edit := range [][2]string{
		{"small, large", "small, large, huge"},
		{"small,", "{name: small, was: [tiny]},"},
		{"total: int", "total: int64"},
		{"total: int", "total: {type: int, index: true}"},
		{"total: int", "total: {type: int, was: [sum]}"},
		{"wait: time.Duration", "wait: {type: time.Duration, transient: true}"},
		{"initial: open", "initial: shut"},
		{"after: 1h", "after: 2h"},
		{"after: 1h", "after: data.wait"},
		{"event: close}}", "event: close, reset_on: [add]}}"},
		{"{final: true}", ""},
		{"{final: true}", "{final: true, was: [closed]}"},
		{"n: int", "n: {type: int, optional: true}"},
		{"event.n > 0", "event.n >= 0"},
		{"data.total + event.n", "event.n"},
		{"from: open, event: close", "from: any, event: close"},
		{"to: shut", "to: open"},
		{"to: shut", "set: {}"},
		{"to: shut", "ignore: true"},
		{"data.total >= 0", "data.total >= 1"},
		{"total: int", "total: {type: int, start: 1}"},
		{"total: int", "total: {type: int, start: 2}"},
		{"n: int", "n: {type: int, now: true}"},
		{"open: {timeout", "open: {invariants: {few: data.total < 9}, timeout"},
		{"{final: true}", "{final: true, invariants: {few: data.total < 9}}"},
	} {
		got := of(t, cart, edit)
		if other, taken := seen[got]; taken {
			t.Errorf("%q and %q have one fingerprint", edit, other)
		}
		seen[got] = edit
	}
}

func TestEachKeyOfAChartChangesIt(t *testing.T) {
	const rest = "\n  inner: {initial: a, states: {a: , b: {final: true}, h: {history: deep}}}\nevents:"
	const row = "  - {from: inner, event: add, to: a}\ninvariants:"
	chart := strings.NewReplacer("\nevents:", rest, "invariants:", row).Replace(cart)
	seen := map[string][2]string{}
	for _, edit := range [][2]string{
		{"", ""},
		{"history: deep", "history: shallow"},
		{"history: deep", "history: deep, initial: b"},
		{"initial: a, states: {a: , b: {final: true}", "parallel: true, states: {a: , b: "},
		{"initial: a, states: {a: , b: {final: true}", "initial: a, states: {a: , b: "},
		{"to: a}", "to: a, local: true}"},
		{"to: a}", "to: a, guard: {in: b}}"},
		{"to: a}", "to: a, guard: {not_in: b}}"},
		{"to: a}", "defer: true}"},
		{"to: a}", "set: {}}"},
		{"event: add, to: a}", "auto: true, to: shut}"},
		{"event: add, to: a}", "done: true, to: shut}"},
		{"after: 1h", "after: when()"},
		{"after: 1h", "at: when()"},
	} {
		got := of(t, chart, edit)
		if other, taken := seen[got]; taken {
			t.Errorf("%q and %q have one fingerprint", edit, other)
		}
		seen[got] = edit
	}
}

func TestTheKeysForStoredValuesChangeIt(t *testing.T) {
	const retired = "a: {type: int, retired: true}, b: {type: int, retired: true}, "
	const open = "open: {timeout: {after: 1h, event: close}}"
	regions := func(backfill string) [2]string {
		return [2]string{open, "open: {parallel: true, states: {r: {initial: x, states: [x, y]" + backfill + "}}}"}
	}
	seen := map[string][2]string{cartPrint: {}}
	for _, edit := range [][2]string{
		{"total: int", "total: {type: int, omit_zero: true}"},
		{"total: int", "total: {type: int, backfill: 1}"},
		{"total: int", "total: {type: int, backfill: 2}"},
		{"total: int", retired + "total: int"},
		{"total: int", retired + "total: {type: int, backfill: data.a}"},
		{"total: int", retired + "total: {type: int, backfill: data.b}"},
		{"n: int", "n: {type: int, backfill: 1}"},
		{"n: int", retired + "n: int"},
		{"large]", "large], T: {a: int}"},
		{"large]", "large], T: {a: {type: int, retired: true}}"},
		{"large]", "large], T: {a: {type: int, backfill: 1}}"},
		{open, "open: {was: [old]}\n  full: {was: [{name: old, if: data.total > 1}]}"},
		{open, "open: {was: [old]}\n  full: {was: [{name: old, if: data.total > 2}]}"},
		{open, "open: {was: [{name: old, if: data.total > 1}]}\n  full: {was: [old]}"},
		regions(""),
		regions(", backfill: x"),
		regions(", backfill: y"),
		regions(", backfill: [{name: x, if: data.total > 1}, y]"),
		regions(", backfill: [{name: x, if: data.total > 2}, y]"),
	} {
		got := of(t, cart, edit)
		if other, taken := seen[got]; taken {
			t.Errorf("%q and %q have one fingerprint", edit, other)
		}
		seen[got] = edit
	}
}
