package property_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/generated"
)

// A step is one event fired at a task.
type step struct {
	before, after generated.Task
	event         generated.TaskEvent
	err           error
	// was is a deep copy of before, taken before the event was fired.
	was string
}

func (s step) String() string {
	return fmt.Sprintf("%s in %v (%v)", s.event.EventName(), s.before, s.err)
}

// frozen returns all that a task holds or points to, as a deep copy.
func frozen(task generated.Task) string { return fmt.Sprintf("%#v", task) }

// checkHistories fires random events at random tasks.
func checkHistories(t *testing.T, property func(*rapid.T, []step)) {
	// One case is several histories: they are cheap, and there are many kinds.
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			task, err := generated.NewTask(drawTaskData(t))
			must(t, err)
			var steps []step
			for _, e := range drawHistory(t) {
				s := step{before: task, was: frozen(task), event: e}
				s.err = task.Fire(e)
				s.after = task
				steps = append(steps, s)
			}
			property(t, steps)
		}
	})
}

func checkSteps(t *testing.T, property func(*rapid.T, step)) {
	checkHistories(t, func(t *rapid.T, steps []step) {
		for _, s := range steps {
			property(t, s)
		}
	})
}

func requireSame(t *rapid.T, what string, s step, got generated.Task) {
	if !reflect.DeepEqual(got, s.after) {
		t.Fatalf("%v: %s gives\n%s\nbut Fire gives\n%s", s, what, frozen(got), frozen(s.after))
	}
}

func TestTaskRefusalChangesNothing(t *testing.T) {
	checkSteps(t, func(t *rapid.T, s step) {
		if s.err != nil && frozen(s.after) != s.was {
			t.Fatalf("%v changed\n%s\ninto\n%s", s, s.was, frozen(s.after))
		}
	})
}

func TestTaskCopyIsASnapshot(t *testing.T) {
	checkSteps(t, func(t *rapid.T, s step) {
		if frozen(s.before) != s.was {
			t.Fatalf("a copy taken before %v changed from\n%s\ninto\n%s", s, s.was, frozen(s.before))
		}
	})
}

func TestTaskFinalStatesAbsorb(t *testing.T) {
	checkSteps(t, func(t *rapid.T, s step) {
		if s.before.IsFinal() && frozen(s.after) != s.was {
			t.Fatalf("%v led to %s", s, frozen(s.after))
		}
	})
}

func TestTaskCanAgreesWithFire(t *testing.T) {
	checkSteps(t, func(t *rapid.T, s step) {
		if can := s.before.Can(s.event); can != (s.err == nil) {
			t.Fatalf("%v: Can returned %v", s, can)
		}
	})
}

// callEvent calls the event's method on a task or a view, if it has one.
func callEvent(receiver reflect.Value, event generated.TaskEvent) (found bool, err error) {
	e := reflect.ValueOf(event)
	method := receiver.MethodByName(strings.TrimPrefix(e.Type().Name(), "TaskEvent"))
	if !method.IsValid() {
		return false, nil
	}
	var args []reflect.Value
	for _, arg := range e.Fields() {
		args = append(args, arg)
	}
	results := method.Call(args)
	err, _ = results[len(results)-1].Interface().(error)
	return true, err
}

func TestTaskMethodsAgreeWithFire(t *testing.T) {
	checkSteps(t, func(t *rapid.T, s step) {
		task := s.before
		if found, err := callEvent(reflect.ValueOf(&task), s.event); !found || !reflect.DeepEqual(err, s.err) {
			t.Fatalf("%v: the method (found: %v) returned %v", s, found, err)
		}
		requireSame(t, "the method", s, task)
	})
}

// viewsOf returns the views that a task grants.
func viewsOf(task *generated.Task) (views []reflect.Value) {
	for _, as := range []any{task.AsRunnable, task.AsInSend, task.AsInReply, task.AsCancelling, task.AsCompleted, task.AsFaulted} {
		if results := reflect.ValueOf(as).Call(nil); results[1].Bool() {
			views = append(views, results[0])
		}
	}
	return views
}

