// Package bill is a machine with faulty backfills, for package fsmtest to find. Only tests may import it.
package bill

import "sync/atomic"

//go:generate go run github.com/fsmkit/fsmkit/cmd/fsmgen generate bill.yaml

var lastNumber atomic.Int64

// numberFor gives a new number each time for a slip that had none.
func numberFor(slip int64) int64 {
	if slip == 0 {
		return lastNumber.Add(1)
	}
	return slip
}
