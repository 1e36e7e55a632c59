package fsm_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

// restore brings a call back from JSON, with a journal of all its moves.
func restore(t *testing.T, saved []byte) (*fsm.Instance[tm.Call, tm.CallState, tm.CallEvent], *journal) {
	t.Helper()
	var snapshot callSnapshot
	if err := json.Unmarshal(saved, &snapshot); err != nil {
		t.Fatal(err)
	}
	inst := must(fsm.RestoreInstance(tm.CallMachine, snapshot, fsm.Paused()))
	t.Cleanup(func() { wantErr(t, inst.Close(), nil) })
	synctest.Wait() // a timer that ignored the pause would fire here
	moves := watch(inst)
	inst.Start()
	return inst, moves
}

func TestARestoredDeadlineFiresOnTimeOrAtOnceAndOnce(t *testing.T) {
	for at, fires := range map[time.Duration]string{6 * time.Second: "10s miss", time.Minute: "1m0s miss"} {
		bubble(t, at.String(), func(t *testing.T) {
			inst := live(t, tm.CallMachine, newCall(0, tm.CallEventDial{}))
			pass(4 * time.Second)
			wantErr(t, inst.Close(), nil)
			saved := must(json.Marshal(inst.Snapshot()))
			pass(at - 4*time.Second)
			_, moves := restore(t, saved)
			pass(24 * time.Hour)
			moves.want(t, fires, "1h0m0s cut_off")
		})
	}
}

func TestARestoredInstanceNeedsNoStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		snapshot := callSnapshot{Machine: newCall(0), Deadlines: []callDeadline{{At: time.Time{}}}}
		inst := must(fsm.RestoreInstance(tm.CallMachine, snapshot))
		defer inst.Close()
		snapshot.Deadlines[0].At = epoch.Add(time.Hour)
		synctest.Wait()
		want(t, "state", inst.Current().State(), tm.CallStateEnded)
		want(t, "deadlines", string(must(json.Marshal(inst.Snapshot().Deadlines))), "[]")
	})
}

func TestASpentDeadlineIsNotRestored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inst := live(t, tm.CallMachine, newCall(0, tm.CallEventDial{}, tm.CallEventAnswer{}, tm.CallEventMute{}))
		pass(6 * time.Second)
		restored, moves := restore(t, must(json.Marshal(inst.Snapshot())))
		pass(time.Minute)
		moves.want(t, "1m0s drop")
		want(t, "reminders", restored.Current().Data().Reminders, 1)
	})
}

// The file is a promise to users: add another for a new form, never change it.
func TestTheFrozenSnapshot(t *testing.T) {
	frozen := must(os.ReadFile("testdata/snapshot_v1.json"))
	latest := must(os.ReadFile("testdata/snapshot_v3.json"))
	bubble(t, "is what is written", func(t *testing.T) {
		inst := live(t, tm.CallMachine, newCall(30*time.Second))
		pass(1500 * time.Millisecond)
		fire(t, inst, tm.CallEventDial{}, tm.CallEventAnswer{}, tm.CallEventHold{})
		want(t, "JSON", string(must(json.Marshal(inst.Snapshot())))+"\n", string(latest))
	})
	for name, saved := range map[string]string{
		"is read in its latest form":  string(latest),
		"is read":                     string(frozen),
		"is read under a former name": strings.ReplaceAll(string(frozen), "on_hold", "parked"),
		"is read in any time zone":    strings.ReplaceAll(string(frozen), "T01:00:00Z", "T03:00:00+02:00"),
	} {
		bubble(t, name, func(t *testing.T) {
			_, moves := restore(t, []byte(saved))
			pass(24 * time.Hour)
			moves.want(t, "31.5s resume", "1m1.5s drop", "1h0m0s cut_off")
		})
	}
}

func TestRestoreSortsDeadlinesAndDropsThoseOfNoTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, moves := restore(t, []byte(`{"machine":{"state":"ringing"},"deadlines":[
			{"at":"2000-01-01T00:00:09Z"},
			{"state":"idle","at":"2000-01-01T00:00:01Z"},
			{"state":"connected","at":"2000-01-01T00:00:02Z"},
			{"state":"ringing","at":"2000-01-01T00:00:03Z"}]}`))
		pass(time.Hour)
		moves.want(t, "3s miss", "9s cut_off")
	})
}

func TestABadSnapshotIsRefused(t *testing.T) {
	const machine = `{"machine":{"state":"ringing"}`
	for saved, message := range map[string]string{
		`{"state":"idle","version":0}`:       `unknown key "state"`,
		`{"deadlines":[]}`:                   `missing key "machine"`,
		`{"machine":null,"deadlines":[]}`:    `key "machine": null is not a value`,
		`{"machine":{"state":"gone"}}`:       `call: unknown state "gone"`,
		machine + `}`:                        `missing key "deadlines"`,
		machine + `,"deadlines":[{}]}`:       `missing key "at"`,
		machine + `,"deadlines":[null]}`:     `decoding a deadline: want a JSON object`,
		machine + `,"deadlines":[{"in":1}]}`: `unknown key "in"`,
		machine + `,"deadlines":[{"state":"gone","at":"2000-01-01T00:00:00Z"}]}`: `call: unknown state "gone"`,
	} {
		snapshot := callSnapshot{Machine: newCall(0)}
		wantMessage(t, json.Unmarshal([]byte(saved), &snapshot), message)
		want(t, "machine", snapshot.Machine, newCall(0))
	}
	_, err := fsm.RestoreInstance(tm.CallMachine, callSnapshot{})
	wantErr(t, err, fsm.ErrInvalid)
	wantMessage(t, err, "call: the snapshot has no machine")
}

func TestMergedTimeoutsKeepTheEarlierDeadline(t *testing.T) {
	type deadline = fsm.Deadline[tm.OfferState]
	// An earlier spec had a timeout for each of the two names.
	remind := deadline{State: tm.OfferStateStanding, Name: "remind", At: epoch.Add(2 * time.Hour)}
	nag := deadline{State: tm.OfferStateStanding, Name: "nag", At: epoch.Add(time.Hour)}
	for _, stored := range [][]deadline{{nag, remind}, {remind, nag}} {
		snapshot := fsm.Snapshot[tm.Offer, tm.OfferState]{Machine: newOffer(time.Time{}, time.Hour), Deadlines: stored}
		offer := must(fsm.RestoreInstance(tm.OfferMachine, snapshot, fsm.Paused()))
		if got := offer.Snapshot().Deadlines; len(got) != 1 || got[0].Name != "remind" || !got[0].At.Equal(nag.At) {
			t.Errorf("%v is restored as %v", stored, got)
		}
		offer.Close()
	}
}
