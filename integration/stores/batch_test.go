package stores

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

var batchCases = cases{
	"moves share a transaction, and each has its own verdict":  batchedVerdicts,
	"each caller's hooks have its context, in order":           batchedHooks,
	"nobody is answered before the commit":                     batchedAnswers,
	"a caller can leave until its batch has begun":             batchedContexts,
	"a panic or a failed statement reaches only its caller":    batchedFailures,
	"creations share a transaction, and a duplicate is alone":  batchedCreations,
	"a full store refuses only those that do not fit":          batchedCapacity,
	"timeouts share transactions, and one that fails is alone": batchedTimeouts,
	"Close turns away the calls that wait for a batch":         batchedClose,
}

func TestSQLiteBatches(t *testing.T)   { batchCases.run(t, newSQLite) }
func TestPostgresBatches(t *testing.T) { batchCases.run(t, newPostgres) }

// A queue is a store in which a test decides which calls come together.
type queue struct {
	*orders
	t   *testing.T
	db  *sql.DB
	spy *spy
}

func newQueue(t *testing.T, d database, ids ...string) *queue {
	q := &queue{t: t, db: d.connect(t)}
	d, q.spy = spied(t, d)
	q.orders, _ = open(t, d, order.OrderMachine, sqlstore.Options{Paused: true})
	for _, id := range append(ids, "first") {
		create(t, q.orders, id, order.OrderData{})
	}
	return q
}

type call = func() error

func (q *queue) fire(ctx context.Context, id string, event order.OrderEvent) call {
	return func() error { return errOf(q.Fire(ctx, key(id), event)) }
}

func (q *queue) add(id string) call {
	return q.fire(q.t.Context(), id, order.OrderEventAdd{Token: `"\{},`})
}

func (q *queue) create(k store.Key, policy store.Policy) call {
	m := newOrder(q.t, order.OrderData{})
	return func() error { return errOf(q.CreateWith(q.t.Context(), k, m, policy)) }
}

// behind starts calls, in order, while the commit of first is held. finish lets that go,
// and returns the verdicts of the calls and how many commits they took.
func (q *queue) behind(first call, calls ...call) (finish func() ([]error, int)) {
	release := q.spy.holdCommit(q.t)
	held := aside(first)
	var results []<-chan error
	for _, c := range calls {
		results = append(results, aside(c))
	}
	return func() (verdicts []error, commits int) {
		q.spy.commits.Store(-1)
		release()
		ok(q.t, <-held)
		for _, result := range results {
			verdicts = append(verdicts, <-result)
		}
		synctest.Wait()
		return verdicts, int(q.spy.commits.Load())
	}
}

func (q *queue) versions(want ...string) {
	q.t.Helper()
	same(q.t, "the versions", column[string](q.t, q.db, `SELECT id || version FROM fsm_order WHERE id <> 'first' ORDER BY id`), want)
	auditTables(q.t, q.db)
}

func are(t *testing.T, got []error, want ...error) {
	t.Helper()
	if !slices.EqualFunc(got, want, errors.Is) {
		t.Fatalf("got the errors %v, want %v", got, want)
	}
}