func TestTaskViewsAgreeWithFire(t *testing.T) {
	checkSteps(t, func(t *rapid.T, s step) {
		task := s.before
		views := viewsOf(&task)
		if len(views) != 1 {
			t.Fatalf("%v has %d views", task, len(views))
		}
		found, err := callEvent(views[0], s.event)
		if found == errors.Is(s.err, fsm.ErrIllegal) || found && !reflect.DeepEqual(err, s.err) {
			t.Fatalf("%v: the view's method (found: %v) returned %v", s, found, err)
		}
		if task.Version() != s.before.Version() {
			if _, err := callEvent(views[0], s.event); !errors.Is(err, fsm.ErrStale) {
				t.Fatalf("%v: the view returned %v the second time", s, err)
			}
		}
		requireSame(t, "the view", s, task)
	})
}

func TestTaskJSONRoundTrips(t *testing.T) {
	checkSteps(t, func(t *rapid.T, s step) {
		if s.err != nil {
			return
		}
		encoded, err := json.Marshal(s.after)
		must(t, err)
		decoded := s.before // nothing of the target may be left
		must(t, json.Unmarshal(encoded, &decoded))
		requireSame(t, string(encoded), s, decoded)
	})
}

func TestTaskReplayGivesTheSameValue(t *testing.T) {
	checkHistories(t, func(t *rapid.T, steps []step) {
		var history []generated.TaskEvent
		for _, s := range slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return s.err != nil }) {
			name, args, err := generated.TaskMachine.MarshalEvent(s.event)
			must(t, err)
			stored, err := generated.TaskMachine.ParseEvent(name, args)
			must(t, err)
			history = append(history, stored)
		}
		replayed, err := generated.TaskMachine.Replay(steps[0].before, history...)
		must(t, err)
		requireSame(t, "Replay", steps[len(steps)-1], replayed)
	})
}

func TestTaskModelKnowsEveryEvent(t *testing.T) {
	for _, r := range generated.TaskMachine.Rows() {
		if taskEvents[r.Event] == nil {
			t.Fatalf("tasks.yaml has the event %q, which the model lacks: "+
				"add it to taskEvents in task_draw_test.go and to lifecycle in task_model_test.go", r.Event)
		}
	}
}

func TestTaskMatchesModel(t *testing.T) {
	checkHistories(t, func(t *rapid.T, steps []step) {
		model := lifecycle{stage: runnable, TaskData: steps[0].before.Data()}
		for _, s := range steps {
			if want := model.take(s.event); !errors.Is(s.err, want) {
				t.Fatalf("%v: the model says %v", s, want)
			}
			got := lifecycle{stage(s.after.State().String()), s.after.Version(), s.after.Data()}
			if _, given := s.event.(generated.TaskEventFail); !given && s.after.Version() > s.before.Version() {
				// The wording of the task's own faults is the spec's business.
				model.Fault.Message = got.Fault.Message
			}
			if !reflect.DeepEqual(got, model) || s.after.IsFinal() != model.finished() {
				t.Fatalf("%v gives\n%+v\nbut the model has\n%+v", s, got, model)
			}
		}
	})
}

func TestTaskQuestionWithNoBodyCanBeAnswered(t *testing.T) {
	task, err := generated.RestoreTask(generated.TaskStateInReply, 2, generated.TaskData{})
	must(t, err)
	want := []generated.Answer{{Key: "a", Value: result}}
	must(t, task.Ask(map[string]json.RawMessage{"a": nil}, ""))
	must(t, task.Answer(want))
	if got := task.Data().Answers; !reflect.DeepEqual(got, want) {
		t.Errorf("the answers are %v, want %v", got, want)
	}
}

// The properties above mean little unless the histories get everywhere.
func TestTaskHistoriesTakeEveryRow(t *testing.T) {
	type pair struct{ state, event string }
	untaken := map[pair]bool{}
	for _, r := range generated.TaskMachine.Rows() {
		untaken[pair{r.From.String(), r.Event}] = true
	}
	histories := rapid.Custom(drawHistory)
	for seed := range 1000 {
		task, err := generated.NewTask(rapid.Custom(drawTaskData).Example(seed))
		must(t, err)
		for _, e := range histories.Example(seed) {
			if from := task.State(); task.Fire(e) == nil {
				delete(untaken, pair{from.String(), e.EventName()})
			}
		}
	}
	if len(untaken) > 0 {
		t.Errorf("no history has these moves: %v", untaken)
	}
}
