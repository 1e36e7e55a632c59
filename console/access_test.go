package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/console"
	"github.com/fsmkit/fsmkit/console/internal/markup"
	"github.com/fsmkit/fsmkit/console/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store"
)

// A write is a form that changes first if an admin sends it.
type write struct {
	action console.Action
	link   string
	form   url.Values
}

func writes(t *testing.T, orders orderStore) []write {
	s := open(t, admin, orders)
	fire, override, purge := "entry"+firstQuery, "override"+firstQuery, "purge"+firstQuery
	value := s.get(override).text()
	return []write{
		{console.Fire, fire, s.previewed(fire, "event", "hold", "reason", "why")},
		{console.Override, override, s.previewed(override, "text", value, "reason", "why")},
		{console.Fire, holdAll, s.post(holdAll, url.Values{"reason": {"why"}}).form("reason", "why")},
		{console.Purge, purge, s.fill(purge, "text", first.ID, "reason", "why")},
	}
}

func TestOnlyAnAllowedFormChangesAnything(t *testing.T) {
	for i := range 4 {
		orders := newOrders(t)
		w := writes(t, orders)[i]
		refused := func(name string, s site) {
			t.Helper()
			if p := s.post(w.link, w.form); p.status != http.StatusForbidden || version(t, orders) != 0 {
				t.Fatalf("%s, %s: the status is %d and the version %d", w.link, name, p.status, version(t, orders))
			}
		}
		for name, options := range map[string]console.Options{
			"without Authorize":    {},
			"with no access":       as(console.Access{}),
			"without a name":       as(console.Access{Everywhere: everything}),
			"without the action":   as(console.Access{Actor: "ann", Everywhere: everything &^ w.action}),
			"without Read":         as(console.Access{Actor: "ann", Namespaces: map[string]console.Action{"eu": w.action, "us": console.Read}}),
			"in another namespace": as(console.Access{Actor: "ann", Everywhere: console.Read, Namespaces: map[string]console.Action{"us": everything}}),
		} {
			refused(name, open(t, options, orders))
		}
		s := open(t, admin, orders)
		for _, s.header = range []http.Header{
			{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"https://other.example"}}, {"Origin": {"null"}},
		} {
			refused(fmt.Sprint(s.header), s)
		}
		s.header = nil
		for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodPut, http.MethodDelete} {
			if s.send(method, w.link+"&"+w.form.Encode(), w.form); version(t, orders) != 0 {
				t.Fatalf("%s %s changed the entry", method, w.link)
			}
		}

		least := as(console.Access{Actor: "ann", Namespaces: map[string]console.Action{"eu": console.Read | w.action}})
		if p := open(t, least, orders).post(w.link, w.form); p.status >= http.StatusBadRequest || version(t, orders) == 0 {
			t.Errorf("%s changed nothing when it was allowed; the status is %d", w.link, p.status)
		}
	}
}

func TestWithoutAuthorizeOnlyThisComputerIsServed(t *testing.T) {
	handler := open(t, console.Options{}, newOrders(t)).handler
	for _, c := range []struct {
		from, host, header string
		served             bool
	}{
		{"127.0.0.1:50000", "localhost:8080", "", true},
		{"127.0.0.1:50000", "127.0.0.1", "", true},
		{"[::1]:50000", "[::1]:8080", "", true},
		{"[::ffff:127.0.0.1]:50000", "LOCALHOST", "", true},
		{"192.0.2.1:50000", "localhost", "", false},
		{"@", "localhost", "", false},
		{"127.0.0.1:50000", "shop.example", "", false},
		{"127.0.0.1:50000", "localhost.example", "", false},
		{"127.0.0.1:50000", "localhost", "X-Forwarded-For", false},
		{"127.0.0.1:50000", "localhost", "X-Forwarded-Proto", false},
		{"127.0.0.1:50000", "localhost", "X-Real-IP", false},
		{"127.0.0.1:50000", "localhost", "Forwarded", false},
		{"127.0.0.1:50000", "localhost", "Via", false},
	} {
		request, response := httptest.NewRequest(http.MethodGet, "/list", nil), httptest.NewRecorder()
		request.RemoteAddr, request.Host = c.from, c.host
		request.Header.Set(c.header, "any")
		handler.ServeHTTP(response, request)
		body := response.Body.String()
		refused := response.Code == http.StatusForbidden && strings.Contains(body, "Options.Authorize")
		if strings.Contains(body, "acme") != c.served || refused == c.served {
			t.Errorf("%+v: the status is %d", c, response.Code)
		}
	}
}

func TestAReadOnlyPageHasNoForms(t *testing.T) {
	for _, options := range []console.Options{
		{},
		as(console.Access{Everywhere: everything}),
		as(console.Access{Actor: "ann", Namespaces: map[string]console.Action{"eu": console.Read, "us": console.Fire}}),
	} {
		p := open(t, options, newOrders(t)).get("entry"+firstQuery).want(http.StatusOK, "read-only", "the order is not paid")
		if found := regexp.MustCompile(`<form|Override|Purge`).FindString(p.body); found != "" {
			t.Errorf("the page has %s", found)
		}
	}
}

// varying matches what differs between two stores with the same entries: times, and encrypted cursors.
var varying = regexp.MustCompile(`<time.*?</time>|@\d+|after=[\w-]{59}["&]|name="ticket" value="\w+`)

