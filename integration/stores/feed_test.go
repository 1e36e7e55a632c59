package stores

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
	"github.com/fsmkit/fsmkit/integration/stores/internal/renamed"
)

var feedCases = cases{
	"it has every kind of change, and no other":           feedHasEveryKind,
	"it has one namespace or all":                         feedByNamespace,
	"it resumes after each cursor":                        feedResumes,
	"it waits for more, also from another process":        feedWaits,
	"it is off by default, and refuses bad queries":       feedRefuses,
	"a process without the option writes it":              feedFromOtherProcess,
	"it outlasts MaxHistory, retention and eviction":      feedOutlastsEntries,
	"a purge leaves only the removal":                     feedAfterPurge,
	"it loads under a renamed spec":                       feedUnderRenamedSpec,
	"it drops old changes, and refuses their cursors":     feedIsTrimmed,
	"the longest time holds, until it is set shorter":     feedKeepsLongest,
	"no cursor leads across a time when it was off":       feedTurnedOff,
	"it refuses a cursor from before a restore":           feedAfterRestore,
	"a reader that has begun outlasts a database failure": feedOutlastsFailure,
}

func TestSQLiteFeed(t *testing.T)   { feedCases.run(t, newSQLite) }
func TestPostgresFeed(t *testing.T) { feedCases.run(t, newPostgres) }

type orderChange = sqlstore.Change[order.Order, order.OrderEvent]

var wholeFeed = sqlstore.ChangeQuery{AllNamespaces: true}

func after(cursor string) sqlstore.ChangeQuery {
	return sqlstore.ChangeQuery{AllNamespaces: true, After: cursor}
}

// openFeed polls seldom, so that hours of fake time cost little.
func openFeed(t testing.TB, d database, keep time.Duration) (*orders, *sql.DB) {
	t.Helper()
	return open(t, d, order.OrderMachine, sqlstore.Options{KeepChanges: keep, PollInterval: time.Minute})
}

// readFeed returns what a reader gets in a second of fake time, and the error that ends it before that.
func readFeed(t *testing.T, s *orders, query sqlstore.ChangeQuery) (changes []orderChange, err error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	for change, err := range s.Changes(ctx, query) {
		if errors.Is(err, context.DeadlineExceeded) {
			return changes, nil
		}
		if err != nil {
			return changes, err
		}
		changes = append(changes, change)
	}
	return changes, errors.New("the feed has ended without an error")
}

func describeChange(c orderChange) string {
	return fmt.Sprint(c.Key.ID, " ", c.Record.Version, " ", c.Kind)
}

// feedHas returns the changes of a query, which have to be as described.
func feedHas(t *testing.T, s *orders, query sqlstore.ChangeQuery, want ...string) []orderChange {
	t.Helper()
	changes, err := readFeed(t, s, query)
	ok(t, err)
	var got []string
	for _, c := range changes {
		got = append(got, describeChange(c))
	}
	same(t, "the feed", got, want)
	return changes
}

// A feedReader is one that stays.
type feedReader struct {
	t       *testing.T
	changes chan orderChange
	ended   chan error
}

func startReader(t *testing.T, s *orders, query sqlstore.ChangeQuery) *feedReader {
	r := &feedReader{t, make(chan orderChange, 10_000), make(chan error, 1)}
	go func() {
		for change, err := range s.Changes(t.Context(), query) {
			if err != nil {
				r.ended <- err
				return
			}
			r.changes <- change
		}
	}()
	return r
}

// gets returns the cursor of the last change.
func (r *feedReader) gets(want ...string) (cursor string) {
	r.t.Helper()
	for _, description := range want {
		select {
		case change := <-r.changes:
			same(r.t, "the next change", describeChange(change), description)
			cursor = change.Cursor
		case err := <-r.ended:
			r.t.Fatal(err)
		case <-time.After(longWait):
			r.t.Fatalf("%s has not come", description)
		}
	}
	return cursor
}

