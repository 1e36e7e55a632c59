package stores

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/loan/edited"
	"github.com/fsmkit/fsmkit/integration/stores/internal/loan/first"
	"github.com/fsmkit/fsmkit/integration/stores/internal/loan/tidied"
)

var deadlineCases = cases{
	"a clock never fires another's event":                   clockKeepsItsEvent,
	"a date that has fired stays fired through a rename":    firedThroughRename,
	"and through an override and a history":                 firedThroughOverrideAndHistory,
	"Upgrade takes the automatic rows that now hold":        upgradeSettles,
	"a date at the end of time waits":                       dateAtTheEnd,
	"BeforeChange sees each kind of change that it chooses": beforeChangeKinds,
	"a function cannot use the entry that is being moved":   reentryIsRefused,
}

func TestSQLiteDeadlines(t *testing.T)   { deadlineCases.run(t, newSQLite) }
func TestPostgresDeadlines(t *testing.T) { deadlineCases.run(t, newPostgres) }

type loans = sqlstore.Store[first.Loan, first.LoanState, first.LoanEvent]

var seldom = sqlstore.Options{PollInterval: 1000 * time.Hour}

func createLoan(t *testing.T, s *loans, id string, due time.Time, events ...first.LoanEvent) {
	t.Helper()
	m, err := first.NewLoan(first.LoanData{Due: due})
	ok(t, err)
	ok(t, errOf(s.Create(t.Context(), key(id), m)))
	for _, event := range events {
		ok(t, errOf(s.Fire(t.Context(), key(id), event)))
	}
}

func fees(t *testing.T, db *sql.DB, want int) {
	t.Helper()
	pass(time.Hour)
	same(t, "the fees", count(t, db, `fsm_loan_history WHERE event = 'fine'`), want)
}

func loanStates(t *testing.T, db *sql.DB, want ...string) {
	t.Helper()
	same(t, "the loans", column[string](t, db, `SELECT id || ' ' || state || ' ' || version FROM fsm_loan ORDER BY id`), want)
}

func clockKeepsItsEvent(t *testing.T, d database) {
	old, db := open(t, d, first.LoanMachine, seldom)
	createLoan(t, old, "reminded", time.Time{})
	pass(3 * time.Second)
	createLoan(t, old, "waiting", time.Time{})
	ok(t, old.Close())
	s, _ := open(t, d, edited.LoanMachine, seldom)
	pass(3 * time.Second)
	ok(t, errOf(s.Upgrade(t.Context(), sqlstore.UpgradeOptions{})))
	pass(720*time.Hour - time.Microsecond)
	loanStates(t, db, "reminded waiting 1", "waiting waiting 0")
	pass(time.Microsecond)
	loanStates(t, db, "reminded closed 2", "waiting closed 1")
}

func firedThroughRename(t *testing.T, d database) {
	old, db := open(t, d, first.LoanMachine, seldom)
	createLoan(t, old, "out", time.Now(), first.LoanEventLend{})
	createLoan(t, old, "held", time.Now(), first.LoanEventLend{}, first.LoanEventHold{})
	fees(t, db, 2)
	ok(t, old.Close())
	renamed, _ := open(t, d, edited.LoanMachine, seldom)
	ok(t, errors.Join(errOf(renamed.Upgrade(t.Context(), sqlstore.UpgradeOptions{})), renamed.Close()))
	s, _ := open(t, d, tidied.LoanMachine, seldom)
	ok(t, errOf(s.Upgrade(t.Context(), sqlstore.UpgradeOptions{})))
	ok(t, errOf(s.Fire(t.Context(), key("held"), tidied.LoanEventRelease{})))
	fees(t, db, 2)
}

func firedThroughOverrideAndHistory(t *testing.T, d database) {
	s, db := open(t, d, first.LoanMachine, seldom)
	createLoan(t, s, "a", time.Now().Add(time.Nanosecond), first.LoanEventLend{})
	fees(t, db, 1)
	override := func(edit func(*first.LoanData)) {
		entry, err := s.Get(t.Context(), key("a"))
		ok(t, err)
		data := entry.Machine.Data()
		edit(&data)
		m, err := first.RestoreLoan(entry.Machine.State(), 0, data)
		ok(t, errors.Join(err, errOf(s.Override(t.Context(), key("a"), m, byOps))))
	}
	override(func(data *first.LoanData) { data.Note = "mended" })
	fees(t, db, 1)
	for range 3 {
		ok(t, errOf(s.Fire(t.Context(), key("a"), first.LoanEventHold{})))
		ok(t, errOf(s.Fire(t.Context(), key("a"), first.LoanEventRelease{})))
		fees(t, db, 1)
	}
	override(func(data *first.LoanData) { data.Due = data.Due.Add(time.Minute) })
	fees(t, db, 2)
}

