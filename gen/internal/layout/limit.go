package layout

import (
	"iter"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// maxRepeats bounds the code that a spec gives rise to beyond its own text.
// docs/limits.md states it.
const maxRepeats = 250_000

// Attempts yields every row as often as the method has it.
func (m *Method) Attempts() iter.Seq[Attempt] {
	return func(yield func(Attempt) bool) {
		for _, branches := range m.Switches {
			for _, b := range branches {
				for _, attempt := range b.Attempts {
					if !yield(attempt) {
						return
					}
				}
			}
		}
	}
}

// CheckSize reports an error if the methods are past the limit.
func CheckSize(methods []*Method, report *source.Report) {
	written := map[*model.Row]bool{}
	repeats := 0
	for _, method := range methods {
		for attempt := range method.Attempts() {
			row := attempt.Row
			if repeats += len(attempt.Invariants); written[row] {
				repeats += 1 + len(row.Guards) + len(attempt.Assigns)
			}
			if written[row] = true; repeats > maxRepeats {
				report.Errorf(row.Pos, source.Limit, "the generated code would repeat more than %d conditions and assignments: a row checks every invariant "+
					"that reads a field it sets, and is written once for each of its events; join conditions with &&, or move them into a function", maxRepeats)
				return
			}
		}
	}
}
