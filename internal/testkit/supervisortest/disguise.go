package supervisortest

import (
	"context"
	"encoding/json"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/internal/testkit/life"
	"github.com/fsmkit/fsmkit/supervisor"
)

// An EditedStore holds the machines of the edited copy of tasks.yaml.
type EditedStore = store.Store[life.Task, life.TaskState, life.TaskEvent]

// A disguise lets the tests, which are written for tasks.yaml, look into a store of the edited
// copy. It has only the methods that they call. A supervisor is given the store itself.
type disguise struct {
	supervisor.Store
	tasks EditedStore
}

// Disguise returns what an [Opener] gives to [RunEdited].
func Disguise(tasks EditedStore) supervisor.Store { return &disguise{tasks: tasks} }

func (w *world) newSupervisor(o options) *supervisor.Supervisor {
	edited, ok := o.Store.(*disguise)
	if !ok {
		return supervisor.New(o)
	}
	o.Store = nil
	sup, err := supervisor.NewFor(life.TaskMachine, edited.tasks, o)
	w.ok(err)
	return sup
}

// recode goes through JSON, and so shares no code with the supervisor's own conversion.
func recode[To any](from any) (to To) {
	encoded, err := json.Marshal(from)
	if err == nil {
		err = json.Unmarshal(encoded, &to)
	}
	if err != nil {
		panic(err)
	}
	return to
}

func asOriginal(t life.Task) (task generated.Task) {
	data := t.Data()
	if !t.In(life.TaskStateRunnable) {
		data.Intent = life.Intent{}
	}
	for _, state := range generated.TaskStates() {
		if same, _ := life.ParseTaskState(state.String()); t.In(same) {
			task, _ = generated.RestoreTask(state, t.Version(), recode[generated.TaskData](data))
		}
	}
	return task
}

func (d *disguise) Get(ctx context.Context, key store.Key) (entry, error) {
	found, err := d.tasks.Get(ctx, key)
	return entry{Key: key, Machine: asOriginal(found.Machine)}, err
}

// Override takes only a runnable task.
func (d *disguise) Override(ctx context.Context, key store.Key, t generated.Task, options store.FireOptions) (entry, error) {
	edited, err := life.NewTask(recode[life.TaskData](t.Data()))
	if err == nil {
		_, err = d.tasks.Override(ctx, key, edited, options)
	}
	return entry{}, err
}

func (d *disguise) Delete(ctx context.Context, key store.Key) error { return d.tasks.Delete(ctx, key) }

func (d *disguise) Close() error { return d.tasks.Close() }

type (
	hook       = store.Hook[generated.Task, generated.TaskState, generated.TaskEvent]
	editedHook = store.Hook[life.Task, life.TaskState, life.TaskEvent]
)

func (d *disguise) OnMove(h hook) func() { return d.tasks.OnMove(convertHook(h)) }

func (d *disguise) OnEnter(state generated.TaskState, h hook) func() {
	same, _ := life.ParseTaskState(state.String())
	return d.tasks.OnEnter(same, convertHook(h))
}

func convertHook(h hook) editedHook {
	return func(ctx context.Context, key store.Key, m life.TaskMove) {
		name, args, _ := life.TaskMachine.MarshalEvent(m.Event)
		event, _ := generated.TaskMachine.ParseEvent(name, args)
		h(ctx, key, fsm.Move[generated.Task, generated.TaskState, generated.TaskEvent]{Event: event, Before: asOriginal(m.Before), After: asOriginal(m.After)})
	}
}
