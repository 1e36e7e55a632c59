package fsmtest

import (
	"reflect"
	"testing"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/wallet"
)

// No spec compiles to such a machine, so the bug is planted in the subject.
func TestAFinalStateThatMovesIsFound(t *testing.T) {
	s := newSubject(wallet.WalletMachine, func(wallet.WalletData) (wallet.Wallet, error) {
		return wallet.NewWallet(wallet.WalletData{Limit: 1})
	})
	apply := s.apply
	s.apply = func(m machine, e fsm.Event) (move, error) {
		if m.final {
			m, _ = s.construct(reflect.ValueOf(wallet.WalletData{}))
		}
		return apply(m, e)
	}
	if f := newRun(s, settings{bound: defaultBound}).all(); f == nil || f.property != finalAbsorbs || len(f.events) != 2 {
		t.Errorf("got %+v", f)
	}
}
