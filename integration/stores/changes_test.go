package stores

import (
	"errors"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/invoiced"
	"github.com/fsmkit/fsmkit/integration/stores/internal/regional"
	"github.com/fsmkit/fsmkit/integration/stores/internal/split"
	"github.com/fsmkit/fsmkit/integration/stores/internal/unsplit"
)

var changeCases = cases{
	"a split and backfills, as the rows are":      func(t *testing.T, d database) { splitAndBackfill(t, d, false) },
	"a split and backfills, after an upgrade":     func(t *testing.T, d database) { splitAndBackfill(t, d, true) },
	"a backfill replaces an indexed zero":         backfillAnOmittedZero,
	"an override comes again under a later spec":  repeatAnOverride,
	"states that gain regions":                    gainRegions,
	"a region that gains states needs an upgrade": gainStatesInARegion,
}

func TestSQLiteChangedSpecs(t *testing.T)   { changeCases.run(t, newSQLite) }
func TestPostgresChangedSpecs(t *testing.T) { changeCases.run(t, newPostgres) }

// storeUnsplit stores an open order and two packed ones, and lets half an hour go by.
func storeUnsplit(t *testing.T, d database) {
	s, _ := open(t, d, unsplit.OrderMachine, sqlstore.Options{})
	for _, o := range []struct{ id, country string }{{"abroad", "FR"}, {"empty", "FR"}, {"home", "DE"}} {
		m, err := unsplit.NewOrder(unsplit.OrderData{Country: o.country})
		ok(t, errors.Join(err, errOf(s.Create(t.Context(), key(o.id), m))))
		if o.id != "empty" {
			ok(t, errOf(s.FireWith(t.Context(), key(o.id), unsplit.OrderEventAdd{Euros: 19.99}, store.FireOptions{ID: "first"})))
			ok(t, errOf(s.Fire(t.Context(), key(o.id), unsplit.OrderEventPack{})))
		}
	}
	ok(t, s.Close())
	pass(30 * time.Minute)
}

func inState[S fsm.State](s S) store.Query[S] {
	return store.Query[S]{Namespace: "shop", States: []S{s}}
}

func verifyAll[M fsm.Machine[S], S fsm.State, E fsm.Event](t *testing.T, s *sqlstore.Store[M, S, E]) {
	t.Helper()
	for _, entry := range listAll(t, s, store.Query[S]{AllNamespaces: true}) {
		ok(t, s.Verify(t.Context(), entry.Key))
	}
}

func splitAndBackfill(t *testing.T, d database, upgrade bool) {
	ctx := t.Context()
	storeUnsplit(t, d)
	s, db := open(t, d, split.OrderMachine, sqlstore.Options{PollInterval: time.Minute})
	inEuros := store.Query[split.OrderState]{Namespace: "shop", Where: []fsm.Match{split.OrderByCurrency("EUR")}}
	is(t, errOf(s.List(ctx, inEuros)), sqlstore.ErrUpgradeNeeded)
	if upgrade {
		upgrades(t, s, db, 3)
		finds(t, s, inEuros, "abroad", "empty", "home")
		same(t, "the row", column[string](t, db, `SELECT state || value FROM fsm_order WHERE id = 'abroad'`),
			[]string{`packed_export{"state":"packed_export","version":2,"data":{"country":"FR","currency":"EUR","cents":1999,"tier":"basic"}}`})
	}
	finds(t, s, inState(split.OrderStatePackedExport), "abroad")
	finds(t, s, inState(split.OrderStatePackedDomestic), "home")
	finds(t, s, store.Query[split.OrderState]{Namespace: "shop"}, "abroad", "empty", "home")
	verifyAll(t, s)

	// A request that the earlier spec accepted is known again, in today's form.
	entry, err := s.FireWith(ctx, key("abroad"), split.OrderEventAdd{Cents: 1999}, store.FireOptions{ID: "first"})
	ok(t, err)
	same(t, "the data", entry.Machine.Data(), split.OrderData{Country: "FR", Currency: "EUR", Cents: 1999, Tier: "basic"})
	now := time.Now().UTC()
	// The clock of send does not become that of declare, which only an upgrade starts.
	deadlines := []fsm.Deadline[split.OrderState]{{State: split.OrderStatePackedExport, Name: "add", At: now.Add(30 * time.Minute)}}
	if upgrade {
		deadlines = append(deadlines, fsm.Deadline[split.OrderState]{State: split.OrderStatePackedExport, Name: "declare", At: now.Add(2 * time.Hour)})
	}
	same(t, "the deadlines", entry.Deadlines, deadlines)
	history, err := s.History(ctx, key("abroad"))
	ok(t, err)
	same(t, "the events", history.Events(), []split.OrderEvent{split.OrderEventAdd{Cents: 1999}, split.OrderEventPack{}})
	same(t, "the state entered, as it was then", history.Records[1].Entered(), []string{"packed"})
	replayed, err := split.OrderMachine.Replay(history.Initial, history.Events()...)
	ok(t, err)
	same(t, "the replay", replayed, entry.Machine)

	pass(90 * time.Minute)
	states(t, db, "abroad packed_export 3", "empty open 0", "home sent 3")
	ok(t, errOf(s.Upgrade(ctx, sqlstore.UpgradeOptions{})))
	pass(2 * time.Hour)
	states(t, db, "abroad declared 4", "empty open 0", "home sent 3")
	verifyAll(t, s)
	auditTables(t, db)
}

