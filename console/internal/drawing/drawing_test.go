package drawing

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/outline"
	"github.com/fsmkit/fsmkit/internal/picture"
	"github.com/fsmkit/fsmkit/internal/testkit/randomspec"
	"github.com/fsmkit/fsmkit/spec"
)

func TestRandomStatechartsAreDrawnTidily(t *testing.T) {
	// The first layout of spec 188 has a box outside its frame.
	for _, number := range append(randomspec.Numbers(20), 188) {
		parsed := randomspec.Parse(t, randomspec.Draw(number, randomspec.Statechart), spec.Parse)
		t.Run(fmt.Sprint(number), func(t *testing.T) { checkDrawing(t, outline.Table((*model.Handle)(parsed).Machine())) })
	}
}

// dense returns a machine with four rows from each state.
func dense(states int) *fsmimpl.Table {
	table := &fsmimpl.Table{States: []fsmimpl.State{{Initial: 1}}}
	for s := range states {
		table.States = append(table.States, fsmimpl.State{Name: fmt.Sprint("state_", s)})
		for _, step := range []int{1, 7, 19, 43} {
			event := fmt.Sprint("event_", len(table.Events))
			table.Events = append(table.Events, fsmimpl.Event{Name: event})
			row := fsmimpl.Transition{Number: len(table.Events), From: []uint16{uint16(s + 1)}, Events: []string{event}, To: uint16((s+step)%states + 1)}
			table.Transitions = append(table.Transitions, row)
		}
	}
	return table
}

func TestSixtyStatesAreDrawnAndHundredsAreRefused(t *testing.T) {
	checkDrawing(t, dense(60))
	if _, err := Layout(dense(200)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("the error is %v", err)
	}
}

func BenchmarkLayout(b *testing.B) {
	for _, states := range []int{60, 119} {
		b.Run(fmt.Sprint(states), func(b *testing.B) {
			for table := dense(states); b.Loop(); {
				if _, err := Layout(table); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func checkDrawing(t *testing.T, table *fsmimpl.Table) {
	d, err := Layout(table)
	if err != nil {
		t.Fatal(err)
	}
	places := map[string]Rect{"s0": {0, 0, d.Width, d.Height}}
	var solid []Rect
	for i, b := range d.Boxes {
		places[b.ID] = b.Rect
		if !places[b.Frame.ID].holds(b.Rect) {
			t.Errorf("%s is not inside its frame", b.ID)
		}
		if slices.ContainsFunc(d.Boxes[:i], func(other *Box) bool { return other.Frame == b.Frame && other.overlaps(b.Rect) }) {
			t.Errorf("%s overlaps another box", b.ID)
		}
		if b.Kind != picture.Frame {
			solid = append(solid, b.Rect)
		}
	}
	for i, want := range picture.Draw(table, abilities).Arrows {
		arrow := d.Arrows[i]
		for id, path := range map[string]string{want.From.ID: arrow.Line, want.To.ID: arrow.Head} {
			var x, y int
			_, err := fmt.Sscanf(path, "M%d %d", &x, &y)
			if box := places[id]; err != nil || x < box.X || x > box.Right() || y != box.Y && y != box.Bottom() {
				t.Errorf("the arrow %q does not touch %s", want.Label, id)
			}
		}
		if len(want.Label) == 0 {
			continue
		}
		if slices.ContainsFunc(solid, arrow.Label.overlaps) {
			t.Errorf("the label %q covers a box or a label", want.Label)
		}
		solid = append(solid, arrow.Label)
	}
}
