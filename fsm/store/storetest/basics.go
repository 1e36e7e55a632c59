package storetest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var basicCases = []testCase{
	{name: "an entry has its times and can be read again", run: entryTimes},
	{name: "a duplicate key is refused", run: duplicateKey},
	{name: "of racing creations one wins", run: racingCreations},
	{name: "OnCreate is told of each creation, ahead of its moves", run: creationHook, policy: store.Policy{Capacity: 2}},
	{name: "bad arguments are refused and store nothing", run: badArguments},
	{name: "keys are text and compared byte for byte", run: keysAreText},
	{name: "a missing key is not found", run: missingKey},
	{name: "only a finished entry can be deleted", run: deleteFinished},
	{name: "an ended context changes nothing", run: endedContext},
	{name: "a closed store refuses everything", run: closedStore},
}

func entryTimes(h *harness) {
	want := entry{Key: keyA, Machine: h.job(data{Count: 3}), Created: now(), Updated: now(), Retention: store.Forever}
	want.Visits = []visit{{State: job.JobStateQueued, Since: now()}}
	created, err := h.Create(h.ctx, keyA, want.Machine)
	h.ok(err)
	equal(h, "created", created, want)
	pass(time.Second)
	equal(h, "read", h.get(keyA), want)

	h.ok(want.Machine.Start())
	want.Updated = now()
	want.Visits = []visit{{State: job.JobStateActive, Since: now(), Version: 1}, {State: job.JobStateRunning, Since: now(), Version: 1}}
	equal(h, "moved", h.fire(keyA, &start), want)
	pass(time.Second)

	h.ok(want.Machine.Finish())
	want.Updated, want.Finished = now(), now()
	want.Visits = []visit{{State: job.JobStateDone, Since: now(), Version: 2}}
	equal(h, "finished", h.fire(keyA, finish), want)
	for range 2 {
		pass(time.Second)
		equal(h, "read again", h.get(keyA), want)
	}
}

func duplicateKey(h *harness) {
	first := h.create(keyA, data{Count: 1})
	h.is(errOf(h.Create(h.ctx, keyA, h.job(data{Count: 2}))), store.ErrDuplicate)
	equal(h, "the entry", h.get(keyA), first)
}

func racingCreations(h *harness) {
	var won atomic.Int32
	m := h.job(data{})
	together(8, func(int) {
		if _, err := h.Create(h.ctx, keyA, m); err == nil {
			won.Add(1)
		} else if !errors.Is(err, store.ErrDuplicate) {
			h.Errorf("Create: %v", err)
		}
	})
	equal(h, "winners", won.Load(), 1)
}

func creationHook(h *harness) {
	calls := h.moves()
	remove := h.OnCreate(func(ctx context.Context, k store.Key, m job.Job) {
		h.fireUnder(ctx, k, start)
		calls.add(fmt.Sprint(k.ID, " ", m.Data().Count, " ", ctx.Value(traceKey{})))
		panic(errVeto)
	})
	h.ok(errOf(h.Create(context.WithValue(h.ctx, traceKey{}, "traced"), keyA, h.job(data{Count: 7}))))
	calls.expect(h, "a 7 traced", "start")
	h.mentions(errors.Join(h.reported.take()...), "OnCreate hook", errVeto.Error())

	h.is(errOf(h.Create(h.ctx, keyA, h.job(data{}))), store.ErrDuplicate)
	h.refuses(keyB, store.Policy{Capacity: 1})
	remove()
	h.create(keyB, data{})
	calls.expect(h)
}

// onKey calls every operation that needs an entry, and returns the errors.
func (h *harness) onKey(ctx context.Context, k store.Key) []error {
	errs := []error{
		errOf(h.Get(ctx, k)),
		errOf(h.Fire(ctx, k, addOne)),
		errOf(h.FireIf(ctx, k, addOne, func(move) error { return nil })),
		errOf(h.Wait(ctx, k, func(job.Job) bool { return true })),
		errOf(h.FireWith(ctx, k, addOne, byOps)),
		errOf(h.Override(ctx, k, h.job(data{}), byOps)),
		h.Delete(ctx, k),
		h.Purge(ctx, k),
	}
	if !h.backend.NoHistory {
		errs = append(errs, errOf(h.History(ctx, k)), errOf(h.Records(ctx, k, store.RecordQuery{})), h.Verify(ctx, k))
	}
	return errs
}

