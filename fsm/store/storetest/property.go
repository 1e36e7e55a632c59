package storetest

import (
	"cmp"
	"context"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var (
	namespaces = rapid.SampledFrom([]string{"", "tenant"})
	keys       = rapid.Custom(func(t *rapid.T) store.Key {
		return store.Key{Namespace: namespaces.Draw(t, "namespace"), ID: rapid.SampledFrom([]string{"a", "b", "c", "d"}).Draw(t, "id")}
	})
	seconds  = rapid.SampledFrom([]time.Duration{0, time.Second, 2 * time.Second, 5 * time.Second})
	policies = rapid.Custom(func(t *rapid.T) store.Policy {
		return store.Policy{
			Retention:         seconds.Draw(t, "retention"),
			Capacity:          rapid.SampledFrom([]int{0, 0, 2, 4}).Draw(t, "capacity"),
			NamespaceCapacity: rapid.SampledFrom([]int{0, 0, 1, 3}).Draw(t, "namespace capacity"),
			MaxHistory:        rapid.SampledFrom([]int{0, 0, 1, 2}).Draw(t, "max history"),
			NoEvict:           rapid.IntRange(0, 4).Draw(t, "no evict") == 3,
		}
	})
	values = rapid.Custom(func(t *rapid.T) data {
		return data{TTL: seconds.Draw(t, "ttl"), Lease: seconds.Draw(t, "lease"), Note: rapid.SampledFrom([]string{"", "red"}).Draw(t, "note")}
	})
	matches = rapid.SampledFrom([]fsm.Match{job.JobByNote(""), job.JobByNote("red"), job.JobByCount(0), job.JobByCount(1)})
	leaves  = rapid.SampledFrom([]job.JobState{job.JobStateQueued, job.JobStatePaused, job.JobStateTicking, job.JobStateDone})
	events  = rapid.SampledFrom([]job.JobEvent{
		finish, start, finish, heartbeat, addOne, job.JobEventAdd{}, job.JobEventPause{}, job.JobEventResume{},
		job.JobEventRelease{}, job.JobEventWind{}, job.JobEventDoze{},
	})
)

// testModel does random things to a store and to a model, and compares them
// after each.
func testModel(t *testing.T, backend Backend) {
	rapid.Check(t, func(rt *rapid.T) {
		open := backend.New(t)
		rapid.SyncTest(rt, func(rt *rapid.T) {
			policy := policies.Draw(rt, "policy")
			c := &comparison{harness: newHarness(rt, backend, open, policy), model: model{policy: policy}}
			c.listen()
			actions := map[string]func(*rapid.T){
				"":          c.compare,
				"create":    c.create,
				"fire":      c.fire,
				"fire if":   c.fireIf,
				"request":   c.request,
				"override":  c.override,
				"history":   func(rt *rapid.T) { c.compareHistory(c.model.find(c.key(rt))) },
				"delete":    c.delete,
				"list":      c.list,
				"fire next": c.fireNext,
				"sleep":     func(rt *rapid.T) { pass(seconds.Draw(rt, "time")) },
			}
			if backend.Shared {
				actions["restart"] = c.restart
			}
			rt.Repeat(actions)
			for _, e := range c.model.entries {
				c.compareHistory(e)
			}
		})
	})
}

// A comparison is a store beside its model.
type comparison struct {
	*harness
	model  model
	hooked recorder[string]
}

func (c *comparison) listen() {
	c.OnCreate(func(_ context.Context, k store.Key, _ job.Job) { c.hooked.add(k.String()) })
	c.OnMove(func(_ context.Context, k store.Key, m move) { c.hooked.add(hookLine(k, m)) })
}

func (c *comparison) compare(*rapid.T) {
	// Durations are whole seconds, so with each action at a millisecond of its
	// own no two entries finish together, and the order of eviction is fixed.
	pass(time.Millisecond)
	c.ok(c.model.catchUp())
	equal(c, "the entries", c.harness.list(query{AllNamespaces: true}), c.model.list(query{AllNamespaces: true}))
	equal(c, "the hooks run", slices.Sorted(slices.Values(c.hooked.take())), slices.Sorted(slices.Values(c.model.hooked)))
	c.model.hooked = nil
}

// key mostly draws the key of an entry, since little happens to any other.
func (c *comparison) key(rt *rapid.T) store.Key {
	if len(c.model.entries) == 0 || rapid.IntRange(0, 7).Draw(rt, "any key") == 5 {
		return keys.Draw(rt, "key")
	}
	return c.model.entries[rapid.IntRange(0, len(c.model.entries)-1).Draw(rt, "entry")].Key
}

func (c *comparison) create(rt *rapid.T) {
	k, m := keys.Draw(rt, "key"), c.job(values.Draw(rt, "data"))
	var policy store.Policy
	if rapid.Bool().Draw(rt, "own policy") {
		policy = policies.Draw(rt, "policy")
	}
	c.is(errOf(c.CreateWith(c.ctx, k, m, policy)), c.model.create(k, m, policy))
}

func (c *comparison) fire(rt *rapid.T) {
	k, event := c.key(rt), events.Draw(rt, "event")
	got, err := c.Fire(c.ctx, k, event)
	c.is(err, c.model.fire(c.model.find(k), event, options{}))
	c.compareEntry(k, got)
}

func (c *comparison) compareEntry(k store.Key, returned entry) {
	if want := c.model.find(k); want != nil {
		equal(c, "the entry returned", returned, want.entry)
		equal(c, "the entry", c.get(k), want.entry)
	}
}

func (c *comparison) options(rt *rapid.T) options {
	o := byOps
	if !c.backend.NoHistory {
		o.ID = rapid.SampledFrom([]string{"r", "s", ""}).Draw(rt, "id")
	}
	if version := rapid.Uint64Range(0, 8).Draw(rt, "version"); version > 0 && version < 4 {
		o.Version = new(version - 1)
	}
	return o
}

func (c *comparison) request(rt *rapid.T) {
	k, event, o := c.key(rt), events.Draw(rt, "event"), c.options(rt)
	for range rapid.IntRange(1, 2).Draw(rt, "times") {
		got, err := c.FireWith(c.ctx, k, event, o)
		c.is(err, c.model.fire(c.model.find(k), event, o))
		c.compareEntry(k, got)
	}
}

func (c *comparison) override(rt *rapid.T) {
	k, m, o := c.key(rt), c.restored(leaves.Draw(rt, "state"), values.Draw(rt, "data")), c.options(rt)
	got, err := c.Override(c.ctx, k, m, o)
	c.is(err, c.model.find(k).override(m, o))
	c.compareEntry(k, got)
}

func (c *comparison) compareHistory(e *modelEntry) {
	if e == nil || c.backend.NoHistory {
		return
	}
	var lines []string
	for _, r := range c.records(e.Key, store.RecordQuery{Limit: 3}) {
		lines = append(lines, recordLine(r.Version, r.At, r.EventName, options{ID: r.ID, Actor: r.Actor}, r.Timeout))
	}
	c.keeps(e.Key, cmp.Or(e.maxHistory, len(e.past)+1))
	equal(c, "the latest records", lines, e.past[max(len(e.past)-len(lines), 0):])
}

func (c *comparison) fireIf(rt *rapid.T) {
	k, event := c.key(rt), events.Draw(rt, "event")
	want := store.ErrNotFound
	if e := c.model.find(k); e != nil {
		_, want = job.JobMachine.Apply(e.Machine, event)
		if want == nil {
			want = errVeto
		}
	}
	c.is(errOf(c.FireIf(c.ctx, k, event, func(move) error { return errVeto })), want)
}

func (c *comparison) delete(rt *rapid.T) {
	if k := c.key(rt); rapid.IntRange(0, 3).Draw(rt, "purge") == 2 {
		c.is(c.Purge(c.ctx, k), c.model.delete(k, true))
	} else {
		c.is(c.Delete(c.ctx, k), c.model.delete(k, false))
	}
}

func drawQuery(rt *rapid.T) query {
	q := query{
		AllNamespaces: rapid.Bool().Draw(rt, "all"),
		States:        rapid.SliceOfN(rapid.SampledFrom(job.JobStates()), 0, 3).Draw(rt, "states"),
		Limit:         rapid.IntRange(0, 3).Draw(rt, "limit"),
		Where:         rapid.SliceOfN(matches, 0, 2).Draw(rt, "where"),
		Newest:        rapid.Bool().Draw(rt, "newest"),
	}
	if idle := seconds.Draw(rt, "idle"); idle > 0 {
		q.UpdatedBefore = now().Add(time.Second - idle)
	}
	if !q.AllNamespaces {
		q.Namespace = namespaces.Draw(rt, "namespace")
	}
	if stay := seconds.Draw(rt, "stay"); stay > 0 && len(q.States) > 0 {
		q.EnteredBefore = now().Add(time.Second - stay)
	}
	return q
}

func (c *comparison) fireNext(rt *rapid.T) {
	q, event := drawQuery(rt), events.Draw(rt, "event")
	got, err := c.FireNext(c.ctx, q, event, byOps)
	want, wantErr := c.model.fireNext(q, event)
	c.is(err, wantErr)
	if want != nil {
		c.compareEntry(want.Key, got)
	}
}

func (c *comparison) list(rt *rapid.T) {
	q := drawQuery(rt)
	equal(c, "the listing", c.harness.list(q), c.model.list(q))
	c.counts(q, c.model.list(q))
}

func (c *comparison) restart(*rapid.T) {
	c.ok(c.Close())
	c.harness = c.replica()
	c.listen()
}
