package wallet

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/fsmkit/fsmkit/fsm/fsmtest"
)

func init() {
	WalletTests.Draw(
		fsmtest.Type(rapid.SampledFrom([]Payee{"grocer", "landlord"})),
		fsmtest.Field("WalletEventThaw.Code", rapid.SampledFrom([]string{"open sesame", "wrong"})),
	)
	WalletTests.Property("a frozen wallet spends nothing", func(m WalletMove) error {
		if m.Before.In(WalletStateFrozen) && m.After.Data().Spent > m.Before.Data().Spent {
			return fmt.Errorf("spent rose to %d", m.After.Data().Spent)
		}
		return nil
	})
	WalletTests.RequireRows()
}

func TestImportedWallets(t *testing.T) {
	suite := WalletTests
	suite.Start(rapid.Custom(func(t *rapid.T) WalletData {
		return WalletData{Limit: 100, Spent: rapid.IntRange(0, 100).Draw(t, "spent")}
	}))
	suite.Run(t)
}
