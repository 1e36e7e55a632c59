package stores

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/chart"
)

type (
	charts     = store.Store[chart.Order, chart.OrderState, chart.OrderEvent]
	sqlCharts  = sqlstore.Store[chart.Order, chart.OrderState, chart.OrderEvent]
	chartQuery = store.Query[chart.OrderState]
)

var onEveryStore = map[string]func(*testing.T, charts){
	"List and Count go by the states inside regions":     chartQueries,
	"a held event uses up its ID, and is taken in steps": chartHeldEvent,
	"each of a state's timeouts fires once":              chartTimeouts,
}

func TestMemoryCharts(t *testing.T) {
	t.Parallel()
	for name, test := range onEveryStore {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := store.NewMemory(chart.OrderMachine, store.MemoryOptions{History: true})
				defer s.Close()
				test(t, s)
			})
		})
	}
}

func TestSQLiteCharts(t *testing.T)   { chartCases().run(t, newSQLite) }
func TestPostgresCharts(t *testing.T) { chartCases().run(t, newPostgres) }

func chartCases() cases {
	all := cases{
		"each deadline is stored under its event":                   deadlinesByEvent,
		"a state inside a region needs an Upgrade of older entries": regionsNeedUpgrade,
		"Upgrade brings a calendar deadline back to its field":      upgradeCalendar,
	}
	for name, test := range onEveryStore {
		all[name] = func(t *testing.T, d database) {
			s, db := openCharts(t, d)
			test(t, s)
			auditTables(t, db)
		}
	}
	return all
}

func openCharts(t *testing.T, d database) (*sqlCharts, *sql.DB) {
	return open(t, d, chart.OrderMachine, sqlstore.Options{PollInterval: 24 * time.Hour})
}

func createChart(t *testing.T, s charts, id string, data chart.OrderData, events ...chart.OrderEvent) {
	t.Helper()
	m, err := chart.NewOrder(data)
	ok(t, errors.Join(err, errOf(s.Create(t.Context(), key(id), m))))
	for _, event := range events {
		ok(t, errOf(s.Fire(t.Context(), key(id), event)))
	}
}

func inStates(states ...chart.OrderState) chartQuery {
	return chartQuery{Namespace: "shop", States: states}
}

func chartQueries(t *testing.T, s charts) {
	mine, pay, ship := chart.OrderData{Customer: "me"}, chart.OrderEventPay{}, chart.OrderEventShip{}
	createChart(t, s, "new", mine)
	createChart(t, s, "paid", chart.OrderData{}, pay)
	createChart(t, s, "shipped", mine, ship)
	createChart(t, s, "both", mine, pay, ship)
	createChart(t, s, "closed", mine, pay, ship, chart.OrderEventDeliver{})
	createChart(t, s, "purged", mine)
	ok(t, s.Purge(t.Context(), key("purged")))

	finds(t, s, inStates(), "new", "paid", "shipped", "both", "closed")
	finds(t, s, inStates(chart.OrderStateOpen), "new", "paid", "shipped", "both")
	finds(t, s, inStates(chart.OrderStateShipping), "new", "paid", "shipped", "both")
	finds(t, s, inStates(chart.OrderStatePaid), "paid", "both")
	finds(t, s, inStates(chart.OrderStateDelivered))
	finds(t, s, inStates(chart.OrderStatePaid, chart.OrderStateShipped, chart.OrderStateClosed), "paid", "shipped", "both", "closed")
	finds(t, s, chartQuery{AllNamespaces: true, States: []chart.OrderState{chart.OrderStateUnpaid}}, "new", "shipped")
	for _, test := range []struct {
		query chartQuery
		want  []string
	}{
		{inStates(), []string{"new", "shipped", "both", "closed"}},
		{inStates(chart.OrderStateOpen), []string{"new", "shipped", "both"}},
		{inStates(chart.OrderStatePaid, chart.OrderStateShipped), []string{"shipped", "both"}},
	} {
		test.query.Where = []fsm.Match{chart.OrderByCustomer("me")}
		finds(t, s, test.query, test.want...)
	}

	both, err := s.Get(t.Context(), key("both"))
	ok(t, errors.Join(err, errOf(s.Override(t.Context(), key("new"), both.Machine, byOps))))
	finds(t, s, inStates(chart.OrderStatePaid), "new", "paid", "both")
	finds(t, s, inStates(chart.OrderStatePacking), "paid")
}

func chartHeldEvent(t *testing.T, s charts) {
	createChart(t, s, "a", chart.OrderData{}, chart.OrderEventPay{})
	var entered []string
	for _, state := range chart.OrderStates() {
		s.OnEnter(state, func(_ context.Context, _ store.Key, m chart.OrderMove) {
			entered = append(entered, state.String()+" by "+m.Event.EventName())
		})
	}
	deliver := func() uint64 {
		entry, err := s.FireWith(t.Context(), key("a"), chart.OrderEventDeliver{}, store.FireOptions{ID: "r"})
		ok(t, err)
		return entry.Machine.Version()
	}
	same(t, "the versions", []uint64{deliver(), deliver()}, []uint64{2, 2})
	ok(t, errors.Join(errOf(s.Fire(t.Context(), key("a"), chart.OrderEventShip{})), s.Verify(t.Context(), key("a"))))
	same(t, "the hooks", entered, []string{"shipped by ship", "delivered by deliver", "closed by deliver"})
	page, err := s.Records(t.Context(), key("a"), store.RecordQuery{Newest: true})
	ok(t, err)
	same(t, "the states entered", page.Records[0].Entered(), []string{"shipped", "delivered", "closed"})
}

