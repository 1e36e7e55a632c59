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
func (m *Method) Attempts() iter.Seq[Attempt] { return attempts(m.Switches()) }

// Attempts yields every row as often as the picker has it.
func (p *Picker) Attempts() iter.Seq[Attempt] { return attempts(p.Switches) }

// Switches returns those of all the pickers.
func (m *Method) Switches() (all [][]*Branch) {
	for _, p := range m.Pickers {
		all = append(all, p.Switches...)
	}
	return all
}

func attempts(switches [][]*Branch) iter.Seq[Attempt] {
	return func(yield func(Attempt) bool) {
		for _, branches := range switches {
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
			for _, s := range attempt.Entered {
				if s.Field != nil {
					repeats++
				}
			}
			for start := range attempt.Starts() {
				repeats += 1 + len(start.When)
				if repeats > maxRepeats {
					break
				}
			}
			repeats += len(attempt.Invariants)
			if written[row] {
				repeats += 1 + len(row.Guards) + len(attempt.Assigns)
			}
			written[row] = true
			if repeats > maxRepeats {
				report.Errorf(row.Pos, source.Limit, "the generated code would repeat more than %d conditions and assignments: a row checks every invariant "+
					"that reads a field it sets, assigns every region and start that it enters, and is written once for each of its events; join conditions with &&, or move them into a function", maxRepeats)
				return
			}
		}
	}
}
