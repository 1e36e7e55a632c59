package console_test

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/console"
	"github.com/fsmkit/fsmkit/console/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store"
)

type orderStore = store.Store[order.Order, order.OrderState, order.OrderEvent]

const everything = console.Read | console.Fire | console.Override | console.Purge

var (
	admin = as(console.Access{Actor: "admin", Everywhere: everything})
	first = store.Key{Namespace: "eu", ID: "first"}
)

// firstQuery names first in a link.
const firstQuery = "?ns=eu&id=first"

func as(access console.Access) console.Options {
	return console.Options{Authorize: func(*http.Request) console.Access { return access }}
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newOrders returns a store that has first.
func newOrders(t *testing.T) orderStore {
	orders := store.NewMemory(order.OrderMachine, store.MemoryOptions{History: true})
	t.Cleanup(func() { _ = orders.Close() })
	create(t, orders, first, order.OrderData{Customer: "acme", Cents: 100})
	return orders
}

func create(t *testing.T, orders orderStore, key store.Key, data order.OrderData, events ...order.OrderEvent) {
	t.Helper()
	m, err := order.NewOrder(data)
	ok(t, err)
	_, err = orders.Create(t.Context(), key, m)
	ok(t, err)
	for _, e := range events {
		_, err = orders.Fire(t.Context(), key, e)
		ok(t, err)
	}
}

// createMany adds orders beside first, with numbers for ids.
func createMany(t *testing.T, orders orderStore, n int, data order.OrderData) {
	for i := range n {
		create(t, orders, store.Key{Namespace: first.Namespace, ID: fmt.Sprint(i)}, data)
	}
}

// version returns that of first, or -1 if it is gone.
func version(t *testing.T, orders orderStore) int {
	entry, err := orders.Get(t.Context(), first)
	if err != nil {
		return -1
	}
	return int(entry.Machine.Version())
}

// A site is a console as a browser without scripts uses it.
type site struct {
	t       *testing.T
	handler http.Handler
	// header is sent with each request.
	header http.Header
}

func open(t *testing.T, options console.Options, orders orderStore) site {
	return site{t: t, handler: console.New(options, console.Store(order.OrderMachine, orders))}
}

func (s site) send(method, link string, form url.Values) page {
	request, response := httptest.NewRequest(method, "http://localhost/"+link, strings.NewReader(form.Encode())), httptest.NewRecorder()
	request.RemoteAddr = "127.0.0.1:50000"
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for name, values := range s.header {
		request.Header[name] = values
	}
	s.handler.ServeHTTP(response, request)
	return page{s.t, response.Code, response.Header(), response.Body.String()}
}

// get returns a page once its diagram has been drawn and its entries have been counted.
func (s site) get(link string) page {
	for {
		p := s.send(http.MethodGet, link, nil)
		if !strings.Contains(p.body, "Drawing the diagram") && !strings.Contains(p.body, "Counting the entries") {
			return p
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func (s site) post(link string, form url.Values) page { return s.send(http.MethodPost, link, form) }

// fill returns the form on a page with the given pairs of names and values.
func (s site) fill(link string, pairs ...string) url.Values {
	s.t.Helper()
	return s.get(link).form(pairs...)
}

var hiddenInput = regexp.MustCompile(`(?s)<input type="hidden" name="(.*?)" value="(.*?)">|name="(ticket)" value="(.*?)"`)

// form returns a page's hidden inputs and its ticket, with the given pairs of names and values.
func (p page) form(pairs ...string) url.Values {
	form := url.Values{}
	for _, match := range hiddenInput.FindAllStringSubmatch(p.body, -1) {
		form.Set(html.UnescapeString(match[1]+match[3]), html.UnescapeString(match[2]+match[4]))
	}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return form
}

// previewed is fill for a form that has been sent once, and is ready to confirm.
func (s site) previewed(link string, pairs ...string) url.Values {
	s.t.Helper()
	form := s.fill(link, pairs...)
	form.Set("ticket", s.post(link, form).find(`name="ticket" value="(.*?)"`))
	return form
}

type page struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// want checks the status, and that the page shows each of some texts.
func (p page) want(status int, texts ...string) page {
	p.t.Helper()
	if p.status != status {
		p.t.Fatalf("the status is %d, want %d:\n%s", p.status, status, p.body)
	}
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(p.body), text) {
			p.t.Fatalf("the page lacks %q:\n%s", text, p.body)
		}
	}
	return p
}

// lacks checks that the page has none of some texts.
func (p page) lacks(texts ...string) page {
	p.t.Helper()
	for _, text := range texts {
		if strings.Contains(html.UnescapeString(p.body), text) {
			p.t.Fatalf("the page has %q:\n%s", text, p.body)
		}
	}
	return p
}

var tags = regexp.MustCompile(`(?s)(<.*?>|\s)+`)

// reads checks that the page's words, without their markup, have each of some texts.
func (p page) reads(texts ...string) page {
	p.t.Helper()
	page{p.t, p.status, p.header, tags.ReplaceAllString(p.body, " ")}.want(p.status, texts...)
	return p
}

// text returns what is in the page's text area.
func (p page) text() string { return p.find(`(?s)<textarea.*?>\n(.*)</textarea>`) }

// find returns the text of the first group of a pattern.
func (p page) find(pattern string) string {
	p.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(p.body)
	if match == nil {
		p.t.Fatalf("nothing matches %s in:\n%s", pattern, p.body)
	}
	return html.UnescapeString(match[1])
}

// link returns where the link with an id leads.
func (p page) link(id string) string {
	p.t.Helper()
	return p.find(`id="` + id + `"[^>]* href="([^"#]*)`)
}
