package main

import (
	"strings"
	"testing"
)

func TestOutput(t *testing.T) {
	const want = `refused: order: cannot pay in state placed: the payment does not match the total
pay: now paid, at version 1
ship: now shipped, at version 2
refused: order: cannot cancel in state shipped (allowed: deliver)
deliver: now delivered, at version 3
outbox: pay {Cents:2500}
outbox: ship {Tracking:ZX-81}
outbox: deliver {}
`
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil || out.String() != want {
		t.Errorf("error %v, output:\n%s\nwant:\n%s", err, &out, want)
	}
}
