package storetest

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

var fireCases = []testCase{
	{name: "a move is checked against the stored value", run: storedValueDecides},
	{name: "a refused move changes nothing", run: refusedMove},
	{name: "an ignored move leaves no trace", run: ignoredMove},
	{name: "racing moves are all kept", run: racingMoves},
	{name: "of racing ends one wins and one hook agrees", run: racingEnds},
	{name: "FireIf shows the move once, before the commit", run: checkSeesMove},
	{name: "FireIf refuses a result from an earlier run", run: checkRefusesStale},
	{name: "FireIf commits once its check has passed", run: checkOutlivesContext},
	{name: "FireIf keeps its entry locked", run: checkLocksEntry, realTime: true},
	{name: "a panic does not wedge the store", run: panicInMove},
}

func storedValueDecides(h *harness) {
	stale := h.create(keyA, data{})
	h.fire(keyA, start)
	equal(h, "whether the copy allows it", stale.Machine.Can(start), true)
	h.is(errOf(h.Fire(h.ctx, keyA, start)), fsm.ErrIllegal)
}

func refusedMove(h *harness) {
	before := h.create(keyA, data{Lease: time.Hour}, start)
	moves := h.moves()
	pass(time.Second)
	got, err := h.FireIf(h.ctx, keyA, job.JobEventAdd{N: 0}, func(move) error {
		h.Errorf("the check was shown a refused move")
		return nil
	})
	h.is(err, fsm.ErrGuard)
	if _, ok := errors.AsType[*fsm.Rejection](err); !ok {
		h.Fatalf("%v is not a rejection", err)
	}
	equal(h, "the entry returned", got, before)
	equal(h, "the entry", h.get(keyA), before)
	h.recorded(keyA, "start")
	moves.expect(h)
}

func ignoredMove(h *harness) {
	before := h.createWith(keyA, data{}, store.Policy{Retention: time.Hour}, finish)
	moves := h.moves()
	pass(time.Second)
	shown := &recorder[bool]{}
	got, err := h.FireIf(h.ctx, keyA, finish, func(m move) error {
		shown.add(m.Ignored)
		return nil
	})
	h.ok(err)
	shown.expect(h, true)
	equal(h, "the entry returned", got, before)
	equal(h, "the entry", h.get(keyA), before)
	h.recorded(keyA, "finish")
	moves.expect(h)
}

func racingMoves(h *harness) { raceMoves(h, h) }

// raceMoves has the stores, which hold the same entries, move one at once.
func raceMoves(stores ...*harness) {
	const writers, each = 4, 25
	h := stores[0]
	h.create(keyA, data{})
	versions := &recorder[uint64]{}
	together(writers, func(i int) {
		for range each {
			e, err := stores[i%len(stores)].Fire(h.ctx, keyA, addOne)
			if err != nil {
				h.Errorf("Fire: %v", err)
			}
			versions.add(e.Machine.Version())
		}
	})
	equal(h, "the count", h.get(keyA).Machine.Data().Count, writers*each)
	equal(h, "the versions acknowledged", slices.Sorted(slices.Values(versions.take())), upTo(writers*each))
	h.recorded(keyA, slices.Repeat([]string{"add"}, writers*each)...)
}

func upTo(n uint64) []uint64 {
	numbers := make([]uint64, n)
	for i := range n {
		numbers[i] = i + 1
	}
	return numbers
}

func racingEnds(h *harness) {
	ends := &recorder[job.JobState]{}
	h.OnMove(func(_ context.Context, _ store.Key, m move) { ends.add(m.After.State()) })
	for i := range 20 {
		h.create(numbered(i), data{})
		won := &recorder[job.JobState]{}
		together(2, func(racer int) {
			e, err := h.Fire(h.ctx, numbered(i), []job.JobEvent{finish, job.JobEventExpire{}}[racer])
			if err == nil {
				won.add(e.Machine.State())
			} else if !errors.Is(err, fsm.ErrIllegal) {
				h.Errorf("Fire: %v", err)
			}
		})
		final := h.get(numbered(i)).Machine.State()
		won.expect(h, final)
		ends.expect(h, final)
	}
}

func checkSeesMove(h *harness) {
	before := h.create(keyA, data{})
	want, err := job.JobMachine.Apply(before.Machine, start)
	h.ok(err)
	moves, shown := h.moves(), &recorder[move]{}
	verdict := errVeto
	check := func(m move) error {
		shown.add(m)
		return verdict
	}

	got, err := h.FireIf(h.ctx, keyA, start, check)
	equal(h, "the error", err, errVeto)
	equal(h, "the entry returned", got, before)
	equal(h, "the entry", h.get(keyA), before)
	shown.expect(h, want)
	moves.expect(h)

	verdict = nil
	h.ok(errOf(h.FireIf(h.ctx, keyA, start, check)))
	shown.expect(h, want)
	moves.expect(h, "start")
	h.recorded(keyA, "start")
}

func checkRefusesStale(h *harness) {
	firstRun := h.create(keyA, data{}, start).Machine.Version()
	h.fire(keyA, job.JobEventRelease{})
	h.fire(keyA, start)
	_, err := h.FireIf(h.ctx, keyA, finish, func(m move) error {
		if m.Before.Version() != firstRun {
			return fsm.ErrStale
		}
		return nil
	})
	h.is(err, fsm.ErrStale)
	h.in(keyA, job.JobStateRunning)
}

func checkOutlivesContext(h *harness) {
	h.create(keyA, data{})
	ctx, cancel := context.WithCancel(h.ctx)
	defer cancel()
	h.ok(errOf(h.FireIf(ctx, keyA, start, func(move) error {
		cancel()
		pass(time.Millisecond)
		return nil
	})))
	h.in(keyA, job.JobStateRunning)
}

func checkLocksEntry(h *harness) {
	before := h.create(keyA, data{})
	checking, release, done := make(chan struct{}), make(chan struct{}), make(chan error, 2)
	go func() {
		done <- errOf(h.FireIf(h.ctx, keyA, start, func(move) error {
			close(checking)
			<-release
			return nil
		}))
	}()
	<-checking
	// Legal only once the first move has been made.
	go func() { done <- errOf(h.Fire(h.ctx, keyA, job.JobEventPause{})) }()
	ctx, cancel := context.WithTimeout(h.ctx, 50*time.Millisecond)
	defer cancel()
	_, timedOut := h.Fire(ctx, keyA, addOne)
	read, readErr := h.Get(h.ctx, keyA)
	close(release)

	h.ok(errors.Join(<-done, <-done, readErr))
	h.is(timedOut, context.DeadlineExceeded)
	equal(h, "the entry during the check", read, before)
	h.recorded(keyA, "start", "pause")
}

func panicInMove(h *harness) {
	before := h.create(keyA, data{TTL: time.Minute})
	h.panics(func() { _, _ = h.Fire(h.ctx, keyA, job.JobEventDivide{N: 0}) })
	h.panics(func() { _, _ = h.FireIf(h.ctx, keyA, start, func(move) error { panic(errVeto) }) })
	h.panics(func() { _, _ = h.Wait(h.ctx, keyA, func(job.Job) bool { panic(errVeto) }) })
	equal(h, "the entry", h.get(keyA), before)
	moves := h.moves()
	h.fire(keyA, start)
	pass(time.Minute)
	moves.expect(h, "start", "expire")
}
