package traffic

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// A Spec is the generated code of one version of a spec. It is used through reflection,
// which is quicker to compile than an instantiation for each.
type Spec struct {
	Definition, New, Restore any
	// Open calls sqlstore.Open for that definition, on SQLite.
	Open func(context.Context, *sql.DB, sqlstore.Options) (any, error)
}

// A process is a store on one spec, with a pool of its own.
type process struct {
	Spec
	t          *testing.T
	name       string
	def, store reflect.Value
	table      *fsmimpl.Table
	// states has the numbers of the states by their names. A former name may have several.
	states map[string][]reflect.Value
}

func open(t *testing.T, name string, spec Spec, path string) *process {
	p := &process{Spec: spec, t: t, name: name, def: reflect.ValueOf(spec.Definition), states: map[string][]reflect.Value{}}
	p.table = call(p.def, "Plain")[0].Interface().(*fsmimpl.Definition).Table
	for i, state := range p.table.States {
		for _, name := range append(slices.Clip(state.Was), state.Name) {
			p.states[name] = append(p.states[name], p.state(uint16(i)))
		}
	}
	db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)")
	p.must(err)
	t.Cleanup(func() { p.must(db.Close()) })
	// A random timeout may be refused, or divide by zero.
	onError := func(_ context.Context, err error) {
		if _, isCorrupt := errors.AsType[*store.CorruptError](err); isCorrupt {
			t.Errorf("%s, in the background: %v", name, err)
		}
	}
	options := sqlstore.Options{Paused: true, PollInterval: time.Second, OnError: onError}
	opened, err := spec.Open(t.Context(), db, options)
	p.must(err)
	p.store = reflect.ValueOf(opened)
	t.Cleanup(p.close)
	return p
}

// state returns a state's number as its generated type.
func (p *process) state(number uint16) reflect.Value {
	return reflect.ValueOf(number).Convert(p.def.MethodByName("Active").Type().Out(0).Elem())
}

func (p *process) close() { p.must(errorOf(call(p.store, "Close"))) }

// call calls a method or, with no name, the receiver itself.
func call(receiver reflect.Value, method string, args ...any) []reflect.Value {
	if method != "" {
		receiver = receiver.MethodByName(method)
	}
	values := make([]reflect.Value, len(args))
	for i, arg := range args {
		var isValue bool
		if values[i], isValue = arg.(reflect.Value); !isValue {
			values[i] = reflect.ValueOf(arg)
		}
	}
	return receiver.Call(values)
}

// attempt is call for what runs a spec's expressions, which may panic.
func attempt(receiver reflect.Value, method string, args ...any) (first reflect.Value, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%w: %v", errPanicked, r)
		}
	}()
	results := call(receiver, method, args...)
	return results[0], errorOf(results)
}

var errPanicked = errors.New("panicked")

func errorOf(results []reflect.Value) error {
	err, _ := reflect.TypeAssert[error](results[len(results)-1])
	return err
}

func get[T any](v reflect.Value, field string) T { return v.FieldByName(field).Interface().(T) }

func (p *process) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatalf("%s: %v", p.name, err)
	}
}

func (p *process) ok(results []reflect.Value) reflect.Value {
	p.t.Helper()
	p.must(errorOf(results))
	return results[0]
}

func (p *process) save(m reflect.Value) string {
	p.t.Helper()
	encoded, err := json.Marshal(m.Interface())
	p.must(err)
	return string(encoded)
}

func (p *process) load(stored string) reflect.Value {
	p.t.Helper()
	m := reflect.New(reflect.TypeOf(p.New).Out(0))
	if err := json.Unmarshal([]byte(stored), m.Interface()); err != nil {
		p.t.Fatalf("%s does not load %s: %v", p.name, stored, err)
	}
	return m.Elem()
}

// eventName returns today's name of an event that may be under a former one.
func (p *process) eventName(name string) string {
	if event, ok := p.table.Event(name); ok {
		return event.Name
	}
	return name
}

// query returns one for all entries, with some of its fields set.
func (p *process) query(states []reflect.Value, where ...fsm.Match) reflect.Value {
	q := reflect.New(p.store.MethodByName("List").Type().In(1)).Elem()
	q.FieldByName("States").Set(reflect.Append(q.FieldByName("States"), states...))
	q.FieldByName("Where").Set(reflect.ValueOf(where))
	return q
}

// An entry is a stored machine as one process sees it.
type entry struct {
	machine   reflect.Value
	deadlines map[clockName]time.Time
}

// list fails the test if an entry does not load. Unlike Get, it fires no timeout.
func (p *process) list(query reflect.Value) (map[store.Key]entry, error) {
	p.t.Helper()
	results := call(p.store, "List", p.t.Context(), query)
	for _, corrupt := range get[[]*store.CorruptError](results[0], "Corrupt") {
		p.must(corrupt)
	}
	entries := map[store.Key]entry{}
	for _, e := range results[0].FieldByName("Entries").Seq2() {
		entries[get[store.Key](e, "Key")] = entry{e.FieldByName("Machine"), deadlinesOf(e.FieldByName("Deadlines"))}
	}
	return entries, errorOf(results)
}

func (p *process) entries() map[store.Key]entry {
	p.t.Helper()
	entries, err := p.list(p.query(nil))
	p.must(err)
	return entries
}

// A record is what the checks need of a store.Record.
type record struct {
	event  string
	exited []string
}

// recordsBetween returns those of the moves that have led an entry from one machine to another.
// There may be later ones, since reading the history fires the timeouts that are due.
func (p *process) recordsBetween(key store.Key, from, to reflect.Value) (records []record) {
	history := p.ok(call(p.store, "History", p.t.Context(), key))
	for _, r := range history.FieldByName("Records").Seq2() {
		if version := get[uint64](r, "Version"); version > call(from, "Version")[0].Uint() && version <= call(to, "Version")[0].Uint() {
			records = append(records, record{get[string](r, "EventName"), call(r, "Exited")[0].Interface().([]string)})
		}
	}
	return records
}

// isIn reports whether m is in a state, or for zero whether it goes on.
func isIn(m, state reflect.Value) bool {
	return !call(m, "IsFinal")[0].Bool() && (state.IsZero() || call(m, "In", state)[0].Bool())
}

// activeState returns the state that m is in among those that have a name.
func (p *process) activeState(m reflect.Value, name string) (reflect.Value, bool) {
	i := slices.IndexFunc(p.states[name], func(state reflect.Value) bool { return isIn(m, state) })
	if i < 0 {
		return reflect.Value{}, false
	}
	return p.states[name][i], true
}
