package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// pause is how long a worker waits when there is no step for it, or no answer.
const pause = 200 * time.Millisecond

// A worker takes one step at a time. It knows the service only by its HTTP API.
type worker struct {
	// tenant returns the URL of the tenant that it works for.
	tenant func() string
	log    func(format string, args ...any)
}

// work returns when ctx ends. A step that it has then is left to its lease.
func (w worker) work(ctx context.Context) {
	for ctx.Err() == nil {
		var taken assignment
		if w.post(ctx, "/take", "", &taken) == http.StatusOK {
			w.do(ctx, taken)
		} else {
			time.Sleep(pause)
		}
	}
}

// do runs a step's command, and sends heartbeats meanwhile.
func (w worker) do(ctx context.Context, taken assignment) {
	data := taken.Step.Data()
	report := func(event string, step *Step) int {
		return w.post(ctx, "/steps/"+url.PathEscape(taken.ID)+"/"+event, fmt.Sprintf(`{"attempt": %d}`, data.Attempt), step)
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	outcome := make(chan string, 1)
	go func() { outcome <- pretend(running, data.Command) }()
	for {
		var step Step
		select {
		case <-time.After(data.Lease / 4):
			if status := report("heartbeat", &step); step.In(StepStateStopping) || status == http.StatusConflict || status == http.StatusNotFound {
				stop()
			}
		case event := <-outcome:
			w.log("%s, attempt %d: %s", taken.ID, data.Attempt, event)
			for ctx.Err() == nil && report(event, &step) == http.StatusServiceUnavailable {
				time.Sleep(pause)
			}
			return
		}
	}
}

// pretend stands for running a command, and returns the event to report. A duration takes that long, and all else fails.
func pretend(ctx context.Context, command string) string {
	takes, err := time.ParseDuration(command)
	if err != nil {
		return "fail"
	}
	select {
	case <-time.After(takes):
		return "succeed"
	case <-ctx.Done():
		return "fail"
	}
}

// post returns the status of the answer, which is 503 if there is none.
func (w worker) post(ctx context.Context, path, body string, answer any) int {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.tenant()+path, strings.NewReader(body))
	var response *http.Response
	if err == nil {
		response, err = http.DefaultClient.Do(request)
	}
	if err == nil {
		defer response.Body.Close()
		if response.StatusCode == http.StatusOK {
			err = json.NewDecoder(response.Body).Decode(answer)
		}
	}
	if err != nil {
		w.log("%v", err)
		return http.StatusServiceUnavailable
	}
	return response.StatusCode
}
