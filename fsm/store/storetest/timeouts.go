package storetest

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var timeoutCases = []testCase{
	{name: "a timeout fires on time, once, unread", run: timeoutFiresUnread},
	{name: "reset_on renews a lease", run: leaseRenewed},
	{name: "only the latest entry into a state counts", run: reentryRestartsClock},
	{name: "the innermost of tied timeouts fires first", run: tiedTimeouts},
	{name: "a due timeout fires before a later event", run: dueBeforeEvent},
	{name: "a timeout that comes during a check fires after it", run: dueDuringCheck},
	{name: "an ignored timeout is spent and leaves no trace", run: ignoredTimeout},
	{name: "frequent timeouts are not a cycle", run: frequentTimeouts},
	{name: "a cycle of due timeouts rests, and lets an event in", run: timeoutCycle},
	{name: "a timeout that panics is reported and holds up nothing", run: timeoutPanics},
}

// storedTimeoutCases need more than an instance has.
var storedTimeoutCases = []testCase{
	{name: "many timeouts fire together", run: manyTimeouts},
	{name: "a due timeout fires before a read or a deletion", run: dueBeforeRead},
	{name: "the longest and shortest durations work", run: extremeDurations},
}

func timeoutFiresUnread(h *harness) {
	moves := h.moves()
	h.create(keyB, data{TTL: time.Hour})
	pass(time.Millisecond)
	const ttl = 1234567 * time.Microsecond
	created := h.create(keyA, data{TTL: ttl})
	equal(h, "the deadlines", created.Deadlines, []fsm.Deadline[job.JobState]{{At: now().Add(ttl), Name: "expire"}})
	equal(h, "the entry", h.get(keyA), created)
	pass(ttl - time.Microsecond)
	moves.expect(h)
	pass(time.Microsecond)
	moves.expect(h, "expire")
	pass(time.Minute)
	moves.expect(h)
	h.recorded(keyA, "expire")
}

func manyTimeouts(h *harness) {
	const total = 300
	moves := h.moves()
	for i := range total {
		h.createWith(numbered(i), data{TTL: time.Second}, store.Policy{Retention: time.Second})
	}
	last := h.wait(h.ctx, numbered(total-1), never)
	pass(time.Second)
	equal(h, "timeouts fired", len(moves.take()), total)
	pass(time.Second)
	h.is(h.ready(last).err, store.ErrNotFound)
}

func leaseRenewed(h *harness) {
	h.create(keyA, data{Lease: 10 * time.Second}, start)
	for range 3 {
		pass(9 * time.Second)
		h.fire(keyA, heartbeat)
	}
	pass(9 * time.Second)
	h.fire(keyA, job.JobEventPause{}) // within the parent, so its clock runs on
	pass(time.Second)
	h.in(keyA, job.JobStateFailed)
	h.is(errOf(h.Fire(h.ctx, keyA, heartbeat)), fsm.ErrIllegal)
}

func reentryRestartsClock(h *harness) {
	h.create(keyA, data{Lease: 10 * time.Second}, start)
	pass(4 * time.Second)
	equal(h, "the deadlines", h.fire(keyA, job.JobEventRelease{}).Deadlines, nil)
	pass(4 * time.Second)
	h.fire(keyA, start)
	pass(9 * time.Second)
	h.in(keyA, job.JobStateRunning)
	pass(time.Second)
	h.in(keyA, job.JobStateFailed)
}

func tiedTimeouts(h *harness) {
	moves := h.moves()
	h.create(keyA, data{TTL: time.Second, Lease: time.Second}, start)
	pass(time.Second)
	moves.expect(h, "start", "lose")
}

// raceTimeout calls f at the very moment of a deadline, many times. It must not be able to
// tell whether the timer won.
func raceTimeout(h *harness, f func(k store.Key)) {
	moves := h.moves()
	for i := range 10 {
		k := numbered(i)
		h.create(k, data{Lease: time.Second}, start)
		time.Sleep(time.Second)
		f(k)
		pass(0)
		moves.expect(h, "start", "lose")
	}
}

func dueBeforeEvent(h *harness) {
	raceTimeout(h, func(k store.Key) {
		e, err := h.Fire(h.ctx, k, heartbeat)
		h.is(err, fsm.ErrIllegal)
		equal(h, "the state returned", e.Machine.State(), job.JobStateFailed)
	})
}

