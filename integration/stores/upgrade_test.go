package stores

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/indexed"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
	"github.com/fsmkit/fsmkit/integration/stores/internal/renamed"
	"github.com/fsmkit/fsmkit/integration/stores/internal/retimed"
)

var upgradeCases = cases{
	"it rewrites names and nothing else, and names what it cannot": upgradeRenames,
	"it can be stopped and run again":                              upgradeResumes,
	"it starts gained clocks and drops lost ones":                  upgradeClocks,
	"it never starts a spent clock":                                upgradeSpentClocks,
}

func TestSQLiteUpgrade(t *testing.T)   { upgradeCases.run(t, newSQLite) }
func TestPostgresUpgrade(t *testing.T) { upgradeCases.run(t, newPostgres) }

// upgrades checks that a dry run changes nothing and reports what the real one does, and
// that another finds nothing to do.
func upgrades[M fsm.Machine[S], S fsm.State, E fsm.Event](t *testing.T, s *sqlstore.Store[M, S, E], db *sql.DB, changed int) sqlstore.UpgradeReport {
	t.Helper()
	const (
		kept    = `SELECT id || version || ' ' || updated_at || ' ' || coalesce(expires_at, 0) FROM fsm_order ORDER BY seq`
		written = `SELECT state || value || deadlines || coalesce(clocks, '') || coalesce(spec, 0) FROM fsm_order ORDER BY seq`
	)
	defer s.OnMove(func(context.Context, store.Key, fsm.Move[M, S, E]) { t.Error("a hook ran") })()
	keptBefore, writtenBefore := column[string](t, db, kept), column[string](t, db, written)
	dry, err := s.Upgrade(t.Context(), sqlstore.UpgradeOptions{DryRun: true})
	ok(t, err)
	same(t, "the rows after a dry run", column[string](t, db, written), writtenBefore)
	report, err := s.Upgrade(t.Context(), sqlstore.UpgradeOptions{})
	ok(t, err)
	same(t, "the dry run's report", dry, report)
	same(t, "entries changed", report.Changed, changed)
	same(t, "the versions and times", column[string](t, db, kept), keptBefore)
	again, err := s.Upgrade(t.Context(), sqlstore.UpgradeOptions{})
	ok(t, err)
	same(t, "entries changed again", again.Changed, 0)
	auditTables(t, db)
	return report
}

func upgradeRenames(t *testing.T, d database) {
	old, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
	spoilt := spoil(t, old, db)
	held := create(t, old, "held", order.OrderData{Hold: time.Minute}, order.OrderEventAdd{}, order.OrderEventReserve{})
	create(t, old, "overdue", order.OrderData{TTL: time.Second})
	finish(t, old, key("paid"), store.Policy{Retention: time.Hour})
	finish(t, old, key("expired"), store.Policy{Retention: time.Second})
	pass(2 * time.Second)

	s, _ := open(t, d, renamed.OrderMachine, sqlstore.Options{Paused: true})
	report := upgrades(t, s, db, 3)
	_, named := ids(store.Page[renamed.Order, renamed.OrderState]{Corrupt: report.Corrupt})
	same(t, "the entries that do not load", named, spoilt)
	same(t, "the numbers read and unreadable", []int{report.Read, report.Unreadable}, []int{len(spoilt) + 3, len(spoilt)})
	same(t, "the row", column[string](t, db, `SELECT state || value || deadlines FROM fsm_order WHERE id = 'held'`), []string{fmt.Sprintf(
		`reserved{"state":"reserved","version":2,"data":{"lines":1,"hold":60000000000,"ttl":0,"extra":null}}[{"state":"reserved","name":"lapse","at":%d}]`, held.Deadlines[0].At.UnixMicro())})
	ok(t, s.Verify(t.Context(), key("held")))
}

