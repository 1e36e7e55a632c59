// Package traffic is compiled together with generated machines. It stores machines under one
// spec, and checks on SQLite that another spec can do with them all that fsmgen diff has said
// it can. It knows nothing of the specs, and imports nothing of the compiler.
package traffic

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/internal/testkit/driver"
)

// Claims are what diff has said of a change, beside that stored values load.
type Claims struct {
	Replays, Rolls, NeedsUpgrade bool
	// Merges means that the new spec has one name for several, so that a value need not
	// come back to the old spec as it was.
	Merges bool
}

// A Tally counts what a check has seen. It is printed after the word "tally", as JSON.
type Tally struct {
	Loaded, Replayed, SharedMoves, UnknownDeadlinesKept, ClocksStarted int
}

const (
	machines    = 24
	oldMoves    = 200
	sharedMoves = 80
)

// A run is one check.
type run struct {
	Claims
	Tally
	dice         *rand.Rand
	older, newer *process
	keys         []store.Key
	// touched has the entries that the new spec may have written.
	touched map[store.Key]bool
}

// Check runs on fake time.
func Check(t *testing.T, older, newer Spec, claims Claims, seed uint64) {
	path := filepath.Join(t.TempDir(), "store.db")
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(driver.Instant(1)))
		r := &run{Claims: claims, dice: rand.New(rand.NewPCG(seed, 0)), older: open(t, "the old spec", older, path), touched: map[store.Key]bool{}}
		for i := range machines {
			r.create(r.older, older, i%3 > 0)
		}
		for i := 0; i < oldMoves && len(r.keys) > 0; i++ {
			time.Sleep(20 * time.Millisecond)
			r.older.fire(r.dice, r.someKey())
		}
		r.newer = open(t, "the new spec", newer, path)
		if r.checkLoading(); claims.Rolls {
			r.share()
		}
		untouched := r.older.entries()
		maps.DeleteFunc(untouched, func(key store.Key, _ entry) bool { return r.touched[key] })
		r.older.close()
		r.ClocksStarted = r.newer.checkUpgrade(claims.NeedsUpgrade, r.older, untouched)
		for _, key := range r.keys {
			r.newer.must(errorOf(call(r.newer.store, "Verify", t.Context(), key)))
		}
		tally, _ := json.Marshal(r.Tally) // it holds only numbers
		fmt.Printf("tally %s\n", tally)
	})
}

func (r *run) create(p *process, like Spec, anywhere bool) {
	if key := (store.Key{ID: fmt.Sprint(len(r.keys))}); p.create(r.dice, key, like, anywhere) {
		r.keys, r.touched[key] = append(r.keys, key), p == r.newer
	}
}

func (r *run) someKey() store.Key { return r.keys[r.dice.IntN(len(r.keys))] }

func (r *run) checkLoading() {
	// History fires the timeouts that are due, so it comes before all else.
	replayed := map[store.Key]string{}
	for i := 0; i < len(r.keys) && r.Replays; i++ {
		replayed[r.keys[i]] = r.replay(r.keys[i])
	}
	stored, loaded := r.older.entries(), r.newer.entries()
	for _, key := range r.keys {
		want := r.newer.save(r.newer.load(r.older.save(stored[key].machine)))
		if got := r.newer.save(loaded[key].machine); got != want || r.Replays && replayed[key] != want {
			r.newer.t.Fatalf("%v should load as\n%s, loads as\n%s and replays to\n%s", key, want, got, replayed[key])
		}
		checkDeadlinesLoad(r.older, r.newer, stored[key], loaded[key])
	}
	r.Loaded = len(loaded)
}

// replay takes the value through JSON after each event, as a store does.
func (r *run) replay(key store.Key) string {
	older, newer := r.older, r.newer
	history := older.ok(call(older.store, "History", older.t.Context(), key))
	m := newer.load(older.save(history.FieldByName("Initial")))
	for _, event := range call(history, "Events")[0].Seq2() {
		recorded := call(older.def, "MarshalEvent", event)
		move, err := attempt(newer.def, "Apply", m, newer.ok(call(newer.def, "LoadEvent", recorded[0], recorded[1])))
		if err != nil {
			newer.t.Fatalf("%s %s does not replay on %s: %v", recorded[0], recorded[1].Bytes(), newer.save(m), err)
		}
		m = newer.load(newer.save(move.FieldByName("After")))
		r.Replayed++
	}
	return newer.save(m)
}

// share has the two processes take turns at random, and then leaves the old one to sweep alone.
func (r *run) share() {
	for i := 0; i < sharedMoves && len(r.keys) > 0; i++ {
		actor, other := r.older, r.newer
		if r.dice.IntN(2) == 0 {
			actor, other = other, actor
		}
		if time.Sleep(50 * time.Millisecond); i%10 == 0 {
			r.create(actor, other.Spec, false)
		}
		// Half the traffic goes to a few entries, so that the two often follow each other.
		key := r.someKey()
		if i%2 == 0 {
			key = r.keys[len(r.keys)-1-r.dice.IntN(min(3, len(r.keys)))]
		}
		r.touched[key] = r.touched[key] || actor == r.newer
		r.watch(actor, other, []store.Key{key}, func() { actor.fire(r.dice, key) })
	}
	r.watch(r.older, r.newer, r.keys, func() {
		call(r.older.store, "Start")
		time.Sleep(10 * time.Second)
		synctest.Wait()
	})
}

// watch checks that what actor does to some entries loses nothing of the other's.
func (r *run) watch(actor, other *process, keys []store.Key, act func()) {
	before := other.entries()
	act()
	own, after := actor.entries(), other.entries()
	for _, key := range keys {
		stored, loaded := actor.save(own[key].machine), other.save(after[key].machine)
		back := actor.save(actor.load(loaded))
		// Only the old spec can tell merged names apart, and it need not get them back.
		actorLoses := back != stored && (actor == r.newer || !r.Merges)
		otherLoses := other.save(other.load(back)) != loaded && (other == r.newer || !r.Merges)
		if actorLoses || otherLoses {
			actor.t.Fatalf("%s saves\n%s, the other makes that\n%s, and it comes back as\n%s", actor.name, stored, loaded, back)
		}
		r.SharedMoves += int(call(after[key].machine, "Version")[0].Uint() - call(before[key].machine, "Version")[0].Uint())
		r.UnknownDeadlinesKept += other.checkDeadlinesKept(actor, key, before[key], after[key], own[key])
		// That has read the history, and so fired any timeout that only the other knows.
		isDue := func(at time.Time) bool { return !at.After(time.Now()) }
		r.touched[key] = r.touched[key] || other == r.newer && slices.ContainsFunc(slices.Collect(maps.Values(after[key].deadlines)), isDue)
	}
}

// ParseTallies returns the sum of the tallies in the output of checks, and the other lines.
func ParseTallies(output string) (sum Tally, rest string, err error) {
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool {
		text, isTally := strings.CutPrefix(line, "tally ")
		var t Tally
		if isTally && err == nil {
			err = json.Unmarshal([]byte(text), &t)
		}
		sum = Tally{sum.Loaded + t.Loaded, sum.Replayed + t.Replayed, sum.SharedMoves + t.SharedMoves, sum.UnknownDeadlinesKept + t.UnknownDeadlinesKept, sum.ClocksStarted + t.ClocksStarted}
		return isTally
	})
	return sum, strings.Join(lines, "\n"), err
}
