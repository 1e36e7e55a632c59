package fsmtest_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fsmkit/fsmkit/fsm/fsmtest"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/bill"
)

func TestEarlierForms(t *testing.T) {
	t.Parallel()
	harmless := []fsmtest.Generator{
		fsmtest.Field("BillData.guests", rapid.Just(4)),
		fsmtest.Field("BillData.table", rapid.SampledFrom([]*int{new(1), new(21)})),
		fsmtest.Field("BillEventPay.slip", rapid.Just[int32](7)),
		fsmtest.Field("Tip.coins", rapid.Just([]int{5})),
	}
	for name, c := range map[string]struct {
		generator    fsmtest.Generator
		log, failure string
	}{
		"all load": {generator: harmless[0], log: "the split of seated loaded 200 of 200 earlier forms"},
		"a backfill panics": {
			generator: fsmtest.Field("BillData.guests", rapid.IntRange(0, 1)),
			failure:   "json.Unmarshal([]byte(`{\"state\":\"inside\",\"version\":0,\"data\":{\"guests\":0}}`), new(Bill))",
		},
		"a condition panics": {
			generator: fsmtest.Field("BillData.table", rapid.Just[*int](nil)),
			failure:   `"no expression panics" fails for the split of seated: runtime error: invalid memory address`,
		},
		"a member's backfill panics": {
			generator: fsmtest.Field("Tip.coins", rapid.Just([]int{})),
			failure:   `"no expression panics" fails for the backfill of cents in type Tip: runtime error: index out of range`,
		},
		"an argument's backfill is impure": {
			generator: fsmtest.Field("BillEventPay.slip", rapid.Just[int32](0)),
			failure:   `"loading gives the same each time" fails for the backfill of number in event pay`,
		},
		"none loads": {
			generator: fsmtest.Field("BillData.guests", rapid.Just(-1)),
			failure:   `"what an earlier spec stored loads" fails for the backfill of share`,
		},
		"some are refused": {generator: fsmtest.Field("BillData.guests", rapid.SampledFrom([]int{-1, 1})), log: "no_debt"},
		"a side is never taken": {
			generator: fsmtest.Field("BillData.table", rapid.Just(new(1))),
			log:       "the split of seated never chose outside",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, r := fsmtest.New(bill.BillMachine, bill.NewBill, fsmtest.Facts{Invariants: []string{"no_debt"}}), new(recorder)
			s.Draw(harmless...)
			s.Draw(c.generator)
			s.Run(r)
			if !strings.Contains(r.log, c.log) || !strings.Contains(r.failure, c.failure) || (c.failure == "") != (r.failure == "") {
				t.Errorf("got the log %q and the failure %q, want %q and %q", r.log, r.failure, c.log, c.failure)
			}
		})
	}
}
