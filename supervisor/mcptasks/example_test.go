package mcptasks_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/supervisor"
	"github.com/fsmkit/fsmkit/supervisor/mcptasks"
)

type reportArgs struct {
	Year int `json:"year"`
}

func report(_ context.Context, _ *mcp.CallToolRequest, args reportArgs) (*mcp.CallToolResult, any, error) {
	summary := fmt.Sprintf("%d was a good year.", args.Year)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: summary}}}, nil, nil
}

func Example() {
	server := mcp.NewServer(&mcp.Implementation{Name: "reports", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "report"}, report)

	sup := supervisor.New(supervisor.Options{TTL: time.Hour})
	defer sup.Close()
	err := mcptasks.Enable(server, sup, mcptasks.Options{
		Tools: map[string]mcptasks.Tool{"report": {}},
	})
	if err != nil {
		panic(err)
	}
	handler := mcptasks.NewHTTPHandler(server, &mcp.StreamableHTTPOptions{JSONResponse: true})

	// A client calls the tool, and polls.
	task := post(handler, "tools/call", "report", `"name": "report", "arguments": {"year": 2025}`)
	fmt.Println(task.Status)
	for task.Status == "working" {
		time.Sleep(time.Millisecond)
		task = post(handler, "tasks/get", task.TaskID, `"taskId": "`+task.TaskID+`"`)
	}
	fmt.Println(task.Status, string(task.Result))
	// Output:
	// working
	// completed {"content":[{"type":"text","text":"2025 was a good year."}],"resultType":"complete"}
}

func ExampleNewHTTPHandler_trustedOrigin() {
	server := mcp.NewServer(&mcp.Implementation{Name: "reports", Version: "1"}, nil)

	origins := http.NewCrossOriginProtection()
	if err := origins.AddTrustedOrigin("https://app.example.com"); err != nil {
		panic(err)
	}
	options := &mcp.StreamableHTTPOptions{CrossOriginProtection: origins}
	handler := mcptasks.NewHTTPHandler(server, options)

	for _, origin := range []string{"https://app.example.com", "https://other.example.com"} {
		req := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "ping"}`))
		req.Header = http.Header{
			"Content-Type": {"application/json"},
			"Accept":       {"application/json, text/event-stream"},
			"Origin":       {origin},
		}
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, req)
		fmt.Println(origin, recorder.Code)
	}
	// Output:
	// https://app.example.com 200
	// https://other.example.com 403
}

type polled struct {
	TaskID, Status string
	Result         json.RawMessage
}

func post(handler http.Handler, method, name, params string) polled {
	body := `{"jsonrpc": "2.0", "id": 1, "method": "` + method + `", "params": {` + params + `, "_meta": {
		"io.modelcontextprotocol/protocolVersion": "2026-07-28",
		"io.modelcontextprotocol/clientCapabilities": {"extensions": {"io.modelcontextprotocol/tasks": {}}}}}}`
	req := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	req.Header = http.Header{
		"Content-Type":         {"application/json"},
		"Accept":               {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {"2026-07-28"},
		"Mcp-Method":           {method},
		"Mcp-Name":             {name},
	}
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, req)
	var reply struct{ Result polled }
	if err := json.NewDecoder(recorder.Body).Decode(&reply); err != nil {
		log.Fatal(err)
	}
	return reply.Result
}
