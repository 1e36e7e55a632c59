package mcptasks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/supervisor"
)

// patience is how long a task without a TTL waits for responses. Its client may
// have gone for good, and nothing else would free its place.
const patience = 24 * time.Hour

// ask shows a tool's requests on its task, and returns the responses under the
// tool's own keys. A tool that requests nothing wants to be called again later.
func (e *execution) ask(ctx context.Context, run *supervisor.Run, requests mcp.InputRequestMap) (mcp.InputResponseMap, error) {
	if len(requests) == 0 {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(run.Task().PollInterval):
			return nil, nil
		}
	}
	shown, toolKeys := mcp.InputRequestMap{}, map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(requests)) {
		fresh := e.freshKey(key)
		shown[fresh], toolKeys[fresh] = requests[key], key
	}
	questions, err := encodeRequests(e.req.Params.Meta, shown)
	if err != nil {
		return nil, toolFault(err)
	}
	if !e.ownTTL && run.Task().TTL == supervisor.Forever {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	answers, err := run.Ask(ctx, questions, "")
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, errors.New("the client did not answer within a day")
	}
	if err != nil {
		return nil, err
	}
	responses := make(map[string]json.RawMessage, len(answers))
	for key, answer := range answers {
		responses[toolKeys[key]] = answer
	}
	return recode[mcp.InputResponseMap](responses)
}

// encodeRequests encodes what a tool asks, provided that the call with this meta
// has declared that its client can answer.
func encodeRequests(meta mcp.Meta, requests mcp.InputRequestMap) (map[string]json.RawMessage, error) {
	encoded, err := recode[map[string]json.RawMessage](requests)
	if err != nil {
		return nil, fmt.Errorf("encoding the tool's input requests: %w", err)
	}
	return encoded, checkDeclared(meta, encoded)
}

// freshKey lets a tool ask again under one key, which a task must never do.
func (e *execution) freshKey(key string) string {
	fresh := key
	for n := 2; ; n++ {
		if _, shown := e.asked.LoadOrStore(fresh, true); !shown {
			return fresh
		}
		fresh = fmt.Sprintf("%s#%d", key, n)
	}
}

// openAnswers returns the responses that a request waits for. It refuses one of
// the wrong kind, so that the client can try again and the tool never sees it.
func openAnswers(requests, responses map[string]json.RawMessage) (map[string]json.RawMessage, error) {
	answers := map[string]json.RawMessage{}
	for _, key := range slices.Sorted(maps.Keys(requests)) {
		response, given := responses[key]
		if !given {
			continue
		}
		if err := checkResponse(key, requests[key], response); err != nil {
			return nil, invalidParams("%v", err)
		}
		answers[key] = response
	}
	return answers, nil
}

func checkResponse(key string, request, response json.RawMessage) error {
	var asked inputRequest
	if err := json.Unmarshal(request, &asked); err != nil {
		return fmt.Errorf("inputRequests[%q]: %w", key, err)
	}
	decoded, err := recode[mcp.InputResponseMap](map[string]json.RawMessage{key: response})
	if err != nil {
		return err
	}
	if methodAnsweredBy(decoded[key]) != asked.Method {
		return fmt.Errorf("inputResponses[%q] is not a response to %s", key, asked.Method)
	}
	return nil
}

//nolint:staticcheck // Sampling and roots are deprecated, but tools may still ask for them.
func methodAnsweredBy(response mcp.InputResponse) string {
	switch response.(type) {
	case *mcp.ElicitResult:
		return methodElicit
	case *mcp.CreateMessageWithToolsResult:
		return methodSample
	case *mcp.ListRootsResult:
		return methodRoots
	default:
		return ""
	}
}

// recode converts between the SDK's types and raw JSON.
func recode[To, From any](from From) (to To, err error) {
	encoded, err := json.Marshal(from)
	if err != nil {
		return to, err
	}
	err = json.Unmarshal(encoded, &to)
	return to, err
}