func (h *harness) allAre(want error, errs ...error) {
	h.Helper()
	for i, err := range errs {
		if !errors.Is(err, want) {
			h.Fatalf("call %d: got the error %v, want %v", i, err, want)
		}
	}
}

func badArguments(h *harness) {
	long := strings.Repeat("x", store.MaxKeyLength+1)
	for _, k := range []store.Key{{}, {ID: long}, {ID: "a\x00"}, {ID: "\xff"}, {Namespace: long, ID: "a"}, {Namespace: "\x00", ID: "a"}} {
		h.allAre(fsm.ErrInvalid, append(h.onKey(h.ctx, k), errOf(h.Create(h.ctx, k, h.job(data{}))))...)
	}
	for _, policy := range []store.Policy{{Retention: -1}, {Capacity: -1}, {NamespaceCapacity: -1}, {MaxHistory: -1}} {
		h.is(errOf(h.CreateWith(h.ctx, keyA, h.job(data{}), policy)), fsm.ErrInvalid)
	}
	ancient, err := job.RestoreJob(job.JobStateQueued, 1<<63, data{})
	h.ok(err)
	h.allAre(fsm.ErrInvalid, errOf(h.Create(h.ctx, keyA, job.Job{})), errOf(h.Create(h.ctx, keyA, ancient)))
	h.holds()

	before := h.create(keyA, data{})
	h.allAre(fsm.ErrInvalid, errOf(h.Fire(h.ctx, keyA, nil)), errOf(h.Fire(h.ctx, keyA, (*job.JobEventAdd)(nil))))
	equal(h, "the entry", h.get(keyA), before)
}

func keysAreText(h *harness) {
	// Varied, so that a database cannot compress it to fit an index.
	var long strings.Builder
	for r := rune(0x10000); long.Len() < store.MaxKeyLength; r += 7919 {
		long.WriteRune(r)
	}
	texts := []string{"a", "A", "a ", "é", "e\u0301", "1", "01", "*", "/", "%", "a:b", `'); DROP TABLE "x"; --`, `\`, "$1", long.String()}
	for i, text := range texts {
		h.create(store.Key{ID: text}, data{Count: i})
		h.create(store.Key{Namespace: text, ID: text}, data{Count: -i})
	}
	for i, text := range texts {
		equal(h, text, h.get(store.Key{ID: text}).Machine.Data().Count, i)
		equal(h, text, h.get(store.Key{Namespace: text, ID: text}).Machine.Data().Count, -i)
		h.lists(query{Namespace: text}, text)
	}
	h.lists(query{}, texts...)
}

func missingKey(h *harness) {
	h.create(keyA, data{})
	for _, k := range []store.Key{keyB, {Namespace: "other", ID: keyA.ID}, {ID: keyA.ID}} {
		h.allAre(store.ErrNotFound, h.onKey(h.ctx, k)...)
	}
}

func deleteFinished(h *harness) {
	h.create(keyA, data{}, addOne)
	h.is(h.Delete(h.ctx, keyA), store.ErrNotFinal)
	h.fire(keyA, finish)
	h.ok(h.Delete(h.ctx, keyA))
	h.allAre(store.ErrNotFound, h.onKey(h.ctx, keyA)...)
	h.holds()

	h.create(keyA, data{}, start)
	h.recorded(keyA, "start")
}

// everything is onKey with the operations that need no entry.
func (h *harness) everything(ctx context.Context) []error {
	return append(h.onKey(ctx, keyA), errOf(h.Create(ctx, keyB, h.job(data{}))), errOf(h.List(ctx, query{})), errOf(h.Count(ctx, query{})))
}

func endedContext(h *harness) {
	before := h.create(keyA, data{})
	ctx, cancel := context.WithCancel(h.ctx)
	cancel()
	h.allAre(context.Canceled, h.everything(ctx)...)
	equal(h, "the entries", h.list(query{AllNamespaces: true}), []entry{before})
	equal(h, "the version", h.fire(keyA, addOne).Machine.Version(), 1)
}

func closedStore(h *harness) {
	h.create(keyA, data{TTL: time.Second})
	moves := h.moves()
	waiting := h.wait(h.ctx, keyA, job.Job.IsFinal)
	h.ok(h.Close())
	h.is((<-waiting).err, store.ErrClosed)
	h.allAre(store.ErrClosed, h.everything(h.ctx)...)
	pass(time.Minute)
	moves.expect(h)
}
