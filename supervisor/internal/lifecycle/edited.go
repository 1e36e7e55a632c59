package lifecycle

import (
	"context"
	"fmt"
	"reflect"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
	"github.com/fsmkit/fsmkit/generated"
)

// edited is a store of an edited copy of tasks.yaml.
type edited struct {
	storeimpl.Store
	*fit
}

// Edited returns the Store for one of a copy of tasks.yaml, or all that keeps the copy from serving.
func Edited(def *fsmimpl.Definition, tasks storeimpl.Store) (Store, error) {
	fit, err := fitOf(def)
	if err != nil {
		return nil, err
	}
	return edited{tasks, fit}, nil
}

// task returns m as tasks.yaml would have it. A zero machine stays zero.
func (f *fit) task(m fsmimpl.AnyMachine) Task {
	state := f.ourStates[f.def.State(m)]
	if state == 0 {
		return Task{}
	}
	var data generated.TaskData
	theirs := dataOf(m)
	f.data.toOurs(reflect.ValueOf(&data).Elem(), theirs)
	// That is the one invariant of tasks.yaml, which the copy may have dropped.
	data.Progress = min(max(data.Progress, 0), 1000)
	task := Task{whole: m}
	task.Task, _ = generated.RestoreTask(state, m.Version(), data)
	if f.attempt >= 0 {
		task.Counted, task.Attempt = true, theirs.Field(f.attempt).Int()
	}
	if task.IsFinal() {
		task.KeptPayload = len(data.Intent.Payload)
	}
	if state == generated.TaskStateRunnable {
		sent, err := f.send(m)
		task.Waiting = err != nil || sent.Version() == m.Version()
	}
	return task
}

func (f *fit) send(m fsmimpl.AnyMachine) (_ fsmimpl.AnyMachine, err error) {
	defer fsmimpl.Rescue(&err)
	var move fsmimpl.Move
	err = f.def.Apply(&move, m, f.event(generated.TaskEventSend{}))
	return move.After, err
}

// dataOf returns a machine's data struct without copying it. It must not be changed.
func dataOf(m fsmimpl.AnyMachine) reflect.Value {
	field := reflect.ValueOf(m).Elem().FieldByName("data")
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

// event returns the copy's event of the same name.
func (f *fit) event(ours generated.TaskEvent) fsmimpl.AnyEvent {
	link := f.events[ours.EventName()]
	theirs := reflect.New(link.theirs).Elem()
	link.toTheirs(theirs, reflect.ValueOf(ours))
	return theirs.Interface().(fsmimpl.AnyEvent)
}

func (f *fit) entry(e storeimpl.Entry, err error) (Entry, error) {
	return Entry{e.Key, f.task(e.Machine), e.Created, e.Updated, e.Finished, e.Expires, e.Retention}, err
}

func (s edited) New(data generated.TaskData, own any) (Task, error) {
	theirs := reflect.New(s.data.theirs).Elem()
	if own != nil {
		if reflect.TypeOf(own) != theirs.Type() {
			return Task{}, fmt.Errorf("%w: Request.Data is a %T, and must be a %s", fsm.ErrInvalid, own, theirs.Type())
		}
		theirs.Set(reflect.ValueOf(own))
	}
	s.data.toTheirs(theirs, reflect.ValueOf(data))
	results := reflect.ValueOf(s.def.Constructor()).Call([]reflect.Value{theirs})
	if err, failed := results[1].Interface().(error); failed {
		return Task{}, err
	}
	m := s.def.New()
	reflect.ValueOf(m).Elem().Set(results[0])
	return s.task(m), nil
}

func (s edited) Send(task Task) (Task, error) {
	sent, err := s.send(task.whole)
	if err != nil {
		return Task{}, err
	}
	return s.task(sent), nil
}

func (s edited) CreateWith(ctx context.Context, key store.Key, task Task, policy store.Policy) (Entry, error) {
	return s.entry(s.Store.CreateWith(ctx, key, task.whole, policy))
}

func (s edited) Get(ctx context.Context, key store.Key) (Entry, error) {
	return s.entry(s.Store.Get(ctx, key))
}

// FireIf returns a panic as an error. It comes from an expression of the copy, and would
// otherwise end the program from one of the supervisor's goroutines.
func (s edited) FireIf(ctx context.Context, key store.Key, event generated.TaskEvent, check func(Move) error) (_ Entry, err error) {
	defer fsmimpl.Rescue(&err)
	if check == nil {
		return s.entry(s.FireWith(ctx, key, s.event(event), store.FireOptions{}))
	}
	plain := storeimpl.Check(func(before, after fsmimpl.AnyMachine, ignored bool) error {
		return check(Move{s.task(before), s.task(after), ignored})
	})
	return s.entry(s.Store.FireIf(operation.QuickCheck(ctx, plain), key, s.event(event), plain))
}

func (s edited) Wait(ctx context.Context, key store.Key, cond func(Task) bool) (Entry, error) {
	return s.entry(s.Store.Wait(ctx, key, func(m fsmimpl.AnyMachine) bool { return cond(s.task(m)) }))
}

func (s edited) List(ctx context.Context, query Query) (Page, error) {
	plain := storeimpl.Query{Namespace: query.Namespace, Cursor: query.Cursor, Limit: query.Limit}
	for _, state := range query.States {
		// The store refuses the zero that stands for what is none of the six.
		plain.States = append(plain.States, storeimpl.State(s.theirStates[state]))
	}
	if query.Action != "" {
		plain.Where = []fsm.Match{fsmimpl.NewMatch(s.def.Name, actionField, query.Action)}
	}
	found, err := s.Store.List(ctx, plain)
	page := Page{Entries: make([]Entry, len(found.Entries)), Corrupt: found.Corrupt, Next: found.Next}
	for i, e := range found.Entries {
		page.Entries[i], _ = s.entry(e, nil)
	}
	return page, err
}
