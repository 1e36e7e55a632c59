package visits

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

const (
	steps = 80
	// grace is how long anything may take to happen, and longestPutOff how long after an outage.
	grace         = 4 * poll
	longestPutOff = time.Minute + grace
)

var errOutage = errors.New("an outage")

// A game is one script on one store.
type game struct {
	t        *testing.T
	ctx      context.Context
	r        *rand.Rand
	db       *sql.DB
	dialect  sqlstore.Dialect
	specs    []*Spec
	machines []Machine
	// app has the jobs, and is nil while it is down. tool has none. In memory they are one.
	app, tool *process
	// key is that of the latest entry, and model is nil once that has been purged.
	key   store.Key
	model *model
	// calmSince is when the app was last given something to catch up with.
	calmSince time.Time
	tally     Tally
	log       []string

	// spec and def change only while no process is open.
	spec *Spec
	def  *fsmimpl.Definition
	work

	mu sync.Mutex
	// outage is "timeouts" or "results", while those cannot be committed.
	outage string
}

// A Tally counts what has come up in the games.
type Tally map[string]int

// Play plays the script with a seed on the versions of a drawn spec. A nil open stands for the memory store.
func Play(t *testing.T, number int, machines [3]Machine, seed uint64, open func() (*sql.DB, sqlstore.Dialect), tally Tally) {
	synctest.Test(t, func(t *testing.T) {
		specs := Draw(number)
		g := &game{t: t, ctx: context.Background(), r: rand.New(rand.NewPCG(seed, 2)), specs: specs[:], machines: machines[:], tally: tally}
		g.everyVisit, g.byJob, g.moves, g.notices = map[visitID]*visit{}, map[string]*visit{}, map[moveID]madeMove{}, map[moveID]int{}
		if open != nil {
			g.db, g.dialect = open()
			defer g.db.Close()
		}
		defer g.closeAll()
		g.openAll()
		for range steps {
			g.step()
		}
		g.heal()
		g.wait(longestPutOff)
	})
}

func (g *game) note(format string, args ...any) {
	g.log = append(g.log, time.Now().Format("15:04:05.000 ")+fmt.Sprintf(format, args...))
}

func (g *game) check(err error) {
	if err != nil {
		g.t.Fatalf("%v\n\n%s\n\n%s", err, strings.Join(g.log[max(len(g.log)-40, 0):], "\n"), g.spec.YAML())
	}
}

func (g *game) require(holds bool, format string, args ...any) {
	if !holds {
		g.check(fmt.Errorf(format, args...))
	}
}

func (g *game) openAll() {
	g.spec, g.def = g.specs[0], g.machines[0].def
	if g.model != nil {
		g.model.edit(g.spec)
	}
	g.startApp()
	g.tool = g.app
	if g.db != nil {
		g.tool = g.machines[0].open(g, false)
	}
}

func (g *game) startApp() {
	g.app, g.calmSince = g.machines[0].open(g, true), later(g.calmSince, time.Now())
}

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

func (g *game) closeAll() {
	for _, p := range []*process{g.app, g.tool} {
		if p != nil {
			p.stop(g)
		}
	}
	g.app, g.tool = nil, nil
}

// mover returns one of the processes that are up.
func (g *game) mover() *process {
	if g.app == nil || g.r.IntN(4) == 0 {
		return g.tool
	}
	return g.app
}

func (g *game) step() {
	switch n := g.r.IntN(100); {
	case g.model == nil:
		g.create()
	case n < 25:
		g.fire()
	case n < 50:
		g.wait(time.Duration(1+g.r.IntN(20)) * time.Second)
	case n < 60:
		g.override()
	case n < 62 || g.model.visits[done] != nil:
		g.purge()
	case g.db == nil:
	case n < 70 && g.outage != "":
		g.heal()
	case n < 85:
		g.endAttempt()
		g.observe()
	case n < 91:
		g.toggleApp()
	case n < 95:
		g.setOutage([]string{"timeouts", "results"}[g.r.IntN(2)])
	case len(g.specs) > 1:
		g.deploy()
	}
}

func (g *game) drawDate() time.Time {
	if g.model != nil && g.r.IntN(2) == 0 {
		return g.model.due
	}
	return time.Now().UTC().Truncate(time.Second).Add(time.Duration(g.r.IntN(40)-10) * time.Second)
}

// event returns one by its first name, with an argument unless that has no name.
func (g *game) event(name, argument string, value any) fsmimpl.AnyEvent {
	args, _ := json.Marshal(map[string]any{argument: value})
	if argument == "" {
		args = []byte("{}")
	}
	event, err := g.def.ParseEvent(g.spec.name(name), args)
	if err != nil {
		panic(err)
	}
	return event
}

