package stores

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/indexed"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
	"github.com/fsmkit/fsmkit/integration/stores/internal/reticket"
	"github.com/fsmkit/fsmkit/integration/stores/internal/ticket"
)

var indexCases = cases{
	"every type is found":                             indexedTypes,
	"renames change no answer":                        renamedIndexes,
	"a new index needs an Upgrade":                    newIndex,
	"it needs none once the older entries are gone":   newIndexOnNewEntries,
	"what a process without the index wrote is found": besideUnindexed,
	"an entry that does not decode is named":          corruptUnderIndex,
}

func TestSQLiteIndexes(t *testing.T)   { indexCases.run(t, newSQLite) }
func TestPostgresIndexes(t *testing.T) { indexCases.run(t, newPostgres) }

func listAll[M fsm.Machine[S], S fsm.State, E fsm.Event](t *testing.T, s store.Store[M, S, E], query store.Query[S]) (entries []store.Entry[M, S]) {
	t.Helper()
	for {
		page, err := s.List(t.Context(), query)
		ok(t, err)
		same(t, "corrupt entries", page.Corrupt, nil)
		if entries, query.Cursor = append(entries, page.Entries...), page.Next; page.Next == "" {
			return entries
		}
	}
}

// finds checks the ids that a query selects, in both orders, and their counts.
func finds[M fsm.Machine[S], S fsm.State, E fsm.Event](t *testing.T, s store.Store[M, S, E], query store.Query[S], want ...string) {
	t.Helper()
	entries, wantCounts := listAll(t, s, query), map[S]int{}
	got, _ := ids(store.Page[M, S]{Entries: entries})
	same(t, fmt.Sprintf("the ids of %+v", query), got, want)
	for _, entry := range entries {
		for state := S(1); state < 32; state++ {
			if entry.Machine.In(state) {
				wantCounts[state]++
			}
		}
	}
	counts, err := s.Count(t.Context(), query)
	ok(t, err)
	same(t, fmt.Sprintf("the counts of %+v", query), counts, wantCounts)

	query.Newest, query.Limit = true, 1+len(want)/4
	got, _ = ids(store.Page[M, S]{Entries: listAll(t, s, query)})
	slices.Reverse(got)
	same(t, fmt.Sprintf("the ids of %+v", query), got, want)
}

type tickets = sqlstore.Store[ticket.Ticket, ticket.TicketState, ticket.TicketEvent]

func createTicket(t *testing.T, s *tickets, id string, data ticket.TicketData) {
	t.Helper()
	m, err := ticket.NewTicket(data)
	ok(t, err)
	ok(t, errOf(s.Create(t.Context(), key(id), m)))
}

func indexedTypes(t *testing.T, d database) {
	s, _ := open(t, d, ticket.TicketMachine, sqlstore.Options{})
	opened := time.Date(2030, 1, 2, 3, 4, 5, 6, time.FixedZone("east", 3600))
	createTicket(t, s, "zero", ticket.TicketData{})
	createTicket(t, s, "set", ticket.TicketData{Customer: "c", Rank: ticket.RankHigh, Paying: true, Opened: opened})
	for match, want := range map[fsm.Match][]string{
		ticket.TicketByCustomer("c"):         {"set"},
		ticket.TicketByRank(ticket.RankHigh): {"set"},
		ticket.TicketByRank(ticket.RankLow):  nil,
		ticket.TicketByRank(""):              {"zero"},
		ticket.TicketByPaying(true):          {"set"},
		ticket.TicketByPaying(false):         {"zero"},
		ticket.TicketByOpened(opened.UTC()):  {"set"},
		ticket.TicketByOpened(opened.Add(1)): nil,
		ticket.TicketByOpened(time.Time{}):   {"zero"},
	} {
		finds(t, s, store.Query[ticket.TicketState]{Namespace: "shop", Where: []fsm.Match{match}}, want...)
	}
	for _, foreign := range []fsm.Match{indexed.OrderByItems(1), reticket.TicketByPriority(reticket.RankLow)} {
		is(t, errOf(s.List(t.Context(), store.Query[ticket.TicketState]{Where: []fsm.Match{foreign}})), fsm.ErrInvalid)
	}
}

func renamedIndexes(t *testing.T, d database) {
	old, db := open(t, d, ticket.TicketMachine, sqlstore.Options{})
	for _, id := range []string{"a", "b", "c"} {
		createTicket(t, old, id, ticket.TicketData{Rank: ticket.RankHigh})
	}
	createTicket(t, old, "low", ticket.TicketData{Rank: ticket.RankLow})
	s, _ := open(t, d, reticket.TicketMachine, sqlstore.Options{})
	urgent := []fsm.Match{reticket.TicketByPriority(reticket.RankUrgent)}
	for _, step := range []func(){
		func() {},
		func() { ok(t, errOf(s.Fire(t.Context(), key("b"), reticket.TicketEventTouch{}))) },
		func() { ok(t, errOf(s.Upgrade(t.Context(), sqlstore.UpgradeOptions{}))) },
	} {
		step()
		finds(t, s, store.Query[reticket.TicketState]{AllNamespaces: true, Where: urgent}, "a", "b", "c")
		finds(t, s, store.Query[reticket.TicketState]{Namespace: "shop", Where: urgent, States: []reticket.TicketState{reticket.TicketStateFresh}}, "a", "b", "c")
		finds(t, s, store.Query[reticket.TicketState]{Namespace: "shop", States: []reticket.TicketState{reticket.TicketStateFresh}}, "a", "b", "c", "low")
		same(t, "index rows", count(t, db, `"fsm_ticket$index" WHERE state <> ''`), 4*4)
	}
	same(t, "the states in the index", column[string](t, db, `SELECT DISTINCT state FROM "fsm_ticket$index" WHERE state <> ''`), []string{"fresh"})
}

