package fsmtest_test

import (
	"errors"
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fsmkit/fsmkit/fsm/fsmtest"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/wallet"
)

// walletTests is wallet.WalletTests, which a test file declares and so cannot
// be imported.
var walletTests = fsmtest.New(wallet.WalletMachine, wallet.NewWallet, fsmtest.Facts{
	Given:      []string{"WalletData.Owner", "WalletData.Limit"},
	Invariants: []string{"within_limit", "sane_limit"},
	Groups: []fsmtest.Group{
		{Fields: []string{"WalletData.Limit", "WalletData.Spent", "WalletEventSpend.Amount"}, Numbers: []string{"0", "50000"}},
		{Fields: []string{"WalletEventThaw.Code"}},
	},
})

type suite = fsmtest.Suite[wallet.Wallet, wallet.WalletState, wallet.WalletEvent, wallet.WalletData]

type recorder struct {
	printer
	log, failure string
}

func (r *recorder) Logf(format string, args ...any) { r.log += fmt.Sprintf(format+"\n", args...) }

func (r *recorder) Errorf(format string, args ...any) {
	r.failure += fmt.Sprintf(format+"\n", args...)
}

// run runs a small variation of walletTests.
func run(change func(*suite)) *recorder {
	s, r := walletTests, new(recorder)
	s.Bound(2000)
	change(&s)
	s.Run(r)
	return r
}

// never is the property that no move satisfies a condition.
func never(s *suite, condition func(wallet.WalletMove) bool) {
	s.Property("never", func(m wallet.WalletMove) error {
		if condition(m) {
			return errors.New("it happened")
		}
		return nil
	})
}

func limit(n int) *rapid.Generator[wallet.WalletData] { return rapid.Just(wallet.WalletData{Limit: n}) }

func TestRun(t *testing.T) {
	t.Parallel()
	rightCode := fsmtest.Field("WalletEventThaw.Code", rapid.Just("open sesame"))
	for name, c := range map[string]struct {
		change       func(*suite)
		log, failure string
	}{
		"a row that is never taken is logged": {
			change: func(*suite) {},
			log:    "never taken:\n  row 4: thaw from frozen, if isCode(event.code)\n",
		},
		"or required": {
			change:  (*suite).RequireRows,
			failure: "never taken:\n  row 4: thaw",
		},
		"a field's generator wins over its type's": {
			change: func(s *suite) { s.Draw(rightCode, fsmtest.Type(rapid.Just("x"))) },
			log:    "every row was taken",
		},
		"the later generator wins": {
			change: func(s *suite) { s.Draw(fsmtest.Field("WalletEventThaw.Code", rapid.Just("x")), rightCode) },
			log:    "every row was taken",
		},
		"a generator replaces all other values": {
			change: func(s *suite) {
				s.Draw(fsmtest.Type(rapid.Just[wallet.Payee]("bank")))
				never(s, func(m wallet.WalletMove) bool {
					e, ok := m.Event.(wallet.WalletEventSpend)
					return ok && e.Payee != "bank"
				})
			},
			log: "random walks passed",
		},
		"a misspelt field": {
			change:  func(s *suite) { s.Draw(fsmtest.Field("WalletData.Limt", rapid.Just(1))) },
			failure: `the generator for "WalletData.Limt" is not used`,
		},
		"a type that nothing has": {
			change:  func(s *suite) { s.Draw(fsmtest.Type(rapid.Int8())) },
			failure: "the generator for int8 is not used",
		},
		"a generator of the wrong type": {
			change:  func(s *suite) { s.Draw(fsmtest.Field("WalletData.Limit", rapid.Int64())) },
			failure: "the generator for WalletData.Limit draws int64, but the field is int",
		},
		"a field that moves build up starts as zero": {
			change: func(s *suite) {
				never(s, func(m wallet.WalletMove) bool { return m.Before.Version() == 0 && m.Before.Data().Spent != 0 })
			},
			log: "random walks passed",
		},
		"unless it has a generator": {
			change: func(s *suite) {
				s.Draw(fsmtest.Field("WalletData.Spent", rapid.Just(7)))
				never(s, func(m wallet.WalletMove) bool { return m.Before.Data().Spent == 7 })
			},
			failure: "Spent: 7})",
		},
		"small data is exhausted": {
			change: func(s *suite) { s.Start(limit(2)) },
			log:    "was exhaustive over its values (starts: 1, machines: 9, moves: 90)",
		},
		"large data is not": {
			change: func(s *suite) { s.Start(limit(50000)) },
			log:    "stopped at its bound",
		},
		"starting data that breaks an invariant is passed over": {
			change: func(s *suite) { s.Start(rapid.OneOf(limit(0), limit(1))) },
			log:    "(starts: 1,",
		},
		"unless it all does": {
			change:  func(s *suite) { s.Start(limit(0)) },
			failure: "found no starting data that satisfies the invariants; give some with Start (with the closest, wallet: the data breaks the invariant sane_limit)",
		},
		"a property that panics is named": {
			change:  func(s *suite) { never(s, func(wallet.WalletMove) bool { panic("oops") }) },
			failure: `property "never" fails: oops`,
		},
		"a loop is followed far beyond the bound": {
			change: func(s *suite) {
				s.Start(limit(50000))
				s.Draw(fsmtest.Field("WalletEventSpend.Amount", rapid.Just(1)))
				never(s, func(m wallet.WalletMove) bool { return m.After.IsFinal() && m.After.Data().Spent == 50000 })
			},
			failure: "\n  for range 50000 { m.Fire(WalletEventSpend{Amount: 1, Payee: \"\"}) }\n  m.Fire(WalletEventClose{})\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := run(c.change)
			if !strings.Contains(r.log, c.log) || !strings.Contains(r.failure, c.failure) || (r.failure == "") != (c.failure == "") {
				t.Errorf("log:\n%sfailure:\n%swant %q and %q", r.log, r.failure, c.log, c.failure)
			}
		})
	}
}