// machineIn returns m, which may be nil, in other states and with another date.
func (g *game) machineIn(m fsmimpl.AnyMachine, states []string, due time.Time) fsmimpl.AnyMachine {
	value := struct {
		State   string         `json:"state"`
		Version uint64         `json:"version"`
		Data    map[string]any `json:"data"`
	}{Data: map[string]any{}}
	if m != nil {
		text, err := g.def.Encode(m)
		g.check(errors.Join(err, json.Unmarshal([]byte(text), &value)))
	}
	value.State, value.Data["due"] = g.spec.name(states[0]), due
	for _, region := range g.spec.regions {
		delete(value.Data, g.spec.name(region))
	}
	for _, state := range states {
		if region := regionOf(state); region != "" {
			value.Data[g.spec.name(region)] = g.spec.name(state)
		}
	}
	text, _ := json.Marshal(value)
	m, err := g.def.Decode(string(text))
	g.check(err)
	return m
}

func (g *game) create() {
	g.key = store.Key{ID: fmt.Sprintf("%05d", len(g.log))}
	due := g.drawDate()
	g.note("create, due %v", due)
	states := (&model{spec: g.spec}).inOpen(nil)
	entry, err := g.mover().CreateWith(g.ctx, g.key, g.machineIn(nil, states, due), store.Policy{})
	g.check(err)
	g.model = newModel(g.spec, due, entry.Created)
	g.rememberVisits(entry.Created)
	g.observe()
}

func (g *game) purge() {
	g.observe()
	g.note("purge")
	g.check(g.mover().Purge(g.ctx, g.key))
	g.model = nil
	g.rememberVisits(time.Now())
	g.tally["purges"]++
	g.observe()
}

func (g *game) fire() {
	name := []string{"hold", "hold", "release", "release", "release", "restart", "move_date", "next_a", "next_a", "next_b", "next_b", "finish"}[g.r.IntN(12)]
	event := g.event(name, map[string]string{"move_date": "due"}[name], g.drawDate())
	g.note("fire %s %v", name, event)
	isOverdue := !g.model.firstDeadline().After(time.Now())
	entry, err := g.mover().FireWith(g.ctx, g.key, event, store.FireOptions{})
	if isOverdue && g.outage == "timeouts" {
		g.require(errors.Is(err, errOutage), "with a timeout that is due and fails, the event got %v", err)
		g.tally["events held back by a failing timeout"]++
		return
	}
	g.observeUpTo(entry.Machine.Version())
	if _, refused := errors.AsType[*fsm.Rejection](err); refused {
		_, _, takes := g.model.rowFor(name)
		g.require(!takes, "it was refused: %v", err)
	} else {
		g.check(err)
	}
	g.observe()
}

func (g *game) override() {
	g.observe()
	states, due := g.model.states(), g.drawDate()
	switch n := g.r.IntN(4); {
	case g.model.visits[done] != nil:
		return
	case n == 0:
		states = []string{held}
	case n == 1:
		var leaves []string
		for _, region := range g.spec.regions {
			leaves = append(leaves, g.spec.leaves[region][g.r.IntN(len(g.spec.leaves[region]))])
		}
		states = g.model.inOpen(leaves)
	case g.model.visits[open] != nil:
		states = append([]string{open}, slices.DeleteFunc(states, func(state string) bool { return state == open })...)
	}
	g.note("override to %v, due %v", states, due)
	entry, err := g.mover().Override(g.ctx, g.key, g.machineIn(g.entry().Machine, states, due), store.FireOptions{Actor: "ops", Reason: "a test", Version: &g.model.version})
	if !errors.Is(err, fsm.ErrStale) {
		g.check(err)
		g.model.override(states, due, entry.Updated)
		g.rememberVisits(entry.Updated)
		g.tally["overrides"]++
	}
	g.observe()
}

// wait leaves the entry alone while the app is down, so that its timeouts are overdue afterwards.
func (g *game) wait(d time.Duration) {
	g.note("wait %v", d)
	time.Sleep(d)
	if g.app == nil {
		return
	}
	// To read the records would fire what the app has left overdue.
	synctest.Wait()
	if g.model != nil && g.outage == "" && time.Since(g.calmSince) >= grace {
		for _, clock := range g.entry().Deadlines {
			g.require(time.Since(clock.At) < grace || d < grace, "%s is overdue", clock.Timeout.Event)
		}
	}
	g.observe()
}

func (g *game) toggleApp() {
	if g.app == nil {
		g.note("start the app")
		g.startApp()
		g.observe()
		return
	}
	g.note("stop the app")
	g.app.stop(g)
	g.app = nil
	g.tally["restarts"]++
	g.observe()
}