func upgradeSettles(t *testing.T, d database) {
	old, db := open(t, d, first.LoanMachine, seldom)
	createLoan(t, old, "enough", time.Time{}, first.LoanEventLend{}, first.LoanEventPay{Cents: 100})
	createLoan(t, old, "short", time.Time{}, first.LoanEventLend{}, first.LoanEventPay{Cents: 99})
	s, _ := open(t, d, edited.LoanMachine, sqlstore.Options{Paused: true})
	var seen []string
	isMove := func(c sqlstore.Change[edited.Loan, edited.LoanEvent]) bool { return c.Kind == sqlstore.Move }
	ok(t, s.BeforeChange(isMove, func(_ context.Context, _ *sql.Tx, c sqlstore.Change[edited.Loan, edited.LoanEvent]) error {
		seen = append(seen, c.Before.String()+", "+c.After.String())
		return nil
	}))
	waited := aside(func() error { return errOf(s.Wait(t.Context(), key("enough"), edited.Loan.IsFinal)) })
	for _, changed := range []int{2, 0} {
		report, err := s.Upgrade(t.Context(), sqlstore.UpgradeOptions{})
		ok(t, err)
		same(t, "the report", report, sqlstore.UpgradeReport{Read: 2, Changed: changed})
	}
	ok(t, errors.Join(<-waited, s.Verify(t.Context(), key("enough"))))
	loanStates(t, db, "enough closed 3", "short paying 2")
	same(t, "the changes", seen, []string{"loan in state paying at version 2, loan in state closed at version 3"})
	page, err := s.Records(t.Context(), key("enough"), store.RecordQuery{Newest: true})
	ok(t, err)
	last := page.Records[0]
	same(t, "the record", []any{last.Automatic, last.Event, last.Exited(), last.Entered()}, []any{true, nil, []string{"paying"}, []string{"closed"}})
}

func dateAtTheEnd(t *testing.T, d database) {
	s, db := open(t, d, first.LoanMachine, seldom)
	createLoan(t, s, "a", time.Date(9999, 12, 31, 23, 59, 59, 999_999_999, time.UTC), first.LoanEventLend{})
	fees(t, db, 0)
	entry, err := s.Get(t.Context(), key("a"))
	ok(t, errors.Join(err, errOf(json.Marshal(entry))))
	same(t, "the deadline's year", entry.Deadlines[0].At.Year(), 9999)
}

func beforeChangeKinds(t *testing.T, d database) {
	s, db := open(t, d, first.LoanMachine, sqlstore.Options{Paused: true, Policy: store.Policy{Retention: time.Minute, Capacity: 2}})
	execute(t, db, `CREATE TABLE seen (line TEXT)`)
	type change = sqlstore.Change[first.Loan, first.LoanEvent]
	ok(t, s.BeforeChange(func(c change) bool { return c.Record.EventName != "lend" }, func(ctx context.Context, tx *sql.Tx, c change) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO seen VALUES ($1)`, fmt.Sprint(c.Key.ID, c.Record.Version, " ", c.Kind, " ", c.Record.EventName, " ", c.After.State()))
		if c.Record.Reason == "refused" {
			return errOutbox
		}
		return err
	}))
	s.Start()
	createLoan(t, s, "a", time.Time{}, first.LoanEventLend{})
	m, err := first.NewLoan(first.LoanData{})
	ok(t, err)
	is(t, errOf(s.Override(t.Context(), key("a"), m, store.FireOptions{Actor: "ops", Reason: "refused"})), errOutbox)
	ok(t, errOf(s.Override(t.Context(), key("a"), m, byOps)))
	pass(2 * time.Second)
	createLoan(t, s, "b", time.Time{}, first.LoanEventLapse{})
	createLoan(t, s, "c", time.Time{}, first.LoanEventLapse{})
	ok(t, s.Purge(t.Context(), key("a")))
	pass(time.Minute)
	same(t, "what it saw", column[string](t, db, `SELECT line FROM seen ORDER BY 1`), []string{
		"a0 creation  waiting", "a2 override  waiting", "a3 move remind waiting", "a4 removal  LoanState(0)",
		"b0 creation  waiting", "b1 move lapse closed", "b2 removal  LoanState(0)",
		"c0 creation  waiting", "c1 move lapse closed", "c2 removal  LoanState(0)",
	})
}

func reentryIsRefused(t *testing.T, d database) {
	s, db := open(t, d, first.LoanMachine, sqlstore.Options{Paused: true})
	var refusals []error
	ok(t, s.BeforeCommit(func(ctx context.Context, tx *sql.Tx, k store.Key, _ first.LoanMove) error {
		refusals = append(refusals, errOf(s.Fire(ctx, k, first.LoanEventHold{})), errOf(s.In(sqlstore.Join(tx)).Fire(context.Background(), k, first.LoanEventHold{})))
		return nil
	}))
	createLoan(t, s, "a", time.Time{})
	sqlTx, err := db.BeginTx(t.Context(), nil)
	ok(t, err)
	tx := sqlstore.Join(sqlTx)
	ok(t, errOf(s.In(tx).FireIf(t.Context(), key("a"), first.LoanEventLend{}, func(first.LoanMove) error {
		refusals = append(refusals, errOf(s.In(tx).Fire(t.Context(), key("a"), first.LoanEventLapse{})))
		return nil
	})))
	ok(t, tx.Commit())
	same(t, "the refusals", len(refusals), 3)
	for _, err := range refusals {
		mentions(t, err, "is being moved")
	}
	loanStates(t, db, "a out 1")
}
