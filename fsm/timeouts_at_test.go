package fsm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

func newOffer(ends time.Time, nudge time.Duration) tm.Offer {
	return must(tm.NewOffer(tm.OfferData{Ends: ends, Nudge: nudge}))
}

func TestTimeoutsAtAnInstantAndInAList(t *testing.T) {
	const h = time.Hour
	move := func(d time.Duration) tm.OfferEvent { return tm.OfferEventMove{Ends: epoch.Add(d)} }
	for _, test := range []struct {
		name  string
		offer tm.Offer
		// after3h is fired three hours in.
		after3h tm.OfferEvent
		want    string
	}{
		{"each fires once", newOffer(epoch.Add(2*h), h), nil, "[1h0m0s remind 2h0m0s warn 36h0m0s expire]"},
		{"the zero time is none", newOffer(time.Time{}, 0), nil, "[36h0m0s expire]"},
		{"one that is past fires at once", newOffer(epoch.Add(-h), 0), nil, "[0s warn 36h0m0s expire]"},
		{"a tie goes by the list", newOffer(epoch.Add(36*h), 36*h), nil, "[36h0m0s warn 36h0m0s remind 36h0m0s expire]"},
		{"it follows a move", newOffer(epoch.Add(4*h), 0), move(9 * h), "[3h0m0s move 9h0m0s warn 36h0m0s expire]"},
		{"a new value fires again", newOffer(epoch.Add(h), 0), move(2 * h), "[1h0m0s warn 3h0m0s move 3h0m0s warn 36h0m0s expire]"},
		{"the same value does not", newOffer(epoch.Add(h), 0), tm.OfferEventMove{Ends: epoch.Add(h).In(time.FixedZone("", 60))}, "[1h0m0s warn 3h0m0s move 36h0m0s expire]"},
		{"a new visit does", newOffer(epoch.Add(h), 0), tm.OfferEventRenew{}, "[1h0m0s warn 3h0m0s renew 3h0m0s warn 39h0m0s expire]"},
		{"it can be called off", newOffer(epoch.Add(4*h), 0), tm.OfferEventMove{}, "[3h0m0s move 36h0m0s expire]"},
		{"a reset leaves the others", newOffer(epoch.Add(4*h), 0), tm.OfferEventSnooze{Nudge: 2 * h}, "[3h0m0s snooze 4h0m0s warn 5h0m0s remind 36h0m0s expire]"},
	} {
		bubble(t, test.name, func(t *testing.T) {
			inst := live(t, tm.OfferMachine, test.offer, fsm.Paused())
			var got []string
			inst.OnMove(func(_ context.Context, m tm.OfferMove) {
				got = append(got, fmt.Sprint(time.Since(epoch), " ", m.Event.EventName()))
			})
			inst.Start()
			if pass(3 * h); test.after3h != nil {
				fire(t, inst, test.after3h)
			}
			pass(100 * h)
			want(t, "moves", fmt.Sprint(got), test.want)
		})
	}
}

func TestADeadlineAtAnInstantOutlastsAHold(t *testing.T) {
	bubble(t, "order", func(t *testing.T) {
		inst := live(t, tm.OrderMachine, must(tm.NewOrder(tm.OrderData{PayBy: epoch.Add(48 * time.Hour)})))
		fire(t, inst, tm.OrderEventHold{})
		pass(40 * time.Hour)
		fire(t, inst, tm.OrderEventRelease{})
		want(t, "deadlines", asJSON(inst.Snapshot().Deadlines),
			`[{"state":"unpaid","at":"2000-01-03T00:00:00Z","name":"lapse"},{"state":"unpaid","at":"2000-01-03T16:00:00Z","name":"remind"}]`)
		pass(8 * time.Hour)
		want(t, "State", inst.Current().State(), tm.OrderStateLapsed)
	})
}

func TestANamedDeadlineLoadsUnderAFormerName(t *testing.T) {
	former := fsm.Deadline[tm.OfferState]{State: tm.OfferStateStanding, At: epoch, Name: "nag"}
	event, _, _ := tm.OfferMachine.Due(newOffer(time.Time{}, 0), []fsm.Deadline[tm.OfferState]{former}, epoch)
	want[tm.OfferEvent](t, "event", event, tm.OfferEventRemind{})
}

