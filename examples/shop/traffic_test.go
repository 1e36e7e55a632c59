package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

type request struct {
	method, path, key string
	// body may depend on the process that gets it.
	body func(*release) string
}

type answer struct {
	status int
	body   string
	from   *release
}

type failure struct {
	request string
	answer
}

// try sends r once. The status is 0 if no answer came.
func (f *fleet) try(p *process, r request) answer {
	var body io.Reader
	if r.body != nil {
		body = strings.NewReader(r.body(p.release))
	}
	req := must(http.NewRequestWithContext(f.ctx, r.method, p.url+r.path, body))
	if r.key != "" {
		req.Header.Set("Idempotency-Key", r.key)
	}
	req.Close = true // or net/http would hide a kill by sending it again
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		return answer{0, err.Error(), p.release}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{0, err.Error(), p.release}
	}
	return answer{response.StatusCode, string(text), p.release}
}

// send tries r on any running process, until one gives an answer that is not a 5xx.
func (f *fleet) send(r request) (a answer) {
	f.await("an answer to "+r.path, func() bool {
		var running []*process
		if f.locked(func() { running = slices.Clone(f.running) }); len(running) == 0 {
			return false
		}
		if a = f.try(running[rand.N(len(running))], r); a.status != 0 && a.status < 500 {
			return true
		}
		f.locked(func() { f.failures = append(f.failures, failure{r.method + " " + r.path, a}) })
		return false
	})
	return a
}

// get decodes what path has.
func get[T any](f *fleet, path string) (result T) {
	a := f.send(request{method: http.MethodGet, path: path})
	if err := json.Unmarshal([]byte(a.body), &result); err != nil && f.ctx.Err() == nil {
		f.t.Errorf("GET %s: %d %s", path, a.status, a.body)
		f.giveUp()
	}
	return result
}

// A shown order is the JSON of one, under any spec.
type shown struct {
	State string
	Data  map[string]json.RawMessage
}

func (s shown) hasEnded() bool { return s.State == "closed" || s.State == "lapsed" }

// An order is what a customer and a carrier know of one, from the answers that they got.
type order struct {
	*fleet
	id, customer string
	payBy        time.Time
	placedBy     *release
	// accepted has the keys of the requests that got a 200. The fleet's lock guards it.
	accepted map[string]bool
}

// goodPayment is the key of the one payment that a customer makes with a good card.
const goodPayment = "pay good"

// place gives the customer timeToPay.
func (o *order) place(timeToPay time.Duration) {
	o.payBy, o.accepted = time.Now().Add(timeToPay).Truncate(time.Millisecond), map[string]bool{}
	a := o.send(request{http.MethodPut, "/orders/" + o.id, "", o.body})
	// A conflict means that the answer to an earlier try was lost.
	if o.placedBy = a.from; a.status != http.StatusOK && a.status != http.StatusConflict {
		o.t.Errorf("placing %s: %d %s", o.id, a.status, a.body)
	}
}

// body returns what places the order in a release.
func (o *order) body(r *release) string {
	return strings.NewReplacer("$CUSTOMER", o.customer, "$PAY_BY", o.payBy.Format(time.RFC3339Nano)).Replace(r.order)
}

func (o *order) show() shown { return get[shown](o.fleet, "/orders/"+o.id) }

// do sends each request until it is accepted or the order has ended. A request is named by
// its key: the event, and a word that tells it from others and is a payment's card.
func (o *order) do(keys ...string) {
	for _, key := range keys {
		event, word, _ := strings.Cut(key, " ")
		r := request{method: http.MethodPost, path: "/orders/" + o.id + "/" + event, key: key}
		switch event {
		case "pay":
			r.body = func(*release) string { return fmt.Sprintf(`{"card": %q}`, word) }
		case "ship", "deliver":
			r.path = "/webhooks/" + o.id + "/" + event
		}
		o.await(o.id+" to take "+key, func() bool {
			a := o.send(r)
			if a.status == http.StatusConflict {
				return o.show().hasEnded()
			}
			if a.status != http.StatusOK && o.ctx.Err() == nil {
				o.t.Errorf("%s of %s: %d %s", key, o.id, a.status, a.body)
			}
			o.locked(func() { o.accepted[key] = a.status == http.StatusOK })
			return true
		})
	}
}

// live takes the order through a random life, to its end. The customer may pay, perhaps
// after a bad card or at the last moment. The carrier's webhooks come meanwhile, each
// several times and in any order, and so may a hold.
func (o *order) live(r *rand.Rand) {
	timeToPay, payments := time.Hour, []string{"pay bad", goodPayment}[r.IntN(2):]
	switch r.IntN(4) {
	case 0:
		timeToPay, payments = time.Duration(r.IntN(500))*time.Millisecond, payments[:len(payments)-1]
	case 1:
		timeToPay = time.Duration(r.IntN(300)) * time.Millisecond
	}
	scripts := [][]string{payments}
	for _, webhook := range []string{"ship", "deliver"} {
		scripts = append(scripts, slices.Repeat([][]string{{webhook}}, 1+r.IntN(3))...)
	}
	for i := range r.IntN(3) {
		scripts = append(scripts, []string{fmt.Sprint("hold ", i), fmt.Sprint("release ", i)})
	}
	o.place(timeToPay)
	var senders sync.WaitGroup
	for _, script := range scripts {
		pauses := []int{r.IntN(300), r.IntN(300)}
		senders.Go(func() {
			for i, key := range script {
				time.Sleep(time.Duration(pauses[i]) * time.Millisecond)
				o.do(key)
			}
		})
	}
	senders.Wait()
	if timeToPay == time.Hour && !o.accepted[goodPayment] && o.ctx.Err() == nil {
		o.t.Errorf("%s took no payment", o.id)
	}
}

