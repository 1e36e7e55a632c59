package gate_test

import (
	"testing"

	"github.com/fsmkit/fsmkit/supervisor/internal/gate"
)

func TestAGateIsEmptyOnlyOnceClosedAndLeft(t *testing.T) {
	for inside := range 3 {
		g := gate.New()
		for range inside + 1 {
			if !g.Enter() {
				t.Fatal("an open gate turned work away")
			}
		}
		g.Leave()
		for left := inside; left >= 0; left-- {
			select {
			case <-g.Close():
				if left > 0 {
					t.Fatalf("empty with %d inside", left)
				}
			default:
				if left == 0 {
					t.Fatal("not empty with none inside")
				}
				g.Leave()
			}
			if g.Enter() {
				t.Fatal("a closed gate let work in")
			}
		}
	}
}
