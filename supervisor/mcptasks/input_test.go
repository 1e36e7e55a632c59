package mcptasks_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/supervisor"
	"github.com/fsmkit/fsmkit/supervisor/mcptasks"
)

func wantOpen(t *testing.T, task object, keys ...string) {
	t.Helper()
	has(t, task, `{"status": "input_required", "requestState": null}`)
	requests, _ := task["inputRequests"].(object)
	if open := slices.Sorted(maps.Keys(requests)); !slices.Equal(open, keys) {
		t.Errorf("%q are open, want %q", open, keys)
	}
}

func TestAnswersMayComeAFewAtATime(t *testing.T) {
	setup{handler: asks(questions("a", "b"))}.run(t, func(t *testing.T, c client) {
		id := c.start()
		has(t, c.get(id), `{"inputRequests": {
			"a": {"method": "elicitation/create", "params": {"mode": "form", "message": "a?"}},
			"b": {"method": "elicitation/create", "params": {"mode": "form", "message": "b?"}}}}`)
		c.update(id, `{"a": {"action": "accept", "content": {"n": 1}}, "unknown": {"ignored": true}, "odd": 7}`)
		wantOpen(t, c.get(id), "b")
		c.update(id, `{"a": {"action": "cancel"}, "b": {"action": "decline"}}`)
		equal(t, structuredContent(c.get(id)), `{"state": "asked", "responses": {
			"a": {"action": "accept", "content": {"n": 1}}, "b": {"action": "decline"}}}`)
	})
}

//nolint:staticcheck // Sampling and roots are deprecated, but tools may still ask for them.
func TestAToolCanAskForSamplingAndRoots(t *testing.T) {
	requests := mcp.InputRequestMap{"model": &mcp.CreateMessageParams{MaxTokens: 5}, "roots": &mcp.ListRootsParams{}}
	setup{handler: asks(requests)}.run(t, func(t *testing.T, c client) {
		const responses = `{
			"model": {"role": "assistant", "model": "m", "content": {"type": "text", "text": "hi"}},
			"roots": {"roots": [{"uri": "file:///src"}]}}`
		id := c.start()
		c.update(id, responses)
		equal(t, structuredContent(c.get(id)), `{"state": "asked", "responses": `+responses+`}`)
	})
}

func TestAResponseOfTheWrongKindIsRefusedAndChangesNothing(t *testing.T) {
	setup{handler: asks(questions("a", "b"))}.run(t, func(t *testing.T, c client) {
		id := c.start()
		for _, wrong := range []string{`null`, `7`, `{}`, `{"action": 7}`, `{"roots": []}`} {
			c.refused("tasks/update", answering(id, `{"a": `+accept+`, "b": `+wrong+`}`), jsonrpc.CodeInvalidParams, `inputResponses["b"]`)
		}
		c.refused("tasks/update", object{"taskId": id}, jsonrpc.CodeInvalidParams, "inputResponses is missing")
		c.refused("tasks/update", answering(id, `[]`), jsonrpc.CodeInvalidParams, "")
		wantOpen(t, c.get(id), "a", "b")
	})
}

func TestAToolThatAsksAgainGetsANewKey(t *testing.T) {
	insistent := func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if response, _ := req.Params.InputResponses["a"].(*mcp.ElicitResult); response != nil && response.Action == "accept" {
			return text("done"), nil
		}
		return &mcp.CallToolResult{InputRequests: questions("a")}, nil
	}
	setup{handler: insistent}.run(t, func(t *testing.T, c client) {
		id := c.start()
		c.update(id, `{"a": {"action": "decline"}}`)
		c.update(id, `{"a": `+accept+`}`) // A late answer to the first.
		wantOpen(t, c.get(id), "a#2")
		c.update(id, `{"a#2": {"action": "decline"}}`)
		c.update(id, `{"a#3": `+accept+`}`)
		has(t, c.get(id), `{"result": `+done+`}`)
	})
}

func TestAToolThatRequestsNothingIsCalledAgainAfterThePollInterval(t *testing.T) {
	handler := func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if req.Params.RequestState == "xx" {
			return text("done"), nil
		}
		return &mcp.CallToolResult{RequestState: req.Params.RequestState + "x"}, nil
	}
	setup{handler: handler, tool: mcptasks.Tool{PollInterval: time.Minute}}.run(t, func(t *testing.T, c client) {
		id := c.start()
		pass(time.Minute)
		has(t, c.get(id), `{"status": "working", "pollIntervalMs": 60000}`)
		pass(time.Minute)
		has(t, c.get(id), `{"result": `+done+`}`)
	})
}

func TestWhenLetsAToolGatherInputBeforeThereIsATask(t *testing.T) {
	answered := func(req *mcp.CallToolRequest) bool { return req.Params.InputResponses != nil }
	setup{handler: asks(questions("a")), tool: mcptasks.Tool{When: answered}}.run(t, func(t *testing.T, c client) {
		has(t, c.ok("tools/call", work), `{"resultType": "input_required", "requestState": "asked", "taskId": null}`)
		created := c.ok("tools/call", object{"name": "work", "requestState": "asked", "inputResponses": object{"a": object{"action": "accept"}}})
		has(t, created, `{"resultType": "task", "requestState": null, "inputRequests": null}`)
		equal(t, structuredContent(c.get(fmt.Sprint(created["taskId"]))), `{"state": "asked", "responses": {"a": `+accept+`}}`)
	})
}

func TestATaskWithoutATTLWaitsADayForItsAnswers(t *testing.T) {
	for ttl, status := range map[time.Duration]string{0: "failed", 48 * time.Hour: "input_required", supervisor.Forever: "input_required"} {
		setup{handler: asks(questions("a")), tool: mcptasks.Tool{TTL: ttl}}.run(t, func(t *testing.T, c client) {
			id := c.start()
			time.Sleep(24*time.Hour - time.Second)
			wantOpen(t, c.get(id), "a")
			time.Sleep(2 * time.Second)
			has(t, c.get(id), `{"status": "`+status+`"}`)
		})
	}
}
