package stores

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
)

func TestPostgresFeedOrder(t *testing.T) {
	cases{
		"a commit that comes late is not skipped":                  feedWaitsForLateCommit,
		"rollbacks leave the cursor, whatever else is running":     feedForgetsRollbacks,
		"rollbacks during a long move do not grow it without end":  feedBoundsItsCursor,
		"the latest cursor waits for the changes that come before": latestCursorWaits,
	}.run(t, newPostgres)
}

// createIn leaves the creation of an order uncommitted.
func createIn(t *testing.T, s *orders, db *sql.DB, id string) *sqlstore.Tx {
	t.Helper()
	tx := beginJoined(t, db)
	ok(t, errOf(s.In(tx).Create(t.Context(), key(id), newOrder(t, order.OrderData{}))))
	return tx
}

func feedWaitsForLateCommit(t *testing.T, d database) {
	s, db := openFeed(t, d, time.Hour)
	r := startReader(t, s, wholeFeed)
	late, later := createIn(t, s, db, "late"), createIn(t, s, db, "later")
	create(t, s, "a", order.OrderData{})
	cursor := r.gets("a 0 creation")
	pass(10 * time.Minute)
	feedHas(t, s, after(cursor))

	ok(t, later.Commit())
	r.gets("later 0 creation")
	ok(t, late.Commit())
	ok(t, errOf(s.Fire(t.Context(), key("late"), order.OrderEventAdd{})))
	r.gets("late 0 creation", "late 1 move")
	changes := feedHas(t, s, after(cursor), "late 0 creation", "later 0 creation", "late 1 move")
	feedHas(t, s, after(changes[0].Cursor), "later 0 creation", "late 1 move")
}

// shortCursor is the length of one without gaps.
const shortCursor = 24

func feedForgetsRollbacks(t *testing.T, d database) {
	s, db := openFeed(t, d, time.Hour)
	unrelated, err := db.BeginTx(t.Context(), nil)
	ok(t, err)
	ok(t, errOf(unrelated.Exec(`CREATE TABLE unrelated ()`)))
	r := startReader(t, s, wholeFeed)
	for i := range 5 {
		ok(t, createIn(t, s, db, "never").Rollback())
		create(t, s, strconv.Itoa(i), order.OrderData{})
		r.gets(fmt.Sprint(i, " 0 creation"))
	}
	pass(2 * time.Minute)
	create(t, s, "a", order.OrderData{})
	if cursor := r.gets("a 0 creation"); len(cursor) > shortCursor {
		t.Errorf("the cursor %s still has gaps", cursor)
	}
	ok(t, unrelated.Rollback())
}

func feedBoundsItsCursor(t *testing.T, d database) {
	s, db := openFeed(t, d, time.Hour)
	slow := createIn(t, s, db, "slow")
	create(t, s, "a", order.OrderData{})
	// This stands for 600 moves, each after a rollback.
	execute(t, db, `INSERT INTO "fsm_order$changes" (n, seq, namespace, id, kind, version, at, note, value)
		OVERRIDING SYSTEM VALUE SELECT n + 2 * i, seq, namespace, id, kind, version, at, note, value FROM "fsm_order$changes", generate_series(1, 600) AS i WHERE id = 'a'`)
	changes, err := readFeed(t, s, wholeFeed)
	ok(t, err)
	same(t, "the changes before the reader waits", len(changes), 500)
	cursor := changes[499].Cursor
	if len(cursor) > 1500 {
		t.Errorf("the cursor has %d bytes", len(cursor))
	}
	ok(t, slow.Commit())
	changes, err = readFeed(t, s, after(cursor))
	ok(t, err)
	same(t, "the rest", len(changes), 102)
	same(t, "the first of them", describeChange(changes[0]), "slow 0 creation")
}

func latestCursorWaits(t *testing.T, d database) {
	s, db := openFeed(t, d, time.Hour)
	late := createIn(t, s, db, "late")
	create(t, s, "a", order.OrderData{})
	var cursor string
	result := aside(func() (err error) {
		cursor, err = s.LatestCursor(t.Context())
		return err
	})
	pass(time.Second)
	same(t, "the results so far", len(result), 0)
	create(t, s, "b", order.OrderData{})
	ok(t, errors.Join(late.Commit(), receive(t, result)))
	feedHas(t, s, after(cursor), "b 0 creation")
}

