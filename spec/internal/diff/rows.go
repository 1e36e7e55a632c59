package diff

import (
	"fmt"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A rowChange is one change to a row, with every leaf in which it shows, so that
// an edit to an "any" row is reported once.
type rowChange struct {
	rowChangeKey
	leaves []*model.State
}

type rowChangeKey struct {
	at      source.Pos
	rule    source.Rule
	event   *model.Event
	message string
}

func (c *comparison) rowReport(at source.Pos, rule source.Rule, cell *model.Cell, format string, args ...any) {
	key := rowChangeKey{at, rule, cell.Event, fmt.Sprintf(format, args...)}
	change := c.rowIndex[key]
	if change == nil {
		change = &rowChange{rowChangeKey: key}
		c.rowIndex[key], c.rowChanges = change, append(c.rowChanges, change)
	}
	// The routes of one cell are compared one after another.
	if n := len(change.leaves); n == 0 || change.leaves[n-1] != cell.State {
		change.leaves = append(change.leaves, cell.State)
	}
}

func (c *comparison) flushRows() {
	for _, change := range c.rowChanges {
		report := c.reportf
		if change.rule == rowDue {
			report = c.upgradef
		}
		report(change.at, change.rule, "%s in %s, %s", onEvent(change.event), listStates(change.leaves), change.message)
	}
}

func onEvent(e *model.Event) string {
	if isAuto(e) {
		return "without an event"
	}
	return fmt.Sprintf("for %q", e.Text)
}

// isAuto reports whether e stands for the event of the automatic rows.
func isAuto(e *model.Event) bool { return e.Text == "" }