func (g *game) setOutage(what string) {
	g.note("outage of %q", what)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.outage = what
}

func (g *game) fails(isTimeout bool, actor string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.outage == "timeouts" && isTimeout || g.outage == "results" && actor == "riverwork"
}

func (g *game) heal() {
	if g.outage != "" {
		g.setOutage("")
		g.calmSince = time.Now().Add(longestPutOff)
	}
	if g.app == nil {
		g.toggleApp()
	}
}

// deploy goes on to the next version of the spec.
func (g *game) deploy() {
	if g.app != nil {
		g.toggleApp()
	}
	g.observe()
	g.note("deploy the next version")
	g.closeAll()
	g.specs, g.machines = g.specs[1:], g.machines[1:]
	g.openAll()
	g.forgetLostMoves()
	g.catchUp()
	// After a pause, SQLite's writer has no gap to leave, so the upgrade takes no time.
	time.Sleep(time.Second / 2)
	g.catchUp()
	now := time.Now().Truncate(time.Microsecond)
	report, err := g.app.upgrade()
	g.check(err)
	g.require(report.Unreadable == 0, "the upgrade could not read %v", report.Corrupt)
	g.model.startAll(false, now)
	g.calmSince = later(g.calmSince, time.Now())
	g.tally["upgrades"]++
	g.observe()
}

func (g *game) onError(_ context.Context, err error) {
	if refused, ok := errors.AsType[*riverwork.RefusedError](err); ok {
		g.refused(g.argsOf(refused.Event).Job)
		return
	}
	// Between a deploy and its upgrade, a notice may be of an event that the spec has lost.
	if text := err.Error(); !errors.Is(err, errOutage) && !strings.Contains(text, "a timeout is due") && !strings.Contains(text, `unknown event "clock`) {
		g.t.Error("the store has reported:", err)
	}
}

type eventArgs struct {
	Job string
	Due time.Time
}

func (g *game) argsOf(event fsmimpl.AnyEvent) (args eventArgs) {
	_, text, err := g.def.MarshalEvent(event)
	if err := errors.Join(err, json.Unmarshal(text, &args)); err != nil {
		panic(err)
	}
	return args
}

// catchUp takes the model through all that has been recorded.
func (g *game) catchUp() {
	for version := ^uint64(0); g.model != nil && version != g.model.version; {
		version = g.model.version
		synctest.Wait()
		g.observeUpTo(^uint64(0))
	}
}

func (g *game) observeUpTo(version uint64) {
	page, err := g.tool.Records(g.ctx, g.key, store.RecordQuery{Newest: true, Limit: 200})
	g.check(err)
	for _, record := range slices.Backward(page.Records) {
		if record.Version <= g.model.version || record.Version > version {
			continue
		}
		event, args := firstName(record.EventName), g.argsOf(record.Event)
		g.note("  version %d is %s at %s", record.Version, event, record.At.Format("15:04:05.000"))
		g.tally[strings.TrimRight(strings.Split(event, "_")[0], "0123456789")]++
		g.recorded(event, args.Job, record.Version, record.At)
		g.check(g.model.move(event, record.Timeout, args.Due, record.At))
		g.require(g.model.version == record.Version, "a version is missing before %d", record.Version)
		g.rememberVisits(record.At)
	}
}

// observe compares the entry with the model, and requires that all has happened which has had time to.
func (g *game) observe() {
	g.catchUp()
	synctest.Wait()
	isCalm := g.db != nil && g.app != nil && g.outage == "" && time.Since(g.calmSince) >= grace
	g.checkWork(isCalm)
	if g.model == nil {
		return
	}
	entry := g.entry()
	visits, wantVisits := map[string]uint64{}, map[string]uint64{}
	for _, v := range entry.Visits {
		visits[firstName(g.def.StateName(uint16(v.State)))] = v.Version
	}
	for state, v := range g.model.visits {
		wantVisits[state] = v.version
	}
	g.require(maps.Equal(visits, wantVisits), "the visits are %v, want %v", visits, wantVisits)
	deadlines := map[string]time.Time{}
	for _, clock := range entry.Deadlines {
		deadlines[firstName(clock.Timeout.Event)] = clock.At
	}
	g.require(maps.EqualFunc(deadlines, g.model.deadlines(), time.Time.Equal), "the deadlines are %v, want %v", deadlines, g.model.deadlines())
}

// entry fires no timeout.
func (g *game) entry() storeimpl.Entry {
	page, err := g.tool.List(g.ctx, storeimpl.Query{})
	g.check(err)
	g.require(len(page.Entries) == 1, "the list is %v", page)
	return page.Entries[0]
}