// A standby cannot see the primary's locks, so it goes by the IDs of transactions.
func TestPostgresFeedOnStandby(t *testing.T) {
	long.Only(t)
	t.Parallel()
	cluster := postgres.StartCluster(t)
	s, db := openFeed(t, database{sqlstore.PostgreSQL, postgres.Driver, cluster.DSN}, time.Hour)
	standby := database{sqlstore.PostgreSQL, postgres.Driver, cluster.StartStandby(t).DSN}
	replica, replicaDB := open(t, standby, order.OrderMachine, sqlstore.Options{Paused: true, KeepChanges: time.Hour, PollInterval: 10 * time.Millisecond})

	// The first to commit has the lower ID and the higher number, so the other is past the xmax of a snapshot.
	create(t, s, "a", order.OrderData{})
	var late *sqlstore.Tx
	ok(t, errOf(s.FireIf(t.Context(), key("a"), order.OrderEventAdd{}, func(order.OrderMove) error {
		late = createIn(t, s, db, "late")
		return nil
	})))
	r := startReader(t, replica, wholeFeed)
	r.gets("a 0 creation", "a 1 move")
	ok(t, late.Commit())
	r.gets("late 0 creation")

	// A cursor from the primary waits for the standby to get that far.
	execute(t, replicaDB, `SELECT pg_wal_replay_pause()`)
	ok(t, createIn(t, s, db, "never").Rollback())
	create(t, s, "b", order.OrderData{}, order.OrderEventAdd{})
	cursor := startReader(t, s, wholeFeed).gets("a 0 creation", "late 0 creation", "a 1 move", "b 0 creation")
	feedHas(t, replica, after(cursor))
	execute(t, replicaDB, `SELECT pg_wal_replay_resume()`)
	startReader(t, replica, after(cursor)).gets("b 1 move")
	r.gets("b 0 creation", "b 1 move")
	cursor = startReader(t, replica, wholeFeed).gets("a 0 creation", "late 0 creation", "a 1 move", "b 0 creation")
	if len(cursor) > shortCursor {
		t.Errorf("the cursor %s still has the gap of the rollback", cursor)
	}
}

func TestSQLiteFeedRebuilds(t *testing.T) {
	t.Parallel()
	feedRebuilds(t, newSQLite(t).with("_txlock", "immediate").with("busy_timeout", "60000"))
}

func TestPostgresFeedRebuilds(t *testing.T) {
	t.Parallel()
	feedRebuilds(t, newPostgres(t))
}

// feedRebuilds has two stores make changes of every kind, while a reader that keeps restarting rebuilds their entries.
func feedRebuilds(t *testing.T, d database) {
	const writers, steps, keys = 8, 60, 12
	first, firstDB := open(t, d.unsynced(), order.OrderMachine, sqlstore.Options{KeepChanges: time.Hour, PollInterval: 5 * time.Millisecond})
	second, _ := openOrders(t, d.unsynced())
	rebuilt := make(chan map[store.Key]order.Order, 1)
	go func() { rebuilt <- rebuild(t, first) }()
	ok(t, together(writers, func(writer int) error {
		random := rand.New(rand.NewPCG(1, uint64(writer)))
		for range steps {
			err := changeAtRandom(t, []*orders{first, second}[writer%2], firstDB, key(strconv.Itoa(random.IntN(keys))), random)
			_, refused := errors.AsType[*fsm.Rejection](err)
			if err != nil && !refused && !errors.Is(err, store.ErrNotFound) && !errors.Is(err, store.ErrDuplicate) && !errors.Is(err, store.ErrNotFinal) {
				return err
			}
		}
		return nil
	}))
	create(t, second, "end", order.OrderData{})
	page, err := first.List(t.Context(), store.Query[order.OrderState]{Namespace: "shop"})
	ok(t, err)
	stored := map[store.Key]order.Order{}
	for _, entry := range page.Entries {
		stored[entry.Key] = entry.Machine
	}
	same(t, "the rebuilt entries", receive(t, rebuilt), stored)
}

func changeAtRandom(t *testing.T, s *orders, db *sql.DB, k store.Key, random *rand.Rand) error {
	ctx, m := t.Context(), newOrder(t, order.OrderData{Items: random.IntN(1000)})
	switch random.IntN(16) {
	case 0, 1, 2:
		return errOf(s.Create(ctx, k, m))
	case 3:
		return errOf(s.Override(ctx, k, m, store.FireOptions{Actor: "ann", Reason: "wrong"}))
	case 4:
		return errors.Join(errOf(s.Fire(ctx, k, order.OrderEventPay{})), s.Delete(ctx, k))
	case 5:
		return s.Purge(ctx, k)
	case 6, 7, 8, 9, 10:
		return errOf(s.Fire(ctx, k, order.OrderEventAdd{}))
	}
	sqlTx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	tx := sqlstore.Join(sqlTx)
	defer func() { _ = tx.Rollback() }()
	if _, err := s.In(tx).Fire(ctx, k, order.OrderEventAdd{}); err != nil {
		return err
	}
	// Others overtake it meanwhile.
	if _, err := s.Count(ctx, store.Query[order.OrderState]{}); err != nil || random.IntN(3) == 0 {
		return err
	}
	return tx.Commit()
}

// rebuild reads up to the entry "end", and starts again after every third change.
func rebuild(t *testing.T, s *orders) map[store.Key]order.Order {
	entries, cursor := map[store.Key]order.Order{}, ""
	ctx, cancel := context.WithTimeout(t.Context(), longWait)
	defer cancel()
	for {
		read := 0
		for change, err := range s.Changes(ctx, after(cursor)) {
			if err != nil {
				t.Error(err)
				return nil
			}
			before, exists := entries[change.Key]
			// A purge takes the changes before it away.
			if change.Kind != sqlstore.Removal && (exists == (change.Kind == sqlstore.Creation) || exists && change.Record.Version != before.Version()+1) {
				t.Errorf("%s follows %v", describeChange(change), before)
			}
			entries[change.Key], cursor = change.After, change.Cursor
			if change.Kind == sqlstore.Removal {
				delete(entries, change.Key)
			}
			if change.Key.ID == "end" {
				return entries
			}
			read++
			if read == 3 {
				break
			}
		}
	}
}
