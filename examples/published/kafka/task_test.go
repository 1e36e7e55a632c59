package kafka

import (
	"testing"

	"github.com/fsmkit/fsmkit/examples/internal/pairs"
)

func TestEveryPairMatchesThePublishedTable(t *testing.T) {
	pairs.Test(t, "testdata/table.tsv", TaskMachine, NewTask(), nil)
}