func feedHasEveryKind(t *testing.T, d database) {
	s, db := openFeed(t, d, time.Hour)
	ctx, admin := t.Context(), store.FireOptions{ID: "r", Actor: "ann", Reason: "asked"}
	create(t, s, "a", order.OrderData{Hold: time.Second}, order.OrderEventReserve{})
	pass(time.Second)
	for range 2 {
		ok(t, errOf(s.FireWith(ctx, key("a"), order.OrderEventAdd{Token: "x"}, admin)))
	}
	is(t, errOf(s.Fire(ctx, key("a"), order.OrderEventLapse{})), fsm.ErrIllegal)
	for _, end := range []func(*sqlstore.Tx) error{(*sqlstore.Tx).Rollback, (*sqlstore.Tx).Commit} {
		tx := beginJoined(t, db)
		ok(t, errOf(s.In(tx).Fire(ctx, key("a"), order.OrderEventPay{})))
		ok(t, end(tx))
	}
	mended, err := s.Override(ctx, key("a"), create(t, s, "b", order.OrderData{Items: 7}, order.OrderEventAbandon{}).Machine, store.FireOptions{Actor: "ann", Reason: "wrong"})
	ok(t, err)
	history, err := s.History(ctx, key("a"))
	ok(t, errors.Join(err, s.Delete(ctx, key("a"))))
	create(t, s, "a", order.OrderData{})

	changes := feedHas(t, s, wholeFeed, "a 0 creation", "a 1 move", "a 2 move", "a 3 move", "a 4 move",
		"b 0 creation", "b 1 move", "a 5 override", "a 6 removal", "a 0 creation")
	for i, change := range append(changes[1:5:5], changes[7]) {
		same(t, "the record", change.Record, history.Records[i])
		same(t, "the version after it", change.After.Version(), change.Record.Version)
	}
	same(t, "the timeout", changes[2].Record.Timeout, true)
	same(t, "the override", changes[7].After, mended.Machine)
	same(t, "the machine after the removal", changes[8].After, order.Order{})
}

func beginJoined(t *testing.T, db *sql.DB) *sqlstore.Tx {
	t.Helper()
	sqlTx, err := db.BeginTx(t.Context(), nil)
	ok(t, err)
	return sqlstore.Join(sqlTx)
}

func feedByNamespace(t *testing.T, d database) {
	s, _ := openFeed(t, d, time.Hour)
	m := newOrder(t, order.OrderData{})
	ok(t, errOf(s.Create(t.Context(), store.Key{ID: "first"}, m)))
	// These fill more than a page.
	ok(t, together(300, func(i int) error {
		return errOf(s.Create(t.Context(), store.Key{Namespace: "busy", ID: strconv.Itoa(i)}, m))
	}))
	create(t, s, "a", order.OrderData{})
	ok(t, errOf(s.Create(t.Context(), store.Key{ID: "last"}, m)))

	feedHas(t, s, sqlstore.ChangeQuery{Namespace: "shop"}, "a 0 creation")
	changes := feedHas(t, s, sqlstore.ChangeQuery{}, "first 0 creation", "last 0 creation")
	feedHas(t, s, sqlstore.ChangeQuery{After: changes[0].Cursor}, "last 0 creation")
	changes, err := readFeed(t, s, wholeFeed)
	ok(t, err)
	same(t, "the changes in all namespaces", len(changes), 303)
}

func feedResumes(t *testing.T, d database) {
	s, _ := openFeed(t, d, time.Hour)
	start, err := s.LatestCursor(t.Context())
	ok(t, err)
	create(t, s, "a", order.OrderData{}, order.OrderEventAdd{}, order.OrderEventPay{})
	all := []string{"a 0 creation", "a 1 move", "a 2 move"}
	changes := feedHas(t, s, after(start), all...)
	other, _ := openOrders(t, d)
	feedHas(t, other, after(changes[0].Cursor), all[1:]...)
	feedHas(t, other, after(changes[2].Cursor))

	latest, err := s.LatestCursor(t.Context())
	ok(t, err)
	create(t, s, "b", order.OrderData{})
	feedHas(t, s, after(latest), "b 0 creation")
}

func feedWaits(t *testing.T, d database) {
	s, _ := openFeed(t, d, time.Hour)
	other, _ := openFeed(t, d, 0)
	r := startReader(t, s, wholeFeed)
	pass(time.Second)
	start := time.Now()
	create(t, s, "a", order.OrderData{})
	r.gets("a 0 creation")
	same(t, "the wait for a change of its own process", time.Since(start), 0)
	pass(time.Second)
	create(t, other, "b", order.OrderData{})
	r.gets("b 0 creation")
	ok(t, s.Close())
	is(t, receive(t, r.ended), store.ErrClosed)
}

