package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/console"
	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

type api struct {
	runs  *Runs
	steps *Steps
	lease time.Duration
}

func routes(runs *Runs, steps *Steps, lease time.Duration) http.Handler {
	a, mux := api{runs, steps, lease}, http.NewServeMux()
	mux.Handle("PUT /tenants/{tenant}/runs/{id}", handle(a.create))
	mux.Handle("GET /tenants/{tenant}/runs/{id}", handle(a.get))
	mux.Handle("POST /tenants/{tenant}/runs/{id}/{event}", fire(RunMachine, runs, "approve", "cancel"))
	mux.Handle("POST /tenants/{tenant}/take", handle(a.take))
	mux.Handle("POST /tenants/{tenant}/steps/{id}/{event}", fire(StepMachine, steps, "heartbeat", "succeed", "fail"))
	mux.Handle("GET /tenants/{tenant}/events/runs", stream(runs))
	mux.Handle("GET /tenants/{tenant}/events/steps", stream(steps))
	mux.Handle("/ops/", http.StripPrefix("/ops", console.New(
		console.Options{Authorize: anyone}, console.Store(RunMachine, runs), console.Store(StepMachine, steps))))
	return http.NewCrossOriginProtection().Handler(mux)
}

// anyone may fire events in the console. A real service would look at the request's session.
func anyone(*http.Request) console.Access {
	return console.Access{Actor: "ops", Everywhere: console.Read | console.Fire}
}

func (a api) create(r *http.Request, body []byte) (Run, error) {
	asked := struct {
		Steps     []string  `json:"steps"`
		ApproveBy time.Time `json:"approve_by"`
	}{ApproveBy: time.Now().Add(time.Hour)}
	if err := json.Unmarshal(body, &asked); err != nil {
		return Run{}, fmt.Errorf("%w: the body is not a run: %w", fsm.ErrInvalid, err)
	}
	run, err := NewRun(RunData{Steps: asked.Steps, ApproveBy: asked.ApproveBy, Lease: a.lease})
	if err == nil {
		_, err = a.runs.Create(r.Context(), keyOf(r), run)
	}
	return run, err
}

// A status is a run, and how many of its steps are in each state.
type status struct {
	Run   Run               `json:"run"`
	Steps map[StepState]int `json:"steps"`
}

func (a api) get(r *http.Request, _ []byte) (status, error) {
	entry, err := a.runs.Get(r.Context(), keyOf(r))
	if err != nil {
		return status{}, err
	}
	counts, err := a.steps.Count(r.Context(), store.Query[StepState]{Parent: entry.Key})
	return status{entry.Machine, counts}, err
}

// An assignment is a step that a worker has taken.
type assignment struct {
	ID   string `json:"id"`
	Step Step   `json:"step"`
}

// take gives a worker the tenant's oldest step that is queued. No two workers get the same.
func (a api) take(r *http.Request, _ []byte) (assignment, error) {
	queued := store.Query[StepState]{Namespace: r.PathValue("tenant"), States: []StepState{StepStateQueued}}
	entry, err := a.steps.FireNext(r.Context(), queued, StepEventTake{}, store.FireOptions{Actor: r.RemoteAddr})
	return assignment{entry.Key.ID, entry.Machine}, err
}

// fire lets a request send some of the events, with their arguments as the body.
func fire[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E], s store.Store[M, S, E], events ...string) http.Handler {
	return handle(func(r *http.Request, body []byte) (m M, err error) {
		if !slices.Contains(events, r.PathValue("event")) {
			return m, fmt.Errorf("%w: the events here are %v", fsm.ErrInvalid, events)
		}
		event, err := def.ParseEvent(r.PathValue("event"), body)
		if err != nil {
			return m, err
		}
		entry, err := s.FireWith(r.Context(), keyOf(r), event, store.FireOptions{Actor: r.RemoteAddr})
		return entry.Machine, err
	})
}

// An update is the data of one server-sent event. It has no machine if the entry has been removed.
type update[M any] struct {
	ID      string `json:"id"`
	Machine M      `json:"machine,omitzero"`
}

// stream sends a tenant's changes as server-sent events. A client that comes back with the last id that it
// saw, as a browser does, misses none and gets none twice.
func stream[M fsm.Machine[S], S fsm.State, E fsm.Event](s *sqlstore.Store[M, S, E]) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		query := sqlstore.ChangeQuery{Namespace: r.PathValue("tenant"), After: r.Header.Get("Last-Event-ID")}
		for change, err := range s.Changes(r.Context(), query) {
			if err != nil {
				fmt.Fprintf(w, "event: error\ndata: %q\n\n", err)
				return
			}
			data, _ := json.Marshal(update[M]{change.Key.ID, change.After}) // The store has just decoded it.
			fmt.Fprintf(w, "id: %s\ndata: %s\n\n", change.Cursor, data)
			_ = http.NewResponseController(w).Flush() // It fails only if the client has gone.
		}
	}
}

func keyOf(r *http.Request) store.Key {
	return store.Key{Namespace: r.PathValue("tenant"), ID: r.PathValue("id")}
}

// handle sends the result of f as JSON, or its error as text.
func handle[T any](f func(r *http.Request, body []byte) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		result, err := f(r, body)
		if err != nil {
			http.Error(w, err.Error(), statusOf(err))
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // It fails only if the client has gone.
	})
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, fsm.ErrInvalid), errors.Is(err, fsm.ErrInvariant):
		return http.StatusBadRequest
	case errors.Is(err, store.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, fsm.ErrIllegal), errors.Is(err, fsm.ErrGuard), errors.Is(err, store.ErrDuplicate):
		return http.StatusConflict
	case errors.Is(err, errNoSlot):
		return http.StatusTooManyRequests
	}
	return http.StatusServiceUnavailable
}
