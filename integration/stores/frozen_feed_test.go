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

// The files in testdata/v3 are what the third release made of fillFeed. They have what
// testdata/v2 lacks: visits, clocks by their events, and the feed of changes.

// frozenCursor is the cursor that a reader of those files had stored, after the creation of "trimmed".
const frozenCursor = "f1.kI7g2ZOg1wEHiMjpGg"

type claimChange = sqlstore.Change[claim.Claim, claim.ClaimEvent]

// fillFeed runs at the start of a bubble, so its times are always the same.
func fillFeed(t *testing.T, d database) *claims {
	s, _ := open(t, d, claim.ClaimMachine, sqlstore.Options{PollInterval: time.Hour, KeepChanges: 24 * time.Hour, Policy: store.Policy{Capacity: 5}})
	fillClaims(t, s)
	entry, err := s.Get(t.Context(), key("waiting"))
	ok(t, err)
	ok(t, errOf(s.Create(t.Context(), key("purged"), entry.Machine)))
	ok(t, s.Purge(t.Context(), key("purged")))
	pass(time.Hour)
	ok(t, errOf(s.Fire(t.Context(), key("mended"), claim.ClaimEventApprove{Assessor: "a1"})))
	return s
}

// changesUntil returns those after a cursor, up to the first that is of an event.
func changesUntil(t *testing.T, s *claims, cursor, event string) (changes []claimChange) {
	for change, err := range s.Changes(t.Context(), sqlstore.ChangeQuery{AllNamespaces: true, After: cursor}) {
		ok(t, err)
		change.Cursor = ""
		changes = append(changes, change)
		if change.Record.EventName == event {
			break
		}
	}
	return changes
}

func TestSQLiteFrozenFeed(t *testing.T)   { testFrozenFeed(t, newSQLite, describeSQLite) }
func TestPostgresFrozenFeed(t *testing.T) { testFrozenFeed(t, newPostgres, describePostgres) }

func testFrozenFeed(t *testing.T, newDatabase func(testing.TB) database, describe string) {
	old, fresh := newDatabase(t), newDatabase(t)
	synctest.Test(t, func(t *testing.T) {
		old.restore(t, "v3")
		today := fillFeed(t, fresh)
		s, db := open(t, old, claim.ClaimMachine, sqlstore.Options{PollInterval: time.Hour})

		// Changing the tables without a migration would show here.
		same(t, "the schema", column[string](t, db, describe), column[string](t, fresh.connect(t), describe))
		entries, histories := everything(t, s)
		wantEntries, wantHistories := everything(t, today)
		same(t, "the entries", entries, wantEntries)
		same(t, "the histories", histories, wantHistories)

		// The index, the requests, the counts, the clocks and the feed all carry on.
		finds(t, s, store.Query[claim.ClaimState]{
			Namespace: "shop", States: []claim.ClaimState{claim.ClaimStateSmall}, Where: []fsm.Match{claim.ClaimByHolder("h%")},
		}, "trimmed")
		ok(t, errOf(s.FireWith(t.Context(), key("paused"), claim.ClaimEventPay{}, payOnce)))
		is(t, errOf(s.CreateWith(t.Context(), key("new"), entries[0].Machine, store.Policy{Capacity: 4})), store.ErrFull)
		pass(time.Hour)
		same(t, "the rows", column[string](t, db, `SELECT id || ' ' || state || ' ' || version FROM fsm_claim ORDER BY seq`),
			[]string{"waiting lapsed 2", "paused asked 2", "mended open 2", "trimmed open 5"})
		changes := changesUntil(t, today, "", "lapse")
		same(t, "the changes", changesUntil(t, s, "", "lapse"), changes)
		same(t, "those after the cursor", changesUntil(t, s, frozenCursor, "lapse"), changes[6:])
	})
}