func repeatAnOverride(t *testing.T, d database) {
	storeUnsplit(t, d)
	once := store.FireOptions{ID: "mend", Actor: "ops", Reason: "it moved"}
	old, _ := open(t, d, unsplit.OrderMachine, sqlstore.Options{Paused: true})
	m, err := unsplit.NewOrder(unsplit.OrderData{Country: "IT"})
	ok(t, errors.Join(err, errOf(old.Override(t.Context(), key("empty"), m, once))))

	s, _ := open(t, d, split.OrderMachine, sqlstore.Options{Paused: true})
	mended, err := s.Get(t.Context(), key("empty"))
	ok(t, err)
	again, err := s.Override(t.Context(), key("empty"), mended.Machine, once)
	ok(t, err)
	same(t, "the entry", again, mended)
	other, err := s.Get(t.Context(), key("home"))
	ok(t, err)
	is(t, errOf(s.Override(t.Context(), key("empty"), other.Machine, once)), fsm.ErrInvalid)
}

func backfillAnOmittedZero(t *testing.T, d database) {
	storeUnsplit(t, d)
	s, db := open(t, d, split.OrderMachine, sqlstore.Options{PollInterval: time.Minute})
	basic := store.Query[split.OrderState]{Namespace: "shop", Where: []fsm.Match{split.OrderByTier("basic")}}
	is(t, errOf(s.List(t.Context(), basic)), sqlstore.ErrUpgradeNeeded)
	ok(t, errOf(s.Fire(t.Context(), key("empty"), split.OrderEventAdd{Cents: 1})))
	upgrades(t, s, db, 2)
	finds(t, s, basic, "abroad", "empty", "home")

	old, _ := open(t, d, unsplit.OrderMachine, sqlstore.Options{Paused: true})
	m, err := unsplit.NewOrder(unsplit.OrderData{})
	ok(t, errors.Join(err, errOf(old.Create(t.Context(), key("late"), m))))
	finds(t, s, basic, "abroad", "empty", "home", "late")
}

func gainRegions(t *testing.T, d database) {
	ctx := t.Context()
	storeUnsplit(t, d)
	s, db := open(t, d, regional.OrderMachine, sqlstore.Options{PollInterval: time.Minute})
	entry, err := s.Get(ctx, key("abroad"))
	ok(t, err)
	same(t, "the active states", regional.OrderMachine.Active(entry.Machine),
		[]regional.OrderState{regional.OrderStatePackedExport, regional.OrderStateUnpaid, regional.OrderStateInvoicing})
	same(t, "the deadlines", entry.Deadlines, []fsm.Deadline[regional.OrderState]{{State: regional.OrderStatePackedExport, Name: "send", At: time.Now().UTC().Add(90 * time.Minute)}})
	finds(t, s, inState(regional.OrderStateLive), "abroad", "empty", "home")
	is(t, errOf(s.List(ctx, inState(regional.OrderStateUnpaid))), sqlstore.ErrUpgradeNeeded)
	verifyAll(t, s)

	upgrades(t, s, db, 3)
	finds(t, s, inState(regional.OrderStateUnpaid), "abroad", "home")
	finds(t, s, inState(regional.OrderStatePackedDomestic), "home")
	pass(3 * time.Hour)
	states(t, db, "abroad sent 3", "empty live 0", "home live 3")
	finds(t, s, inState(regional.OrderStateFree), "empty", "home")
	verifyAll(t, s)
}

func gainStatesInARegion(t *testing.T, d database) {
	old, db := open(t, d, regional.OrderMachine, sqlstore.Options{})
	m, err := regional.NewOrder(regional.OrderData{})
	ok(t, errors.Join(err, errOf(old.Create(t.Context(), key("a"), m))))
	finds(t, old, inState(regional.OrderStateInvoicing), "a")

	s, _ := open(t, d, invoiced.OrderMachine, sqlstore.Options{})
	finds(t, s, inState(invoiced.OrderStateLive), "a")
	is(t, errOf(s.List(t.Context(), inState(invoiced.OrderStateUninvoiced))), sqlstore.ErrUpgradeNeeded)
	upgrades(t, s, db, 1)
	finds(t, s, inState(invoiced.OrderStateUninvoiced), "a")
}
