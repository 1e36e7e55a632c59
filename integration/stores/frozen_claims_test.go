package stores

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	claim "github.com/fsmkit/fsmkit/internal/frozen/v2"
)

// The files in testdata/v2 are what the second release made of fillClaims. They have
// what testdata/v1 lacks: regions, an index, requests, an override and a trimmed history.

type claims = sqlstore.Store[claim.Claim, claim.ClaimState, claim.ClaimEvent]

var payOnce = store.FireOptions{ID: "w1", Actor: "bank", Reason: "it's due"}

// fillClaims runs at the start of a bubble, so its times are always the same.
func fillClaims(t *testing.T, s *claims) {
	ctx := t.Context()
	m, err := claim.NewClaim(claim.ClaimData{Holder: "h%", Cents: 500, Due: time.Now().UTC().Add(90 * time.Minute)})
	ok(t, err)
	for _, id := range []string{"waiting", "paused", "mended"} {
		ok(t, errOf(s.Create(ctx, key(id), m)))
	}
	ok(t, errOf(s.FireWith(ctx, key("paused"), claim.ClaimEventPay{}, payOnce)))
	ok(t, errOf(s.Fire(ctx, key("paused"), claim.ClaimEventPause{})))
	ok(t, errOf(s.CreateWith(ctx, key("trimmed"), m, store.Policy{MaxHistory: 2})))
	for _, e := range []claim.ClaimEvent{claim.ClaimEventRemind{}, claim.ClaimEventRemind{}, claim.ClaimEventRemind{}, claim.ClaimEventRemind{}, claim.ClaimEventRead{}} {
		ok(t, errOf(s.Fire(ctx, key("trimmed"), e)))
	}
	ok(t, m.Read())
	ok(t, errOf(s.Override(ctx, key("mended"), m, store.FireOptions{Actor: "ops", Reason: "read on paper"})))
}

func TestSQLiteFrozenClaims(t *testing.T) {
	t.Parallel()
	testFrozenClaims(t, newSQLite, "v2/sqlite.sql", describeSQLite)
}

func TestPostgresFrozenClaims(t *testing.T) {
	t.Parallel()
	testFrozenClaims(t, newPostgres, "v2/postgres.sql", describePostgres)
}

func testFrozenClaims(t *testing.T, newDatabase func(testing.TB) database, dump, describe string) {
	old, fresh := newDatabase(t), newDatabase(t)
	synctest.Test(t, func(t *testing.T) {
		execute(t, old.connect(t), frozen(t, dump))
		options := sqlstore.Options{PollInterval: time.Hour}
		s, db := open(t, old, claim.ClaimMachine, options)
		today, todayDB := open(t, fresh, claim.ClaimMachine, options)
		fillClaims(t, today)

		same(t, "the schema", column[string](t, db, describe), column[string](t, todayDB, describe))
		entries, histories := everything(t, s)
		wantEntries, wantHistories := everything(t, today)
		// Of a visit that began before its history was trimmed, only an upper bound is known.
		for i := range wantEntries[3].Visits {
			visit := &wantEntries[3].Visits[i]
			visit.Version = max(visit.Version, 2)
		}
		same(t, "the entries", entries, wantEntries)
		same(t, "the histories", histories, wantHistories)

		// The index, the requests and the clocks all carry on.
		finds(t, s, store.Query[claim.ClaimState]{
			Namespace: "shop", States: []claim.ClaimState{claim.ClaimStateSmall}, Where: []fsm.Match{claim.ClaimByHolder("h%")},
		}, "mended", "trimmed")
		ok(t, errOf(s.FireWith(t.Context(), key("paused"), claim.ClaimEventPay{}, payOnce)))
		pass(2 * time.Hour)
		same(t, "the rows", column[string](t, db, `SELECT id || ' ' || state || ' ' || version FROM fsm_claim ORDER BY seq`),
			[]string{"waiting lapsed 2", "paused asked 2", "mended open 1", "trimmed open 5"})
	})
}