// The user gets the same answers from two stores, of which only one has another namespace.
func TestOneNamespaceTellsNothingOfAnother(t *testing.T) {
	answers := func(others int) (all []string) {
		orders := newOrders(t)
		for i := range 30 {
			create(t, orders, store.Key{Namespace: "eu", ID: fmt.Sprint("ours", i)}, order.OrderData{Customer: "acme"})
			for j := range others {
				key := store.Key{Namespace: []string{"", "us"}[j%2], ID: fmt.Sprint("theirs", i, "-", j/2)}
				create(t, orders, key, order.OrderData{Customer: "acme"}, order.OrderEventHold{})
			}
		}
		// An admin looks first, so that the counts of every namespace are at hand.
		s := open(t, console.Options{Authorize: func(r *http.Request) console.Access {
			if r.Header.Get("X-User") == "" {
				return admin.Authorize(r)
			}
			return console.Access{Actor: "ann", Namespaces: map[string]console.Action{"eu": everything, "us": console.Fire}}
		}}, orders)
		s.get("").want(http.StatusOK, fmt.Sprint(31+30*others, " entries"))
		s.header = http.Header{"X-User": {"ann"}}
		s.get("").want(http.StatusOK, "31 entries")

		links := []string{s.get("list").link("next")}
		for _, name := range []string{"", "list", "entry", "value", "override", "purge", "bulk"} {
			for _, ns := range []string{"", "ns=eu", "ns=us", "ns=%22%22", "ns=+us", "ns=eu&ns=us"} {
				for _, more := range []string{"", "id=theirs0-0&field=customer", "id=first&field=customer", "state=on_hold", ".customer=acme", "stuck=0s", "after=1", "event=release&all=1", "event=release&pick=us/theirs0-0"} {
					links = append(links, name+"?"+ns+"&"+more)
				}
			}
		}
		for _, link := range links {
			for _, p := range []page{s.get(link), s.post(link, url.Values{"event": {"release"}, "seen": {"1@1"}, "reason": {"why"}})} {
				all = append(all, varying.ReplaceAllString(fmt.Sprintln(link+"&", p.status, p.header, p.body), ""))
			}
		}
		return all
	}
	alone, shared := answers(0), answers(20)
	for i := range alone {
		if alone[i] != shared[i] {
			t.Fatalf("alone, the answer is\n%s\nand beside another namespace\n%s", alone[i], shared[i])
		}
	}
}

func TestReplicasShareLinksOnlyWithASecret(t *testing.T) {
	orders := newOrders(t)
	createMany(t, orders, 30, order.OrderData{})
	options := as(console.Access{Namespaces: map[string]console.Action{"eu": console.Read}})
	open(t, options, orders).get(open(t, options, orders).get("list").link("next")).want(http.StatusBadRequest, "first page")
	options.Secret = "the same for both"
	open(t, options, orders).get(open(t, options, orders).get("list").link("next")).want(http.StatusOK, "6 of 31 entries")
}

func TestAHiddenValueIsOnNoPage(t *testing.T) {
	const secret = "sesame"
	orders, address := newOrders(t), order.Address{City: "Ely", DoorCode: secret}
	key, query := store.Key{ID: "hidden"}, "?id=hidden"
	create(t, orders, key, order.OrderData{Customer: secret, Address: address},
		order.OrderEventAmend{Cents: 1, Address: address}, order.OrderEventDeliver{SignedBy: secret})
	options := admin
	options.Hide = []string{"customer", "door_code", "signed_by"}
	s := open(t, options, orders)

	amend := s.fill("entry"+query, "event", "amend", ".cents", "2", ".pay_by", "2099-01-31", ".address.city", "Bath", "reason", "why")
	value := strings.Replace(s.get("override"+query).text(), `"cents": 1`, `"cents": 3`, 1)
	override := s.previewed("override"+query, "text", value, "reason", "why")
	for _, p := range []page{
		s.get("list").want(http.StatusOK),
		s.get("entry"+query).want(http.StatusOK, "Ely", "signed_by"),
		s.get("value"+query+"&field=address").want(http.StatusOK, "Ely"),
		s.get("value"+query+"&field=deferred").want(http.StatusOK, "deliver"),
		s.get("value" + query + "&field=customer").want(http.StatusNotFound),
		s.get("override" + query).want(http.StatusOK),
		s.post("entry"+query, amend).want(http.StatusOK, "Preview", "Bath"),
	} {
		if strings.Contains(p.body, secret) {
			t.Errorf("a page shows it:\n%s", p.body)
		}
	}
	s.get("list?.customer=" + secret).want(http.StatusUnprocessableEntity)

	s.post("override"+query, override).want(http.StatusSeeOther)
	entry, err := orders.Get(t.Context(), key)
	if data := entry.Machine.Data(); err != nil || data.Cents != 3 || data.Customer != secret || data.Address != address {
		t.Errorf("after an override the data is %+v, error %v", data, err)
	}
}

func TestHidingANameThatHidesNothingPanics(t *testing.T) {
	logins := store.NewMemory(markup.MarkupMachine, store.MemoryOptions{})
	defer logins.Close()
	machines := []console.Machine{console.Store(order.OrderMachine, newOrders(t)), console.Store(markup.MarkupMachine, logins)}
	// Secrets is embedded, so JSON has its members and not its name.
	for _, name := range []string{"doorcode", "DoorCode", "Secrets"} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if message := fmt.Sprint(recover()); !strings.Contains(message, `"`+name+`"`) {
					t.Errorf("the panic is %s", message)
				}
			}()
			console.New(console.Options{Hide: []string{"door_code", "Password", name}}, machines...)
		})
	}
}
