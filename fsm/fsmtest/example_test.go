package fsmtest_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/wallet"
)

// printer stands in for a *testing.T, and prints its failures.
type printer struct{ testing.TB }

func (printer) Helper()                           {}
func (printer) Name() string                      { return "TestWalletSpec" }
func (printer) Logf(string, ...any)               {}
func (printer) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

func ExampleSuite_Property() {
	suite := walletTests // as declared by fsmgen generate --tests
	suite.Property("a wallet is closed only when unspent", func(m wallet.WalletMove) error {
		if m.After.IsFinal() && m.After.Data().Spent > 0 {
			return errors.New("money is owed")
		}
		return nil
	})
	suite.Run(printer{})
	// Output:
	// wallet: property "a wallet is closed only when unspent" fails: money is owed
	// the shortest sequence (events: 2):
	//   m, _ := NewWallet(WalletData{Limit: 1})
	//   m.Fire(WalletEventSpend{Amount: 1, Payee: ""})
	//   m.Fire(WalletEventClose{})
	// to replay it: go test -run '^TestWalletSpec$'
}