func batchedVerdicts(t *testing.T, d database) {
	q, ctx := newQueue(t, d, "a", "b", "c", "d"), t.Context()
	execute(t, q.db, `UPDATE fsm_order SET value = '' WHERE id = 'd'`)
	request := func(id string, event order.OrderEvent, options store.FireOptions, version uint64) call {
		return func() error {
			entry, err := q.FireWith(ctx, key(id), event, options)
			if entry.Machine.Version() != version {
				t.Errorf("%s on %s returned version %d, want %d", event.EventName(), id, entry.Machine.Version(), version)
			}
			return err
		}
	}
	once := store.FireOptions{ID: `"r\`}
	verdicts, commits := q.behind(q.add("first"),
		request("a", order.OrderEventReserve{}, store.FireOptions{}, 1),
		request("a", order.OrderEventReserve{}, store.FireOptions{}, 1),
		request("a", order.OrderEventLapse{}, store.FireOptions{}, 2),
		request("b", order.OrderEventAdd{}, once, 1),
		request("b", order.OrderEventAdd{}, once, 1),
		request("b", order.OrderEventPay{}, once, 1),
		request("b", order.OrderEventPay{}, store.FireOptions{Version: new(uint64)}, 1),
		q.add("missing"), q.add("d"), q.add("c"),
		request("c", order.OrderEventPay{}, once, 2),
	)()
	are(t, verdicts, nil, fsm.ErrIllegal, nil, nil, nil, fsm.ErrInvalid, fsm.ErrStale, store.ErrNotFound, store.ErrCorrupt, nil, nil)
	same(t, "commits", commits, 1)
	q.versions("a2", "b1", "c2", "d0")
	ok(t, errors.Join(q.Verify(ctx, key("a")), q.Verify(ctx, key("b")), q.Verify(ctx, key("c"))))
}

func batchedHooks(t *testing.T, d database) {
	type callerKey struct{}
	q := newQueue(t, d, "0", "1", "2")
	var mu sync.Mutex
	seen := map[string][]any{}
	q.OnMove(func(ctx context.Context, k store.Key, _ order.OrderMove) {
		mu.Lock()
		defer mu.Unlock()
		seen[k.ID] = append(seen[k.ID], ctx.Value(callerKey{}))
	})
	var calls []call
	for i := range 7 {
		calls = append(calls, q.fire(context.WithValue(t.Context(), callerKey{}, i), fmt.Sprint(i%3), order.OrderEventAdd{}))
	}
	verdicts, commits := q.behind(q.add("first"), calls...)()
	ok(t, errors.Join(verdicts...))
	same(t, "commits", commits, 1)
	same(t, "the hooks", seen, map[string][]any{"first": {nil}, "0": {0, 3, 6}, "1": {1, 4}, "2": {2, 5}})
}

// Once its batch is committing, not even its context lets a caller go.
func batchedAnswers(t *testing.T, d database) {
	q := newQueue(t, d, "a")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	releaseFirst := q.spy.holdCommit(t)
	first := aside(q.add("first"))
	accepted, refused := aside(q.fire(ctx, "a", order.OrderEventPay{})), aside(q.add("a"))
	releaseBatch := q.spy.holdCommit(t)
	releaseFirst()
	ok(t, <-first)
	synctest.Wait()
	cancel()
	pass(time.Second)
	same(t, "answers before the commit", len(accepted)+len(refused), 0)
	releaseBatch()
	are(t, []error{<-accepted, <-refused}, nil, fsm.ErrIllegal)
}

func batchedContexts(t *testing.T, d database) {
	q := newQueue(t, d, "a", "b")
	ctx, cancel := context.WithCancel(t.Context())
	finish := q.behind(q.add("first"), q.add("a"))
	left := aside(q.fire(ctx, "b", order.OrderEventAdd{}))
	cancel()
	is(t, <-left, context.Canceled)
	verdicts, _ := finish()
	are(t, verdicts, nil)
	q.versions("a1", "b0")
}

func batchedFailures(t *testing.T, d database) {
	q := newQueue(t, d, "a", "b", "c")
	var hooked sync.Map
	q.OnMove(func(_ context.Context, k store.Key, m order.OrderMove) {
		if _, twice := hooked.LoadOrStore(fmt.Sprint(k.ID, m.After.Version()), true); twice || k.ID == "b" {
			t.Errorf("a hook ran for %v", k)
		}
	})
	errPanic := errors.New("a panic")
	panics := func() (err error) {
		defer func() { err, _ = recover().(error) }()
		check := func(order.OrderMove) error { panic(errPanic) }
		return errOf(q.FireIf(operation.QuickCheck(t.Context(), check), key("b"), order.OrderEventAdd{}, check))
	}
	verdicts, _ := q.behind(q.add("first"), q.add("a"), panics, q.add("c"))()
	are(t, verdicts, nil, errPanic, nil)

	execute(t, q.db, `INSERT INTO fsm_order_history (seq, version, at, args) SELECT seq, 1, 0, '' FROM fsm_order WHERE id = 'b'`)
	verdicts, _ = q.behind(q.add("first"), q.add("a"), q.add("b"), q.add("c"))()
	ok(t, errors.Join(verdicts[0], verdicts[2]))
	mentions(t, verdicts[1], "fsm_order_history")
	q.versions("a2", "b0", "c2")
}

func batchedCreations(t *testing.T, d database) {
	q := newQueue(t, d, "taken")
	finish(t, q.orders, key("expired"), store.Policy{Retention: time.Second})
	pass(time.Second)
	add := func(id string) call { return q.create(key(id), store.Policy{}) }
	verdicts, commits := q.behind(add("0"), add("a"), add("taken"), add("b"), add("a"), add("expired"), add(`c"\`))()
	are(t, verdicts, nil, store.ErrDuplicate, nil, store.ErrDuplicate, nil, nil)
	same(t, "commits", commits, 2) // one is for the key that had expired
	same(t, "the entries", count(t, q.db, "fsm_order"), 7)
	for _, id := range []string{"a", "b", `c"\`, "expired"} {
		ok(t, q.Verify(t.Context(), key(id)))
	}
	auditTables(t, q.db)
}

func batchedCapacity(t *testing.T, d database) {
	q, limit := newQueue(t, d), store.Policy{NamespaceCapacity: 2}
	add := func(namespace, id string) call { return q.create(store.Key{Namespace: namespace, ID: id}, limit) }
	finish(t, q.orders, store.Key{Namespace: "x", ID: "evicted"}, limit)
	verdicts, commits := q.behind(add("x", "a"), add("x", "b"), add("y", "c"), add("z", "d"))()
	ok(t, errors.Join(verdicts...))
	same(t, "commits", commits, 1)

	verdicts, _ = q.behind(add("z", "e"), add("y", "f"), add("x", "g"), add("w", "h"), q.create(key("i"), store.Policy{Capacity: 1}))()
	are(t, verdicts, nil, store.ErrFull, nil, store.ErrFull)
	q.versions("a0", "b0", "c0", "d0", "e0", "f0", "h0")
}

func batchedTimeouts(t *testing.T, d database) {
	db, reported := d.connect(t), make(chan error, 10)
	d, spy := spied(t, d)
	s, _ := open(t, d, order.OrderMachine, sqlstore.Options{OnError: func(_ context.Context, err error) { reported <- err }})
	create(t, s, "soon", order.OrderData{TTL: time.Second})
	create(t, s, "later", order.OrderData{TTL: 2 * time.Second})
	pass(0)
	clone(t, db, "soon", 2*batchSize)
	clone(t, db, "later", 5)
	execute(t, db, `INSERT INTO fsm_order_history (seq, version, at, args) SELECT seq, 1, 0, '' FROM fsm_order WHERE id = 'later.3'`)
	spy.commits.Store(0)
	pass(1500 * time.Millisecond)
	same(t, "commits", spy.commits.Load(), 3)
	pass(10 * time.Second)
	same(t, "the timeouts that have not fired", column[string](t, db, `SELECT id FROM fsm_order WHERE state = 'open'`), []string{"later.3"})
	same(t, "errors reported", len(reported), 1)
}

func batchedClose(t *testing.T, d database) {
	q := newQueue(t, d, "a")
	release := q.spy.holdCommit(t)
	first, waiting, closed := aside(q.add("first")), aside(q.add("a")), make(chan error, 1)
	go func() { closed <- q.Close() }()
	is(t, <-waiting, store.ErrClosed)
	release()
	ok(t, errors.Join(<-first, <-closed))
	q.versions("a0")
}

// Time stands still in a bubble while PostgreSQL waits for a lock, so these run on real time.
func TestPostgresLocksHoldUpNoBatch(t *testing.T) {
	t.Parallel()
	m := newOrder(t, order.OrderData{})
	for name, test := range map[string]func(t *testing.T, s *orders, db *sql.DB, meanwhile func()){
		"a slow check": func(t *testing.T, s *orders, _ *sql.DB, meanwhile func()) {
			ok(t, errOf(s.FireIf(t.Context(), key("locked"), order.OrderEventAdd{}, func(order.OrderMove) error { meanwhile(); return nil })))
		},
		"an open transaction": func(t *testing.T, s *orders, db *sql.DB, meanwhile func()) {
			ok(t, joined(t, db, func(tx *sqlstore.Tx) error {
				defer meanwhile()
				return errors.Join(errOf(s.In(tx).Fire(t.Context(), key("locked"), order.OrderEventAdd{})), errOf(s.In(tx).Create(t.Context(), key("new"), m)))
			}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			const callers = 40
			ctx, cancel := context.WithTimeout(t.Context(), longWait)
			defer cancel()
			s, db := openOrders(t, newPostgres(t).unsynced())
			db.SetMaxIdleConns(callers)
			create(t, s, "locked", order.OrderData{})
			behind := make(chan error, 1)
			test(t, s, db, func() {
				go func() {
					behind <- together(2*callers, func(i int) error {
						if i%2 == 0 {
							return errOf(s.Fire(ctx, key("locked"), order.OrderEventAdd{}))
						}
						if _, err := s.Create(ctx, key("new"), m); !errors.Is(err, store.ErrDuplicate) {
							return err
						}
						return nil
					})
				}()
				ok(t, together(callers, func(i int) error {
					k := key(fmt.Sprint(i))
					return errors.Join(errOf(s.Create(ctx, k, m)), errOf(s.Fire(ctx, k, order.OrderEventPay{})), s.Delete(ctx, k))
				}))
			})
			ok(t, receive(t, behind))
			same(t, "the versions", column[int](t, db, `SELECT version FROM fsm_order ORDER BY id`), []int{callers + 1, 0})
		})
	}
}

// Three stores create and move the same entries, each in an order of its own. A store would
// get over a deadlock that the server broke, so this server breaks none.
func TestPostgresBatchesCannotDeadlock(t *testing.T) {
	t.Parallel()
	const replicas, entries, rounds = 3, 24, 10
	d := database{sqlstore.PostgreSQL, postgresDriver, postgres.StartCluster(t).DSN}.unsynced().with("deadlock_timeout", "1h")
	ctx, cancel := context.WithTimeout(t.Context(), longWait)
	defer cancel()
	stores, m := make([]*orders, replicas), newOrder(t, order.OrderData{})
	var db *sql.DB
	for i := range stores {
		stores[i], db = openOrders(t, d)
		db.SetMaxIdleConns(entries)
	}
	for round := range rounds {
		ok(t, together(replicas, func(r int) error {
			ids := rand.New(rand.NewPCG(uint64(round), uint64(r))).Perm(entries)
			return together(entries, func(i int) error {
				k := key(fmt.Sprint(round, ".", ids[i]))
				if _, err := stores[r].Create(ctx, k, m); err != nil && !errors.Is(err, store.ErrDuplicate) {
					return err
				}
				return errOf(stores[r].Fire(ctx, k, order.OrderEventAdd{}))
			})
		}))
	}
	same(t, "the entries that each store moved once", count(t, db, fmt.Sprint(`fsm_order WHERE version = `, replicas)), rounds*entries)
	sawBatches(t, d)
	auditTables(t, db)
}