// A crowd is the orders of a test. Its methods are for the test's own goroutine.
type crowd struct {
	*fleet
	orders []*order
	busy   sync.WaitGroup
}

func newCrowd(f *fleet) *crowd {
	c := &crowd{fleet: f}
	f.t.Cleanup(c.busy.Wait)
	return c
}

// add runs script on a new order, in the background.
func (c *crowd) add(script func(*order)) *order {
	o := &order{fleet: c.fleet, id: fmt.Sprint("A-", len(c.orders)), customer: fmt.Sprint("customer-", len(c.orders)%3)}
	c.orders = append(c.orders, o)
	c.busy.Go(func() { script(o) })
	return o
}

func (c *crowd) addRandom(n int) {
	for range n {
		r := rand.New(rand.NewPCG(1, uint64(len(c.orders))))
		c.add(func(o *order) { o.live(r) })
	}
}

// A listed order is an item of a customer's list.
type listed struct {
	Key       struct{ ID string }
	Machine   shown
	Deadlines []deadline
}

type deadline struct {
	Name string
	At   time.Time
}

// list returns every order from its customer's list. Unlike a GET of one, it fires no timeout.
func (c *crowd) list() map[string]listed {
	all, owners := map[string]listed{}, map[string]string{}
	for _, o := range c.orders {
		owners[o.id] = o.customer
	}
	for _, o := range c.orders[:min(3, len(c.orders))] {
		for cursor, more := "", true; more; more = cursor != "" {
			page := get[struct {
				Entries []listed
				Corrupt []json.RawMessage
				Next    string
			}](c.fleet, "/customers/"+o.customer+"/orders?cursor="+cursor)
			if cursor = page.Next; len(page.Corrupt) > 0 {
				c.t.Fatalf("the list of %s has %s", o.customer, page.Corrupt)
			}
			for _, entry := range page.Entries {
				if _, twice := all[entry.Key.ID]; twice || owners[entry.Key.ID] != o.customer {
					c.t.Fatalf("the list of %s has %s twice, or should not have it", o.customer, entry.Key.ID)
				}
				all[entry.Key.ID] = entry
			}
		}
	}
	if len(all) != len(c.orders) {
		c.t.Fatalf("the lists have %d orders of %d", len(all), len(c.orders))
	}
	return all
}

var (
	chargeLine = regexp.MustCompile(`^charge "(A-\d+)/.*": 1250 cents, receipt (.*)`)
	emailLine  = regexp.MustCompile(`^email "(.*)": to "(.*)", "Order (\S+) (.*)"`)
)

// outside returns what has happened to each order outside the shop, sorted. A call that
// repeats an idempotency key counts once, as it would for a real provider.
func (f *fleet) outside() map[string][]string {
	var lines []string
	f.locked(func() { lines = slices.Compact(slices.Sorted(slices.Values(f.printed))) })
	happened := map[string][]string{}
	for _, line := range lines {
		if m := chargeLine.FindStringSubmatch(line); m != nil {
			happened[m[1]] = append(happened[m[1]], fmt.Sprintf("charge %q", m[2]))
		} else if m := emailLine.FindStringSubmatch(line); m != nil {
			happened[m[3]] = append(happened[m[3]], "email "+m[2]+": "+m[4])
		}
	}
	for _, news := range happened {
		slices.Sort(news)
	}
	return happened
}

// awaitEnds waits for the scripts, and then for every order to end.
func (c *crowd) awaitEnds() (ended map[string]listed) {
	c.busy.Wait()
	if !c.await("the orders to end", func() bool {
		ended = c.list()
		return !slices.ContainsFunc(c.orders, func(o *order) bool { return !ended[o.id].Machine.hasEnded() })
	}) {
		c.t.FailNow()
	}
	return ended
}

// checkEnd requires that an order whose payment was accepted has closed with the receipt
// of its one charge, and that any other has lapsed with one email.
func (o *order) checkEnd(end shown, outside []string) {
	state, want := "lapsed", "email "+o.customer+": has lapsed"
	if o.accepted[goodPayment] {
		state, want = "closed", "charge "+string(end.Data["receipt"])
	}
	if end.State != state || !slices.Equal(outside, []string{want}) {
		o.t.Errorf("%s is %s after %q, want %s after %q", o.id, end, outside, state, want)
	}
}