func feedRefuses(t *testing.T, d database) {
	s, db := openOrders(t, d)
	create(t, s, "a", order.OrderData{})
	same(t, "the rows of a feed that is off", count(t, db, `"fsm_order$changes"`), 0)
	mentions(t, errOf(readFeed(t, s, wholeFeed)), "KeepChanges")
	mentions(t, errOf(s.LatestCursor(t.Context())), "KeepChanges")

	is(t, s.SetKeepChanges(t.Context(), -1), fsm.ErrInvalid)
	is(t, tryOpen(db, d.Dialect, order.OrderMachine, sqlstore.Options{KeepChanges: -1}), fsm.ErrInvalid)
	ok(t, s.SetKeepChanges(t.Context(), time.Hour))
	cursor, err := s.LatestCursor(t.Context())
	ok(t, err)
	for _, query := range []sqlstore.ChangeQuery{
		after("7"), after(cursor[:len(cursor)-2]), after(cursor + "\x00"), {Namespace: "shop", AllNamespaces: true}, {Namespace: "\x00"},
	} {
		is(t, errOf(readFeed(t, s, query)), fsm.ErrInvalid)
	}
}

func feedFromOtherProcess(t *testing.T, d database) {
	earlier, _ := openOrders(t, d)
	create(t, earlier, "a", order.OrderData{})
	s, _ := openFeed(t, d, time.Hour)
	later, _ := openOrders(t, d)
	ok(t, errOf(earlier.Fire(t.Context(), key("a"), order.OrderEventAdd{})))
	create(t, later, "b", order.OrderData{})
	feedHas(t, s, wholeFeed, "a 1 move", "b 0 creation")
	feedHas(t, earlier, wholeFeed, "a 1 move", "b 0 creation")
}

func feedOutlastsEntries(t *testing.T, d database) {
	s, db := open(t, d, order.OrderMachine, sqlstore.Options{KeepChanges: time.Hour, Policy: store.Policy{MaxHistory: 1, Retention: time.Second, Capacity: 1}})
	create(t, s, "a", order.OrderData{}, order.OrderEventAdd{}, order.OrderEventAdd{}, order.OrderEventPay{})
	create(t, s, "b", order.OrderData{}, order.OrderEventPay{})
	pass(2 * time.Second)
	same(t, "the records that are left", count(t, db, `fsm_order_history`), 0)
	changes := feedHas(t, s, wholeFeed, "a 0 creation", "a 1 move", "a 2 move", "a 3 move", "a 4 removal", "b 0 creation", "b 1 move", "b 2 removal")
	same(t, "the items after the first move", changes[1].After.Data().Items, 1)
}

func feedAfterPurge(t *testing.T, d database) {
	s, db := openFeed(t, d, time.Hour)
	create(t, s, "a", order.OrderData{Extra: []byte(`"secret"`)})
	ok(t, errOf(s.FireWith(t.Context(), key("a"), order.OrderEventAdd{Token: "secret"}, store.FireOptions{Actor: "secret"})))
	create(t, s, "b", order.OrderData{})
	before := feedHas(t, s, wholeFeed, "a 0 creation", "a 1 move", "b 0 creation")
	ok(t, s.Purge(t.Context(), key("a")))

	feedHas(t, s, wholeFeed, "b 0 creation", "a 2 removal")
	feedHas(t, s, sqlstore.ChangeQuery{})
	feedHas(t, s, after(before[0].Cursor), "b 0 creation", "a 2 removal")
	same(t, "the rows with its data", count(t, db, `"fsm_order$changes" WHERE args LIKE '%secret%' OR note LIKE '%secret%' OR value LIKE '%secret%'`), 0)
}

func feedUnderRenamedSpec(t *testing.T, d database) {
	old, _ := openFeed(t, d, time.Hour)
	create(t, old, "a", order.OrderData{}, order.OrderEventArchive{})
	create(t, old, "b", order.OrderData{Hold: time.Hour}, order.OrderEventReserve{}, order.OrderEventAdd{Token: "x"})
	s, _ := open(t, d, renamed.OrderMachine, sqlstore.Options{})
	var corrupt []string
	for change, err := range s.Changes(t.Context(), wholeFeed) {
		if err != nil {
			is(t, err, store.ErrCorrupt)
			corrupt = append(corrupt, fmt.Sprint(change.Key.ID, " ", change.Record.EventName))
			feedHas(t, old, after(change.Cursor), "b 0 creation", "b 1 move", "b 2 move")
		}
		if change.Record.Version == 2 {
			same[renamed.OrderEvent](t, "the event", change.Record.Event, renamed.OrderEventAddLine{Sku: "x"})
			same(t, "the state", change.After.State(), renamed.OrderStateReserved)
			break
		}
	}
	same(t, "the changes that do not load", corrupt, []string{"a archive"})
}

