package fsm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

var (
	open, edit, selectSpan = tm.EditorEventOpen{User: "ann", Token: "t"}, tm.EditorEventEdit{Draft: "dear"}, tm.EditorEventSelect{Span: 3}
	closeEditor            = tm.EditorEventClose{}
)

func newEditor(events ...tm.EditorEvent) tm.Editor {
	return must(tm.EditorMachine.Replay(must(tm.NewEditor(tm.EditorData{})), events...))
}

// place prints an editor's state and the fields of its states.
func place(e tm.Editor) string {
	return fmt.Sprintf("%s %q %q %d", e.State(), e.Data().User, e.Data().Draft, e.Data().Span)
}

func TestAHistoryBringsBackStatesWithTheirFields(t *testing.T) {
	left := []tm.EditorEvent{open, edit, selectSpan, closeEditor}
	for _, test := range []struct {
		name   string
		before []tm.EditorEvent
		event  tm.EditorEvent
		want   string
	}{
		{"deep", left, tm.EditorEventReopen{User: "bo"}, `selecting "bo" "dear" 3`},
		{"shallow", left, tm.EditorEventReopenMode{User: "bo"}, `typing "bo" "dear" 0`},
		{"an argument wins", left, tm.EditorEventRecover{User: "bo", Draft: "new"}, `selecting "bo" "new" 3`},
		{"an argument for a state that is not entered", nil, tm.EditorEventRecover{User: "bo", Draft: "new"}, `viewing "bo" "" 0`},
		{"no record, and an initial of its own", nil, tm.EditorEventReopen{User: "bo"}, `viewing "bo" "" 0`},
		{"no record, so the parent's initial", nil, tm.EditorEventReopenMode{User: "bo"}, `vetting "bo" "" 0`},
		{"the record that this very exit makes", []tm.EditorEvent{open, closeEditor, open, edit}, tm.EditorEventRefresh{}, `typing "ann" "dear" 0`},
	} {
		var loaded tm.Editor
		wantErr(t, json.Unmarshal([]byte(asJSON(newEditor(test.before...))), &loaded), nil)
		want(t, test.name+", saved and loaded", loaded, newEditor(test.before...))
		wantErr(t, loaded.Fire(test.event), nil)
		want(t, test.name, place(loaded), test.want)
	}
}

func TestTheHistoryOfAParallelStateSurvivesSaving(t *testing.T) {
	saved := asJSON(newOrder(pay, ship, tm.OrderEventHold{}))
	want(t, "JSON", saved, `{"state":"on_hold","version":3,"data":{"pay_by":"0001-01-01T00:00:00Z",`+
		`"resume":{"state":"open","data":{"payment":"paid","receipt":"r1","shipping":"shipped"}}}}`)
	var order tm.Order
	wantErr(t, json.Unmarshal([]byte(saved), &order), nil)
	move := must(tm.OrderMachine.Apply(order, tm.OrderEventRelease{}))
	want(t, "path", path(move), "[on_hold] [open payment paid shipping shipped]")
	want(t, "Receipt", move.After.Data().Receipt, "r1")
}

func TestAFinishedMachineKeepsNoRecord(t *testing.T) {
	closed := newEditor(open, closeEditor)
	want(t, "after a move", newEditor(open, closeEditor, tm.EditorEventQuit{}).Data(), tm.EditorData{})
	want(t, "after restoring", must(tm.RestoreEditor(tm.EditorStateQuit, 1, closed.Data())).Data(), tm.EditorData{})
}

func TestALocalRowFromAnEntryHookRunsThatHookOnce(t *testing.T) {
	bubble(t, "editor", func(t *testing.T) {
		inst, entries := live(t, tm.EditorMachine, newEditor()), 0
		inst.OnEnter(tm.EditorStateSession, func(ctx context.Context, _ tm.EditorMove) {
			if entries++; entries < 3 {
				wantErr(t, inst.Fire(ctx, tm.EditorEventView{}), nil)
			}
		})
		fire(t, inst, tm.EditorEventOpen{User: "ann"})
		want(t, "entries", entries, 1)
		want(t, "place", place(inst.Current()), `viewing "ann" "" 0`)
		want(t, "record", inst.Current().Data().LastPlace.State, 0)
	})
}