// timeline returns when each of an entry's timeouts fired, in minutes from its creation.
func timeline(t *testing.T, s charts, id string) (fired []string) {
	t.Helper()
	history, err := s.History(t.Context(), key(id))
	ok(t, err)
	for _, r := range history.Records {
		if r.Timeout {
			fired = append(fired, fmt.Sprint(r.EventName, " ", r.At.Sub(history.Created).Minutes()))
		}
	}
	return fired
}

func chartTimeouts(t *testing.T, s charts) {
	inAnHour := chart.OrderData{RemindAt: time.Now().Add(time.Hour)}
	createChart(t, s, "other region moves", inAnHour, chart.OrderEventShip{})
	createChart(t, s, "postponed", inAnHour, chart.OrderEventPostpone{Until: time.Now().Add(3 * time.Hour)})
	createChart(t, s, "called off", inAnHour, chart.OrderEventPostpone{})
	createChart(t, s, "paid", inAnHour, chart.OrderEventPay{})
	createChart(t, s, "long past", chart.OrderData{RemindAt: time.Unix(0, 0)})
	createChart(t, s, "far off", chart.OrderData{RemindAt: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)})
	createChart(t, s, "twice", inAnHour)
	pass(2 * time.Hour)
	ok(t, errOf(s.Fire(t.Context(), key("twice"), chart.OrderEventPostpone{Until: time.Now().Add(time.Hour)})))
	pass(48 * time.Hour)
	for id, want := range map[string][]string{
		"other region moves": {"remind 60", "lapse 1440"},
		"postponed":          {"remind 180", "lapse 1440"},
		"called off":         {"lapse 1440"},
		"paid":               nil,
		"long past":          {"remind 0", "lapse 1440"},
		"far off":            {"lapse 1440"},
		"twice":              {"remind 60", "remind 180", "lapse 1440"},
	} {
		same(t, "the timeouts of "+id, timeline(t, s, id), want)
	}
}

func deadlinesByEvent(t *testing.T, d database) {
	s, db := openCharts(t, d)
	createChart(t, s, "a", chart.OrderData{RemindAt: time.Now().Add(time.Hour)})
	same(t, "the columns", column[string](t, db, `SELECT deadlines || wake_at FROM fsm_order`),
		[]string{fmt.Sprintf(`[{"state":"unpaid","name":"remind","at":%d},{"state":"unpaid","name":"lapse","at":%d}]%[1]d`,
			time.Now().Add(time.Hour).UnixMicro(), time.Now().Add(24*time.Hour).UnixMicro())})
	ok(t, s.Close())
	s, _ = openCharts(t, d)
	pass(2 * time.Hour)
	same(t, "the timeouts after a restart", timeline(t, s, "a"), []string{"remind 60"})
	same(t, "deadlines set aside", count(t, db, `"fsm_order$waiting"`), 0)
}

func regionsNeedUpgrade(t *testing.T, d database) {
	s, db := openCharts(t, d)
	createChart(t, s, "a", chart.OrderData{}, chart.OrderEventPay{})
	asVersion1(t, db)
	execute(t, db, `DELETE FROM "fsm_order$index" WHERE state <> ''`)
	s, _ = openCharts(t, d)
	paid := inStates(chart.OrderStatePaid)
	is(t, errOf(s.List(t.Context(), paid)), sqlstore.ErrUpgradeNeeded)
	finds(t, s, inStates(chart.OrderStateOpen), "a")
	upgrades(t, s, db, 1)
	finds(t, s, paid, "a")
}

func upgradeCalendar(t *testing.T, d database) {
	s, db := openCharts(t, d)
	const none, one, two, three = "0001-01-01T00:00:00Z", "2000-01-01T01:00:00Z", "2000-01-01T02:00:00Z", "2000-01-01T03:00:00Z"
	tests := map[string]struct {
		before, after string
		want          []string
	}{
		"kept":           {two, two, []string{"remind 120"}},
		"later":          {two, three, []string{"remind 180"}},
		"past":           {three, one, []string{"remind 90"}},
		"set":            {none, two, []string{"remind 120"}},
		"unset":          {two, none, nil},
		"spent":          {one, one, []string{"remind 60"}},
		"spent and anew": {one, three, []string{"remind 60", "remind 180"}},
	}
	for id, test := range tests {
		at, err := time.Parse(time.RFC3339, test.before)
		ok(t, err)
		createChart(t, s, id, chart.OrderData{RemindAt: at})
	}
	pass(90 * time.Minute)
	ok(t, s.Close())
	// As a process whose spec lacks the timeout would.
	for id, test := range tests {
		execute(t, db, fmt.Sprintf(`UPDATE fsm_order SET value = replace(value, '%s', '%s') WHERE id = '%s'`, test.before, test.after, id))
	}
	s, _ = open(t, d, chart.OrderMachine, sqlstore.Options{PollInterval: time.Hour, Paused: true})
	upgrades(t, s, db, 5)
	s.Start()
	pass(2 * time.Hour)
	for id, test := range tests {
		same(t, "the timeouts of "+id, timeline(t, s, id), test.want)
	}
}
