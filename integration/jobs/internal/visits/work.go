package visits

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
)

// A visitID is a visit as its handler knows it.
type visitID struct {
	key     store.Key
	state   string
	version uint64
}

// A moveID is one move of an event.
type moveID struct {
	key     store.Key
	version uint64
}

type madeMove struct {
	event string
	at    time.Time
}

// An attempt runs until the script ends it, or the app stops.
type attempt struct {
	visit visitID
	job   string
	began time.Time
	// end takes the first name of the event to return, "" for none, "error", or "give up".
	end chan string
}

// work is what a game knows of the jobs.
type work struct {
	// everyVisit has those that have ended too, and byJob those whose work has been seen.
	everyVisit map[visitID]*visit
	byJob      map[string]*visit
	moves      map[moveID]madeMove

	// The rest is written by handlers.
	handlers sync.Mutex
	// begun has the attempts that have yet to be checked.
	begun, running []*attempt
	refusals       []string
	notices        map[moveID]int
}

// attempt is the handler of all work.
func (g *game) attempt(ctx context.Context, visit visitID, job string) (fsmimpl.AnyEvent, error) {
	a := &attempt{visit, job, time.Now().Truncate(time.Microsecond), make(chan string)}
	g.handlers.Lock()
	g.begun, g.running = append(g.begun, a), append(g.running, a)
	g.handlers.Unlock()
	outcome := "error"
	select {
	case outcome = <-a.end:
	case <-ctx.Done():
	}
	g.handlers.Lock()
	defer g.handlers.Unlock()
	g.running = slices.DeleteFunc(g.running, func(other *attempt) bool { return other == a })
	switch outcome {
	case "error":
		return nil, errOutage
	case "give up":
		return nil, river.JobCancel(errOutage)
	case "":
		return nil, nil
	}
	return g.event(outcome, "job", job), nil
}

func (g *game) refused(job string) {
	g.handlers.Lock()
	defer g.handlers.Unlock()
	g.refusals = append(g.refusals, job)
}

func (g *game) noticed(key store.Key, version uint64) {
	g.handlers.Lock()
	defer g.handlers.Unlock()
	g.notices[moveID{key, version}]++
}

// rememberVisits follows every change of the model.
func (g *game) rememberVisits(now time.Time) {
	for id, v := range g.everyVisit {
		if v.ended.IsZero() && (g.model == nil || g.model.visits[id.state] != v) {
			v.ended = now
		}
	}
	if g.model != nil {
		for state, v := range g.model.visits {
			g.everyVisit[visitID{g.key, state, v.version}] = v
		}
	}
}

// endAttempt has one of the running attempts succeed or fail.
func (g *game) endAttempt() {
	g.observe()
	g.handlers.Lock()
	running := slices.Clone(g.running)
	g.handlers.Unlock()
	if len(running) == 0 {
		return
	}
	// Those of visits that last come first.
	slices.SortFunc(running, func(a, b *attempt) int {
		return cmp.Or(cmp.Compare(b.visit.key.ID, a.visit.key.ID), cmp.Compare(b.visit.version, a.visit.version), cmp.Compare(a.visit.state, b.visit.state))
	})
	a := running[g.r.IntN(min(len(running), 4))]
	worked := "worked_" + a.visit.state
	v, outcome := g.byJob[a.job], []string{worked, worked, worked, "", "error", "error", "error", "give up"}[g.r.IntN(8)]
	g.note("the attempt at %v returns %q", a.visit, outcome)
	switch outcome {
	case "error":
		v.failures++
		g.calmSince = later(g.calmSince, time.Now())
	case "give up":
		v.failures = attempts
	}
	if outcome != "error" || v.failures == attempts {
		v.returned, v.hasEvent = time.Now(), outcome == worked
	}
	if v.failures == attempts && !v.ended.IsZero() {
		g.tally["failures after the visit"]++
	}
	a.end <- outcome
}

// recorded checks a move before the model takes it. job is the argument of a result.
func (g *game) recorded(event, job string, version uint64, at time.Time) {
	g.moves[moveID{g.key, version}] = madeMove{event, at}
	if job == "" {
		return
	}
	v := g.tell(job)
	if strings.HasPrefix(event, "failed_") {
		g.require(v.failures == attempts && v.ended.IsZero(), "%s was fired after %d failures, for a visit that ended at %v", event, v.failures, v.ended)
	} else {
		g.require(v.hasEvent, "%s was fired, and no attempt returned it", event)
	}
}

// forgetLostMoves expects no notice of an event that the spec has lost, since the function of OnMove cannot be shown it.
func (g *game) forgetLostMoves() {
	maps.DeleteFunc(g.moves, func(_ moveID, move madeMove) bool {
		_, known := g.def.Event(g.spec.name(move.event))
		return !known
	})
}

// tell notes that the event of a job has been taken or refused.
func (g *game) tell(job string) *visit {
	v := g.byJob[job]
	g.require(v != nil && !v.isTold, "the job of %+v has ended twice", v)
	v.isTold = true
	return v
}

// checkWork checks what the handlers have seen. If the app has been calm, it also requires that nothing is late.
func (g *game) checkWork(isCalm bool) {
	g.handlers.Lock()
	begun, running, refusals, notices := g.begun, slices.Clone(g.running), g.refusals, maps.Clone(g.notices)
	g.begun, g.refusals = nil, nil
	g.handlers.Unlock()
	for _, a := range begun {
		v := g.everyVisit[a.visit]
		g.require(v != nil && (v.ended.IsZero() || !a.began.After(v.ended)), "an attempt began at %v for %v, which is %+v", a.began, a.visit, v)
		g.require(v.returned.IsZero(), "an attempt began for %v, whose work had ended", a.visit)
		g.require(v.job == a.job || v.job == "" && g.byJob[a.job] == nil, "%v has a second job, or that of another visit", a.visit)
		v.job, g.byJob[a.job] = a.job, v
	}
	for _, job := range refusals {
		v := g.tell(job)
		g.require(v.hasEvent && !v.ended.IsZero(), "the event of %+v was refused", v)
		g.tally["late results refused"]++
	}
	isLate := func(since time.Time) bool { return isCalm && time.Since(since) >= grace }
	for id, v := range g.everyVisit {
		n := len(slices.DeleteFunc(slices.Clone(running), func(a *attempt) bool { return a.visit != id }))
		switch lasts := v.ended.IsZero(); {
		case n > 1:
			g.require(false, "%v has %d attempts running", id, n)
		case v.returned.IsZero():
			g.require(n == 1 || !lasts || !g.spec.work[id.state] || !isLate(v.since), "%v waits for work that does not come", id)
		case v.hasEvent || v.failures == attempts && lasts:
			g.require(v.isTold || !isLate(v.returned), "%v waits for an event that does not come", id)
		}
	}
	for id, move := range g.moves {
		g.require(notices[id] == 1 || notices[id] == 0 && !isLate(move.at), "the move %v has had %d notices", id, notices[id])
	}
}
