package fsm_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

// An ownLoan is kept as in a user's own table: its deadlines go through JSON after every call.
type ownLoan struct {
	loan      tm.Loan
	deadlines []fsm.Deadline[tm.LoanState]
	now       time.Time
}

func (o *ownLoan) save(t *testing.T, deadlines []fsm.Deadline[tm.LoanState]) {
	o.deadlines = nil
	wantErr(t, json.Unmarshal(must(json.Marshal(deadlines)), &o.deadlines), nil)
}

func (o *ownLoan) apply(t *testing.T, events ...tm.LoanEvent) {
	for _, event := range events {
		move := must(tm.LoanMachine.Apply(o.loan, event))
		o.loan = move.After
		o.save(t, tm.LoanMachine.Reschedule(o.deadlines, move, o.now))
	}
}

// feesLater polls as the manual says, two hours on: by the first deadline's time.
func (o *ownLoan) feesLater(t *testing.T) int {
	o.now = o.now.Add(2 * time.Hour)
	for len(o.deadlines) > 0 && o.deadlines[0].At.Before(o.now) {
		event, rest, due := tm.LoanMachine.Due(o.loan, o.deadlines, o.now)
		if !due {
			t.Fatalf("a poller would find %v for ever", o.deadlines)
		}
		o.save(t, rest)
		o.apply(t, event)
	}
	return o.loan.Data().Fees
}

func TestRescheduleDoesNotBringBackADateThatHasFired(t *testing.T) {
	hold, release := tm.LoanEventHold{}, tm.LoanEventRelease{}
	o := &ownLoan{loan: must(tm.NewLoan(tm.LoanData{Due: epoch.Add(time.Hour)})), now: epoch}
	o.save(t, tm.LoanMachine.Deadlines(o.loan, o.now))
	o.apply(t, hold)
	want(t, "fees on hold", o.feesLater(t), 0)
	o.apply(t, release)
	want(t, "fees for a date that passed on hold", o.feesLater(t), 1)
	o.apply(t, hold, release, hold, release)
	want(t, "fees after two more holds", o.feesLater(t), 1)

	_, _, due := tm.LoanMachine.Due(o.loan, o.deadlines, time.Date(20000, 1, 1, 0, 0, 0, 0, time.UTC))
	want(t, "due at the end of time", due, false)

	o.apply(t, hold, tm.LoanEventExtend{Due: epoch.Add(time.Minute)}, release)
	want(t, "fees for a date that has changed", o.feesLater(t), 2)
	o.apply(t, hold, tm.LoanEventRestart{})
	want(t, "fees after a fresh start", o.feesLater(t), 3)
	o.apply(t, tm.LoanEventGiveBack{})
	want(t, "deadlines of a finished loan", len(o.deadlines), 0)
}

func TestARowThatGoesPastAnInitialHistoryStartsADateAfresh(t *testing.T) {
	hold := tm.LoanEventHold{}
	o := &ownLoan{loan: must(tm.NewLoan(tm.LoanData{Due: epoch.Add(time.Hour)})), now: epoch}
	o.apply(t, hold, tm.LoanEventLendOn{})
	want(t, "fees at the date", o.feesLater(t), 1)
	o.apply(t, hold, tm.LoanEventLendOn{})
	want(t, "fees after a row to the parent", o.feesLater(t), 1)
	o.apply(t, hold, tm.LoanEventLendAnew{})
	want(t, "fees after a row to the state itself", o.feesLater(t), 2)
}
