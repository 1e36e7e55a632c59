package fsm_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

var wake, greet = tm.InboxEventWake{}, tm.InboxEventGreet{}

func newInbox(log string, events ...tm.InboxEvent) tm.Inbox {
	return must(tm.InboxMachine.Replay(must(tm.NewInbox(tm.InboxData{Log: log})), events...))
}

// steps prints each step of a move as its event, or auto, and the state that it ends in.
func steps(move tm.InboxMove) (all []string) {
	for _, step := range move.Steps {
		cause := map[bool]string{false: step.Event.EventName(), true: "auto"}[step.Automatic]
		all = append(all, cause+" "+step.After.State().String())
	}
	return all
}

func TestAnAutomaticRowOfAnInitialStateIsPartOfTheMove(t *testing.T) {
	move := must(tm.EditorMachine.Apply(newEditor(), open))
	want(t, "path", path(move), "[closed vetting] [session vetting viewing]")
	want(t, "Version", move.After.Version(), 1)
	want(t, "steps", path(move.Steps[0])+", "+path(move.Steps[1]), "[closed] [session vetting], [vetting] [viewing]")
	want(t, "the second starts where the first ends", move.Steps[1].Before, move.Steps[0].After)
	want(t, "the method does the same", newEditor(open), move.After)
	want(t, "a move of one step", len(must(tm.EditorMachine.Apply(move.After, edit)).Steps), 0)
}

func TestHooksSeeTheFieldsOfAStateThatIsPassedThrough(t *testing.T) {
	bubble(t, "editor", func(t *testing.T) {
		inst := live(t, tm.EditorMachine, newEditor())
		var seen []string
		inst.OnEnter(tm.EditorStateVetting, func(_ context.Context, m tm.EditorMove) { seen = append(seen, "enter "+m.After.Data().Token) })
		inst.OnExit(tm.EditorStateVetting, func(_ context.Context, m tm.EditorMove) {
			seen = append(seen, "exit "+m.Before.Data().Token+" "+m.Event.EventName())
		})
		inst.OnMove(func(_ context.Context, m tm.EditorMove) { seen = append(seen, "move to "+m.After.State().String()) })
		fire(t, inst, open)
		wantSlice(t, "hooks", seen, "move to viewing", "enter t", "exit t open")
	})
}

func TestTheOfferRestartsFromTheOldestHeldEvent(t *testing.T) {
	held := newInbox("", tm.InboxEventNote{Text: "a"}, greet, tm.InboxEventNote{Text: "b"})
	before := asJSON(held)
	move := must(tm.InboxMachine.Apply(held, wake))
	wantSlice(t, "steps", steps(move), "wake awake", "greet busy", "note busy", "note busy")
	want(t, "JSON", asJSON(move.After), `{"state":"busy","version":4,"data":{"left":0,"counted":0,"log":"hello ab"}}`)
	want(t, "the copy's queue", asJSON(held), before)
}

func TestCopiesDoNotShareAQueue(t *testing.T) {
	one := newInbox("", greet, greet, greet)
	other := one
	wantErr(t, one.Note("one"), nil)
	wantErr(t, other.Note("other"), nil)
	want[tm.InboxEvent](t, "the last of the first", one.Data().Deferred[3], tm.InboxEventNote{Text: "one"})
}

func TestAHeldEventLeavesTheQueueOnlyIfARowTakesOrIgnoresIt(t *testing.T) {
	note := tm.InboxEventNote{Text: "a"}
	move := must(tm.InboxMachine.Apply(newInbox(""), note))
	want(t, "holding is a move", fmt.Sprint(move.Deferred, move.After.Version(), len(move.Steps)), "true 1 0")
	move = must(tm.InboxMachine.Apply(newInbox("", note, tm.InboxEventSpam{}), wake))
	want(t, "an ignored one", move.Steps[1].Ignored && !move.Ignored, true)
	wantErr(t, move.After.Leave(), nil)
	wantSlice[tm.InboxEvent](t, "in a final state", move.After.Data().Deferred, note)
}

func TestATimeoutLeadsToAStateThatTakesAHeldEvent(t *testing.T) {
	bubble(t, "inbox", func(t *testing.T) {
		inst := live(t, tm.InboxMachine, newInbox(""))
		fire(t, inst, greet)
		pass(time.Minute)
		want(t, "String", inst.Current().String(), "inbox in state busy at version 2")
	})
}

func TestTheQueueHasALimit(t *testing.T) {
	inbox := newInbox("")
	for range 64 {
		wantErr(t, inbox.Spam(), nil)
	}
	wantErr(t, inbox.Spam(), fsm.ErrGuard)
	wantMessage(t, inbox.Spam(), "inbox: cannot spam in state asleep: too many events are held already")
	wantErr(t, inbox.Wake(""), nil)
	want(t, "JSON", asJSON(inbox), `{"state":"awake","version":65,"data":{"left":0,"counted":0,"log":""}}`)
}

func TestAMoveThatFailsInALaterStepChangesNothing(t *testing.T) {
	for _, test := range []struct {
		log     string
		n       int
		kind    error
		message string
	}{
		{"", 4, nil, ""},
		{"", 5, fsm.ErrInvariant, "inbox: cannot count in state awake: it would break the invariant few"},
		{"unlimited", 998, nil, ""},
		{"unlimited", 999, fsm.ErrUnsettled, "inbox: cannot count in state awake: automatic rows are still being taken after 1000 steps"},
	} {
		inbox := newInbox(test.log, wake)
		before := asJSON(inbox)
		_, applied := tm.InboxMachine.Apply(inbox, tm.InboxEventCount{N: test.n})
		for _, err := range []error{applied, inbox.Count(test.n)} {
			if wantErr(t, err, test.kind); test.kind != nil {
				wantMessage(t, err, test.message)
			}
		}
		want(t, "unchanged", asJSON(inbox) == before, test.kind != nil)
	}
}

func TestAHeldEventWhoseStepsBreakAnInvariantStays(t *testing.T) {
	tooMany := tm.InboxEventCount{N: 9}
	move := must(tm.InboxMachine.Apply(newInbox("", tooMany, tm.InboxEventCount{N: 1}), wake))
	wantSlice(t, "steps", steps(move), "wake awake", "count counting", "auto counting", "auto awake")
	wantSlice[tm.InboxEvent](t, "queue", move.After.Data().Deferred, tooMany)
	want(t, "Counted", move.After.Data().Counted, 1)
}