func dueBeforeRead(h *harness) {
	raceTimeout(h, func(k store.Key) {
		if k.ID < "5" {
			equal(h, "the end", h.get(k).Finished, now())
		} else {
			h.ok(h.Delete(h.ctx, k))
		}
	})
}

func dueDuringCheck(h *harness) {
	moves := h.moves()
	for i, verdict := range []error{nil, errVeto} {
		k := numbered(i)
		h.create(k, data{TTL: time.Second})
		_, err := h.FireIf(h.ctx, k, addOne, func(move) error {
			time.Sleep(2 * time.Second)
			return verdict
		})
		h.is(err, verdict)
		pass(time.Second)
	}
	moves.expect(h, "add", "expire", "expire")
}

func extremeDurations(h *harness) {
	longest := h.createWith(keyA, data{TTL: math.MaxInt64, Lease: math.MaxInt64}, store.Policy{Retention: store.Forever - 1}, start)
	h.create(keyB, data{TTL: math.MinInt64})
	h.create(keyC, data{TTL: time.Nanosecond})
	h.in(keyC, job.JobStateQueued)
	pass(time.Second)
	h.lists(query{Namespace: "tenant", States: []job.JobState{job.JobStateFailed}}, "b", "c")

	equal(h, "the entry", h.get(keyA), longest)
	far := longest.Created.Add(math.MaxInt64).Add(time.Microsecond).Truncate(time.Microsecond)
	equal(h, "the deadlines", longest.Deadlines, []fsm.Deadline[job.JobState]{{State: job.JobStateActive, At: far, Name: "lose"}, {At: far, Name: "expire"}})
	h.fire(keyA, finish)
	pass(time.Second)
	equal(h, "the expiry", h.get(keyA).Expires, far.Add(time.Second))
}

func ignoredTimeout(h *harness) {
	want := h.create(keyA, data{Lease: time.Second}, job.JobEventDoze{})
	moves := h.moves()
	pass(time.Minute)
	want.Deadlines = nil
	equal(h, "the entry", h.get(keyA), want)
	h.recorded(keyA, "doze")
	moves.expect(h)
}

func frequentTimeouts(h *harness) {
	ticks := h.rules.inARow + 10
	h.create(keyA, data{Lease: 10 * time.Millisecond}, job.JobEventWind{})
	pass(time.Duration(ticks) * 10 * time.Millisecond)
	equal(h, "ticks", h.fire(keyA, finish).Machine.Data().Count, ticks)
}

func timeoutCycle(h *harness) {
	h.create(keyA, data{Lease: -1}, job.JobEventWind{})
	for range 3 { // events neither shorten the rest nor lengthen it
		pass(h.rules.rest / 4)
		h.is(errOf(h.Fire(h.ctx, keyA, start)), fsm.ErrIllegal)
	}
	equal(h, "ticks", h.get(keyA).Machine.Data().Count, h.rules.inARow)
	pass(h.rules.rest / 4)
	equal(h, "ticks after the rest", h.fire(keyA, finish).Machine.Data().Count, 2*h.rules.inARow)
	reported := h.reported.take()
	equal(h, "errors reported", len(reported), 2)
	h.mentions(reported[0], fmt.Sprintf("%d timeouts in a row were due at once, so tick in state ticking waits for %v", h.rules.inARow, h.rules.rest))
}

func timeoutPanics(h *harness) {
	h.create(keyA, data{Lease: time.Second}, job.JobEventCrack{})
	h.create(keyB, data{Lease: time.Second, TTL: 2 * time.Second}, job.JobEventCrack{})
	moves := h.moves()
	pass(2 * time.Second)
	moves.expect(h, "expire")
	reported := h.reported.take()
	equal(h, "errors reported", len(reported), 2)
	h.mentions(reported[0], "tenant", "timeout shatter in state fragile")
	if _, ok := errors.AsType[*fsm.PanicError](reported[0]); !ok {
		h.Fatalf("%q does not hold the panic", reported[0])
	}

	h.fire(keyA, addOne) // which mends it
	moves.expect(h, "add")
	pass(time.Minute)
	if h.rules.retries {
		moves.expect(h, "shatter")
	}
	moves.expect(h)
}
