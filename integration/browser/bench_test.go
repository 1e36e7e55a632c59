package browser

import (
	"database/sql"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/console"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/integration/internal/bulk"
)

func BenchmarkSQLiteConsole(b *testing.B) { benchmarkConsole(b, sqliteFile) }

func BenchmarkPostgresConsole(b *testing.B) { benchmarkConsole(b, postgresSchema) }

// benchmarkConsole compares each page for a store of 10,000 entries, of which one has 1,000
// moves, with the same for a hundred times as many of both. It reports the best times.
func benchmarkConsole(b *testing.B, newDatabase func(testing.TB) database) {
	var stores []orderStore
	var consoles []http.Handler
	for _, entries := range []int{10_000, 1_000_000} {
		orders, db := newDatabase(b).open(b)
		fill(b, orders, db, entries)
		handler := console.New(console.Options{Authorize: func(*http.Request) console.Access { return console.Access{Everywhere: console.Read} }}, console.Store(OrderMachine, orders))
		for body := ""; !strings.Contains(body, "unfinished") || !strings.Contains(body, "<svg"); time.Sleep(time.Second) {
			body = fetch(b, handler, "/")
		}
		stores, consoles = append(stores, orders), append(consoles, handler)
	}
	for _, page := range []struct{ name, link, shows string }{
		{"machine", "/", "unfinished"},
		{"list", "/list", "first</span>"},
		{"state", "/list?state=on_hold", "first</span>"},
		{"field", "/list?.customer=acme", "first</span>"},
		{"stuck", "/list?.customer=acme&stuck=0s", "first</span>"},
		{"fruitless", "/list?.customer=acme&.express=true", "None of the first 1,000"},
		{"id", "/list?id=none", "None has the id"},
		{"history", "/entry?id=busy", "Older"},
		{"10MB", "/entry?id=large", "The start of 10.0 MB"},
	} {
		b.Run(page.name, func(b *testing.B) {
			var body string
			compare(b, func(i int) {
				if body = fetch(b, consoles[i], page.link); !strings.Contains(body, page.shows) {
					b.Fatalf("the page lacks %q:\n%s", page.shows, body)
				}
			})
			b.ReportMetric(float64(len(body))/1000, "kB/page")
		})
	}
	// This is the work that the machine's page leaves to the background.
	b.Run("count", func(b *testing.B) {
		compare(b, func(i int) {
			_, err := stores[i].Count(b.Context(), store.Query[OrderState]{AllNamespaces: true})
			ok(b, err)
		})
	})
}

func fill(b *testing.B, orders orderStore, db *sql.DB, entries int) {
	create := func(id string, data OrderData, events ...OrderEvent) {
		m, err := NewOrder(data)
		ok(b, err)
		_, err = orders.Create(b.Context(), store.Key{ID: id}, m)
		for _, e := range events {
			ok(b, err)
			_, err = orders.Fire(b.Context(), store.Key{ID: id}, e)
		}
		ok(b, err)
	}
	create("large", OrderData{Note: strings.Repeat("0123456789", 1_000_000)})
	create("busy", OrderData{}, slices.Repeat([]OrderEvent{OrderEventRemind{}}, entries/10)...)
	create("held", OrderData{Customer: "acme"}, OrderEventHold{})
	bulk.Clone(b, db, "held", entries/2)
	create("open", OrderData{Customer: "dairy"})
	bulk.Clone(b, db, "open", entries/2)
	_, err := db.Exec("ANALYZE")
	ok(b, err)
}

func fetch(b *testing.B, handler http.Handler, link string) string {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, link, nil))
	if response.Code != http.StatusOK {
		b.Fatal(link, response.Code, response.Body)
	}
	return response.Body.String()
}

// compare gives the small store and the large one turns, so that they share any noise.
func compare(b *testing.B, use func(store int)) {
	var times [2][]time.Duration
	for b.Loop() {
		for i := range times {
			began := time.Now()
			use(i)
			times[i] = append(times[i], time.Since(began))
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, size := range []string{"10k", "1M"} {
		b.ReportMetric(slices.Min(times[i]).Seconds()*1000, "ms/"+size)
	}
}