func upgradeResumes(t *testing.T, d database) {
	const total = 2*batchSize + 10
	old, db := openOrders(t, d)
	create(t, old, "a", order.OrderData{})
	clone(t, db, "a", total-1)
	s, _ := open(t, d, indexed.OrderMachine, sqlstore.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	report, err := s.Upgrade(ctx, sqlstore.UpgradeOptions{Progress: func(sqlstore.UpgradeReport) { cancel() }})
	is(t, err, context.Canceled)
	same(t, "the report", report, sqlstore.UpgradeReport{Read: batchSize, Changed: batchSize})
	is(t, errOf(s.List(t.Context(), withItems(0))), sqlstore.ErrUpgradeNeeded)

	var progress []int
	report, err = s.Upgrade(t.Context(), sqlstore.UpgradeOptions{Progress: func(r sqlstore.UpgradeReport) { progress = append(progress, r.Read) }})
	ok(t, err)
	same(t, "the progress", progress, []int{batchSize, 2 * batchSize, total})
	same(t, "entries changed", report.Changed, total-batchSize)
	same(t, "entries found", len(listAll(t, s, withItems(0))), total)
}

func states(t *testing.T, db *sql.DB, want ...string) {
	t.Helper()
	same(t, "the entries", column[string](t, db, `SELECT id || ' ' || state || ' ' || version FROM fsm_order ORDER BY id`), want)
}

func upgradeClocks(t *testing.T, d database) {
	old, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
	create(t, old, "gained", order.OrderData{}, order.OrderEventArchive{})
	create(t, old, "kept", order.OrderData{TTL: 65 * time.Minute}, order.OrderEventArchive{})
	create(t, old, "lost", order.OrderData{Hold: 2 * time.Hour}, order.OrderEventReserve{})
	create(t, old, "lost aside", order.OrderData{Hold: time.Minute}, order.OrderEventReserve{})
	s, _ := open(t, d, retimed.OrderMachine, sqlstore.Options{PollInterval: time.Minute})
	pass(time.Hour)
	same(t, "deadlines set aside", count(t, db, `"fsm_order$waiting"`), 1)
	states(t, db, "gained legacy 1", "kept legacy 1", "lost held 1", "lost aside held 1")

	upgrades(t, s, db, 4)
	same(t, "deadlines set aside", count(t, db, `"fsm_order$waiting"`), 0)
	old.Start()
	pass(5 * time.Minute)
	states(t, db, "gained legacy 1", "kept abandoned 2", "lost held 1", "lost aside held 1")
	ok(t, old.Close())
	pass(5 * time.Minute)
	states(t, db, "gained abandoned 2", "kept abandoned 2", "lost held 1", "lost aside held 1")
	same(t, "clocks that still run", count(t, db, `fsm_order WHERE wake_at IS NOT NULL`), 0)
}

func upgradeSpentClocks(t *testing.T, d database) {
	options := sqlstore.Options{PollInterval: time.Hour}
	old, db := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
	s, _ := open(t, d, retimed.OrderMachine, options)
	for _, id := range []string{"spent", "spent, then moved"} {
		m, err := retimed.NewOrder(retimed.OrderData{})
		ok(t, errors.Join(err, errOf(s.Create(t.Context(), key(id), m))))
	}
	pass(time.Hour)
	ok(t, errOf(old.Fire(t.Context(), key("spent, then moved"), order.OrderEventAdd{})))
	create(t, old, "unspent", order.OrderData{})
	upgrades(t, s, db, 2)
	running := func() []string { return column[string](t, db, `SELECT id FROM fsm_order WHERE wake_at IS NOT NULL`) }
	same(t, "the clocks that run", running(), []string{"unspent"})

	// The first release left no mark, so then the history has to tell.
	execute(t, db, `UPDATE fsm_order SET deadlines = '[]', wake_at = NULL`)
	asVersion1(t, db)
	s, _ = open(t, d, retimed.OrderMachine, options)
	upgrades(t, s, db, 3)
	same(t, "the clocks that run", running(), []string{"unspent"})
}

func TestSQLiteUpgradeBesideTraffic(t *testing.T) {
	t.Parallel()
	testUpgradeBesideTraffic(t, newSQLite(t))
}

func TestPostgresUpgradeBesideTraffic(t *testing.T) {
	t.Parallel()
	testUpgradeBesideTraffic(t, newPostgres(t))
}

func testUpgradeBesideTraffic(t *testing.T, d database) {
	const total, writers = 3 * batchSize, 4
	d = d.unsynced()
	old, db := openOrders(t, d)
	create(t, old, "a", order.OrderData{})
	clone(t, db, "a", total)
	s, _ := open(t, d, indexed.OrderMachine, sqlstore.Options{})

	var moves atomic.Int64
	var done atomic.Bool
	ok(t, together(1+writers, func(i int) (err error) {
		if i == writers {
			defer done.Store(true)
			return errOf(s.Upgrade(t.Context(), sqlstore.UpgradeOptions{}))
		}
		for n := 0; err == nil && (n < 20 || !done.Load()); n++ {
			if k := key(fmt.Sprint("a.", 1+n*37%total)); i%2 == 0 {
				err = errOf(old.Fire(t.Context(), k, order.OrderEventAdd{}))
			} else {
				err = errOf(s.FireIf(t.Context(), k, indexed.OrderEventAdd{}, func(indexed.OrderMove) error { return nil }))
			}
			moves.Add(1)
		}
		return err
	}))
	var entries, items int
	for n := 0; entries <= total && n <= int(moves.Load()); n++ {
		found := len(listAll(t, s, withItems(n)))
		entries, items = entries+found, items+n*found
	}
	same(t, "the entries and items found", []int{entries, items}, []int{total + 1, int(moves.Load())})
	auditTables(t, db)
}

// Upgrade waits for a locked entry with no other lock held, and then takes it as it is.
func TestPostgresUpgradeWaitsForALock(t *testing.T) {
	t.Parallel()
	d := newPostgres(t)
	old, db := openOrders(t, d)
	create(t, old, "a", order.OrderData{})
	create(t, old, "b", order.OrderData{})
	s, _ := open(t, d, indexed.OrderMachine, sqlstore.Options{})
	upgraded := make(chan error, 1)
	ok(t, joined(t, db, func(tx *sqlstore.Tx) error {
		ok(t, errOf(old.In(tx).Fire(t.Context(), key("b"), order.OrderEventAdd{})))
		go func() { upgraded <- errOf(s.Upgrade(t.Context(), sqlstore.UpgradeOptions{})) }()
		for giveUp := time.Now().Add(longWait); count(t, db, `"fsm_order$index" WHERE state <> ''`) == 0 && time.Now().Before(giveUp); {
			time.Sleep(time.Millisecond)
		}
		return errOf(old.In(tx).Fire(t.Context(), key("a"), order.OrderEventReserve{}))
	}))
	ok(t, receive(t, upgraded))
	finds(t, s, withItems(1), "b")
	same(t, "the entries in the index", column[string](t, db, `SELECT id FROM fsm_order JOIN "fsm_order$index" USING (seq) WHERE "fsm_order$index".state <> ''`), []string{"b"})
}