func TestCopiesOfASuiteAreIndependent(t *testing.T) {
	t.Parallel()
	base := walletTests
	base.Start(limit(1))
	for range 3 { // leaves spare capacity
		never(&base, func(wallet.WalletMove) bool { return false })
	}
	passing, failing := base, base
	never(&passing, func(wallet.WalletMove) bool { return false })
	never(&failing, func(wallet.WalletMove) bool { return true })
	if r := run(func(s *suite) { *s = passing }); r.failure != "" {
		t.Error(r.failure)
	}
}

// setFlag is for tests that are not parallel.
func setFlag(t *testing.T, name, value string) {
	t.Helper()
	old := flag.Lookup(name).Value.String()
	if err := flag.Lookup(name).Value.Set(value); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = flag.Lookup(name).Value.Set(old) })
}

func TestAWalksFailureIsShrunkAndCanBeReplayed(t *testing.T) {
	t.Setenv("RAPID_SEED", "")
	setFlag(t, "rapid.seed", "1")
	setFlag(t, "rapid.checks", "500")
	betweenEdges := func(s *suite) {
		s.Start(limit(50000))
		never(s, func(m wallet.WalletMove) bool {
			e, ok := m.Event.(wallet.WalletEventSpend)
			return ok && e.Amount > 1000 && e.Amount < 20000
		})
	}
	first := run(betweenEdges).failure
	seed := regexp.MustCompile(`found \(events: 1\):\n.*\n.*Payee: ""}\)\n.* -rapid.seed=(\d+) `).FindStringSubmatch(first)
	if seed == nil {
		t.Fatalf("got %q", first)
	}
	setFlag(t, "rapid.seed", seed[1])
	setFlag(t, "rapid.checks", "5") // -short leaves one
	if again := run(betweenEdges).failure; again != first {
		t.Errorf("got %q, then %q", first, again)
	}
}

func TestRunsAreRepeatable(t *testing.T) {
	setFlag(t, "rapid.seed", "7")
	trace := func() string {
		var moves strings.Builder
		run(func(s *suite) {
			never(s, func(m wallet.WalletMove) bool {
				fmt.Fprintln(&moves, m.Event, m.After.Data())
				return false
			})
		})
		return moves.String()
	}
	first := trace()
	if first != trace() {
		t.Error("two runs with one seed differ")
	}
	if setFlag(t, "rapid.seed", "7000"); first == trace() {
		t.Error("two runs with different seeds agree")
	}
}