const forgetSpecs = `UPDATE fsm_order_schema SET revision = revision + 1, settings = '{}'`

// asVersion1 makes every entry look as if it had just been migrated from version 1 of the tables. The
// next store to be opened finishes that.
func asVersion1(t *testing.T, db *sql.DB) {
	execute(t, db, `UPDATE fsm_order SET spec = NULL, history_spec = NULL, clocks = NULL, visits = NULL`,
		`UPDATE fsm_order_history SET note = NULL`, `UPDATE "fsm_order$index" SET term = 0 WHERE state = ''`,
		`UPDATE fsm_order_schema SET revision = revision + 1, settings = '{"converting":true}'`)
}

func newIndex(t *testing.T, d database) {
	old, db := openOrders(t, d)
	for _, age := range []func(*testing.T, *sql.DB){asVersion1, func(*testing.T, *sql.DB) {}} {
		create(t, old, "a", order.OrderData{Items: 1})
		create(t, old, "b", order.OrderData{})
		age(t, db)
		s, _ := open(t, d, indexed.OrderMachine, sqlstore.Options{})
		other, _ := open(t, d, indexed.OrderMachine, sqlstore.Options{})
		ok(t, errOf(s.Fire(t.Context(), key("b"), indexed.OrderEventAdd{})))
		ok(t, errOf(s.Upgrade(t.Context(), sqlstore.UpgradeOptions{DryRun: true})))
		_, err := other.List(t.Context(), withItems(1))
		mentions(t, err, "items", "Upgrade")
		are(t, []error{err, errOf(s.Count(t.Context(), withItems(1)))}, sqlstore.ErrUpgradeNeeded, sqlstore.ErrUpgradeNeeded)
		finds(t, s, store.Query[indexed.OrderState]{Namespace: "shop"}, "a", "b")

		ok(t, errOf(s.Upgrade(t.Context(), sqlstore.UpgradeOptions{})))
		finds(t, other, withItems(1), "a", "b")
		auditTables(t, db)
		execute(t, db, `DELETE FROM fsm_order`, forgetSpecs)
		old, _ = openOrders(t, d)
	}
}

func newIndexOnNewEntries(t *testing.T, d database) {
	old, _ := openOrders(t, d)
	create(t, old, "a", order.OrderData{})
	s, _ := open(t, d, indexed.OrderMachine, sqlstore.Options{})
	ok(t, errOf(s.Fire(t.Context(), key("a"), indexed.OrderEventAdd{})))
	finds(t, s, withItems(1), "a")
	create(t, old, "b", order.OrderData{Items: 1})
	finds(t, s, withItems(1), "a", "b")
}

func besideUnindexed(t *testing.T, d database) {
	s, db := open(t, d, indexed.OrderMachine, sqlstore.Options{})
	old, _ := openOrders(t, d)
	ctx := t.Context()
	for _, id := range []string{"a", "b", "c", "d"} {
		create(t, old, id, order.OrderData{})
	}
	ok(t, errOf(old.Create(ctx, store.Key{ID: "x"}, newOrder(t, order.OrderData{Items: 1}))))
	ok(t, errors.Join(
		errOf(s.Fire(ctx, key("b"), indexed.OrderEventAdd{})),
		errOf(s.Fire(ctx, key("c"), indexed.OrderEventAdd{})),
		errOf(old.Fire(ctx, key("c"), order.OrderEventAdd{})), // its index row is now stale
		errOf(s.Fire(ctx, key("d"), indexed.OrderEventReserve{})),
		errOf(old.Fire(ctx, key("d"), order.OrderEventAdd{}))))
	for range 2 {
		finds(t, s, withItems(0), "a")
		finds(t, s, withItems(1), "b", "d", "x")
		finds(t, s, withItems(2), "c")
		finds(t, s, store.Query[indexed.OrderState]{Namespace: "shop", Where: withItems(1).Where, States: []indexed.OrderState{indexed.OrderStateHeld}}, "d")
		auditTables(t, db)
		ok(t, errOf(s.Upgrade(ctx, sqlstore.UpgradeOptions{})))
	}
	same(t, "index rows", count(t, db, `"fsm_order$index" WHERE state <> ''`), 5)
}

func corruptUnderIndex(t *testing.T, d database) {
	old, db := openOrders(t, d)
	create(t, old, "a", order.OrderData{})
	create(t, old, "b", order.OrderData{})
	asVersion1(t, db)
	execute(t, db, `UPDATE fsm_order SET value = value || '!' WHERE id = 'a'`)
	s, _ := open(t, d, indexed.OrderMachine, sqlstore.Options{})
	ok(t, errOf(s.Upgrade(t.Context(), sqlstore.UpgradeOptions{})))
	page, err := s.List(t.Context(), withItems(0))
	ok(t, err)
	good, corrupt := ids(page)
	same(t, "the listing", [][]string{good, corrupt}, [][]string{{"b"}, {"a"}})
	execute(t, db, `UPDATE fsm_order SET value = replace(value, '!', '')`)
	finds(t, s, withItems(0), "a", "b")
}

func withItems(n int) store.Query[indexed.OrderState] {
	return store.Query[indexed.OrderState]{AllNamespaces: true, Where: []fsm.Match{indexed.OrderByItems(n)}}
}