func feedIsTrimmed(t *testing.T, d database) {
	s, db := openFeed(t, d, time.Hour)
	quiet := startReader(t, s, sqlstore.ChangeQuery{})
	create(t, s, "a", order.OrderData{}, order.OrderEventAdd{})
	old := feedHas(t, s, wholeFeed, "a 0 creation", "a 1 move")
	pass(59 * time.Minute)
	feedHas(t, s, after(old[0].Cursor), "a 1 move")
	create(t, s, "b", order.OrderData{})
	pass(time.Minute)
	// A new reader passes over what is about to go.
	feedHas(t, s, wholeFeed, "b 0 creation")
	same(t, "the rows", count(t, db, `"fsm_order$changes"`), 3)

	pass(5 * time.Minute)
	same(t, "the rows", count(t, db, `"fsm_order$changes"`), 1)
	is(t, errOf(readFeed(t, s, after(old[0].Cursor))), sqlstore.ErrCursorExpired)
	feedHas(t, s, after(old[1].Cursor), "b 0 creation")

	// A reader that stays is not left behind by the changes of other namespaces.
	pass(time.Hour)
	same(t, "the rows", count(t, db, `"fsm_order$changes"`), 0)
	ok(t, errOf(s.Create(t.Context(), store.Key{ID: "c"}, newOrder(t, order.OrderData{}))))
	quiet.gets("c 0 creation")
}

func feedKeepsLongest(t *testing.T, d database) {
	openFeed(t, d, time.Minute)
	long, _ := openFeed(t, d, time.Hour)
	short, db := openFeed(t, d, 2*time.Minute)
	ok(t, long.Close())
	m := newOrder(t, order.OrderData{})
	// These are more than one transaction drops.
	ok(t, together(1100, func(i int) error { return errOf(short.Create(t.Context(), key(strconv.Itoa(i)), m)) }))
	pass(30 * time.Minute)
	same(t, "the rows", count(t, db, `"fsm_order$changes"`), 1100)

	create(t, short, "a", order.OrderData{})
	ok(t, short.SetKeepChanges(t.Context(), 2*time.Minute))
	same(t, "the rows", count(t, db, `"fsm_order$changes"`), 1)
	feedHas(t, short, wholeFeed, "a 0 creation")
}

func feedTurnedOff(t *testing.T, d database) {
	s, db := openFeed(t, d, time.Hour)
	other, _ := openFeed(t, d, time.Hour)
	r := startReader(t, other, wholeFeed)
	create(t, other, "a", order.OrderData{})
	cursor := r.gets("a 0 creation")
	ok(t, s.SetKeepChanges(t.Context(), 0))
	create(t, other, "b", order.OrderData{})
	is(t, receive(t, r.ended), sqlstore.ErrCursorExpired)
	same(t, "the rows", count(t, db, `"fsm_order$changes"`), 0)

	openFeed(t, d, time.Hour)
	create(t, other, "c", order.OrderData{})
	is(t, errOf(readFeed(t, s, after(cursor))), sqlstore.ErrCursorExpired)
	feedHas(t, s, wholeFeed, "c 0 creation")
}

// The second database stands for the first as it was before its changes.
func feedAfterRestore(t *testing.T, d database) {
	s, _ := openFeed(t, d, time.Hour)
	create(t, s, "a", order.OrderData{})
	cursor := feedHas(t, s, wholeFeed, "a 0 creation")[0].Cursor
	restored, _ := open(t, d, order.OrderMachine, sqlstore.Options{KeepChanges: time.Hour, Table: "restored"})
	is(t, errOf(readFeed(t, restored, after(cursor))), sqlstore.ErrCursorExpired)
	create(t, restored, "b", order.OrderData{}, order.OrderEventAdd{})
	is(t, errOf(readFeed(t, restored, after(cursor))), sqlstore.ErrCursorExpired)
}

func feedOutlastsFailure(t *testing.T, d database) {
	var reported atomic.Int32
	s, db := open(t, d, order.OrderMachine, sqlstore.Options{KeepChanges: time.Hour, Paused: true, OnError: func(context.Context, error) { reported.Add(1) }})
	r := startReader(t, s, wholeFeed)
	pass(time.Second)
	execute(t, db, `ALTER TABLE "fsm_order$changes" RENAME TO away`)
	mentions(t, errOf(readFeed(t, s, wholeFeed)), "fsm_order$changes")
	pass(5 * time.Second)
	same(t, "the reports", reported.Load(), 1)
	execute(t, db, `ALTER TABLE away RENAME TO "fsm_order$changes"`)
	create(t, s, "a", order.OrderData{})
	r.gets("a 0 creation")
}