func TestTimeoutsOfAStateWithSeveral(t *testing.T) {
	for _, test := range []struct {
		event tm.OfferEvent
		want  string
	}{
		{tm.OfferEventWarn{}, "[] []"},
		{tm.OfferEventSnooze{Nudge: time.Second}, `["remind" 1s false] []`},
		{tm.OfferEventSnooze{}, `["remind" 0s false] []`},
		{tm.OfferEventMove{Ends: epoch.Add(1)}, `["warn" 0s true] []`},
		{tm.OfferEventRenew{}, `["warn" 0s true "remind" 1h0m0s false "expire" 36h0m0s false] [standing]`},
		{tm.OfferEventExpire{}, "[] [standing]"},
	} {
		started, stopped := tm.OfferMachine.Timeouts(must(tm.OfferMachine.Apply(newOffer(epoch, time.Hour), test.event)))
		var got []string
		for _, timeout := range started {
			got = append(got, fmt.Sprintf("%q %s %t", timeout.Name, timeout.After, !timeout.At.IsZero()))
		}
		want(t, test.event.EventName(), fmt.Sprint(got, stopped), test.want)
	}
}

func TestAHistoryDoesNotBringBackADateThatHasFired(t *testing.T) {
	bubble(t, "fine", func(t *testing.T) {
		inst := live(t, tm.LoanMachine, must(tm.NewLoan(tm.LoanData{Due: epoch.Add(time.Hour)})))
		fees := func() int {
			pass(2 * time.Hour)
			return inst.Current().Data().Fees
		}
		want(t, "fees", fees(), 1)
		fire(t, inst, tm.LoanEventHold{}, tm.LoanEventRelease{}, tm.LoanEventHold{})
		var snapshot fsm.Snapshot[tm.Loan, tm.LoanState]
		wantErr(t, json.Unmarshal(must(json.Marshal(inst.Snapshot())), &snapshot), nil)
		inst = must(fsm.RestoreInstance(tm.LoanMachine, snapshot))
		defer inst.Close()
		fire(t, inst, tm.LoanEventRelease{})
		want(t, "fees after two holds and a restart", fees(), 1)

		data := inst.Current().Data()
		data.Note = "mended"
		wantErr(t, inst.Override(t.Context(), must(tm.RestoreLoan(inst.Current().State(), 0, data))), nil)
		want(t, "fees after an override", fees(), 1)
		want(t, "the override", fmt.Sprint(inst.Current().Version(), inst.Current().Data().Note), "6mended")

		fire(t, inst, tm.LoanEventHold{}, tm.LoanEventExtend{Due: epoch.Add(time.Minute)}, tm.LoanEventRelease{})
		want(t, "fees for a date that has changed", fees(), 2)
		fire(t, inst, tm.LoanEventHold{}, tm.LoanEventRestart{})
		want(t, "fees after a fresh start", fees(), 3)
	})
}

func TestADateAtTheEndOfTimeWaits(t *testing.T) {
	for _, due := range []time.Time{time.Date(9999, 12, 31, 23, 59, 59, 999_999_999, time.UTC), time.Unix(1<<60, 0)} {
		bubble(t, due.String(), func(t *testing.T) {
			inst := live(t, tm.LoanMachine, must(tm.NewLoan(tm.LoanData{Due: due})))
			pass(1000 * time.Hour)
			want(t, "fees", inst.Current().Data().Fees, 0)
			want(t, "deadlines", asJSON(inst.Snapshot().Deadlines), `[{"state":"out","at":"9999-12-31T00:00:00Z","name":"fine"}]`)
		})
	}
}

func TestTheBaseContextReachesTheHooksOfTimeouts(t *testing.T) {
	bubble(t, "fine", func(t *testing.T) {
		type key struct{}
		base, cancel := context.WithCancel(context.WithValue(t.Context(), key{}, "tenant"))
		cancel()
		inst := live(t, tm.LoanMachine, must(tm.NewLoan(tm.LoanData{Due: epoch.Add(time.Hour)})), fsm.BaseContext(base))
		var got string
		inst.OnMove(func(ctx context.Context, _ tm.LoanMove) { got = fmt.Sprint(ctx.Value(key{}), ctx.Err()) })
		pass(time.Hour)
		want(t, "the hook's context", got, "tenant<nil>")
		wantErr(t, inst.Override(t.Context(), tm.Loan{}), fsm.ErrInvalid)
	})
}
