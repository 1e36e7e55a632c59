package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/supervisor/mcptasks"
)

const beServer = "TASKSERVER_TEST_CHILD"

// TestMain lets the test binary be the server too, so that there is a process
// to kill.
func TestMain(m *testing.M) {
	if os.Getenv(beServer) == "" {
		m.Run()
		return
	}
	go func() {
		// The pipe closes when the test dies, however it dies.
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	main()
}

type process struct {
	t   *testing.T
	cmd *exec.Cmd
	url string
}

func start(t *testing.T, flags ...string) process {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], append([]string{"-port=0"}, flags...)...)
	cmd.Env = append(os.Environ(), beServer+"=1")
	cmd.Stderr = t.Output()
	// These fail only for a command that has pipes already, or has started.
	_, _ = cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if !strings.HasPrefix(line, "http://127.0.0.1:") {
		t.Fatalf("the first line is %q, error %v", line, err)
	}
	return process{t, cmd, strings.TrimSpace(line)}
}

// signal returns once the process has ended.
func (p process) signal(signal os.Signal) error {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
	return p.cmd.Wait()
}

type object = map[string]any

type task struct {
	TaskID, Status, StatusMessage, CreatedAt, LastUpdatedAt string

	Result json.RawMessage
	Error  *jsonrpc.Error
}

func (p process) send(method, name string, params object) task {
	p.t.Helper()
	params["_meta"] = object{
		mcp.MetaKeyProtocolVersion:    "2026-07-28",
		mcp.MetaKeyClientCapabilities: object{"elicitation": object{}, "extensions": object{mcptasks.Extension: object{}}},
	}
	body, err := json.Marshal(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	if err != nil {
		p.t.Fatal(err)
	}
	req, err := http.NewRequestWithContext(p.t.Context(), http.MethodPost, p.url, bytes.NewReader(body))
	if err != nil {
		p.t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	req.Header.Set("Mcp-Protocol-Version", "2026-07-28")
	req.Header.Set("Mcp-Method", method)
	req.Header.Set("Mcp-Name", name)
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		p.t.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct {
		Result task
		Error  *jsonrpc.Error
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || reply.Error != nil {
		p.t.Fatalf("%s: %s: %v, %v", method, response.Status, err, reply.Error)
	}
	return reply.Result
}

func (p process) call(tool string, args object) (id string) {
	p.t.Helper()
	return p.send("tools/call", tool, object{"name": tool, "arguments": args}).TaskID
}

func (p process) get(id string) task {
	p.t.Helper()
	return p.send("tasks/get", id, object{"taskId": id})
}

func (p process) accept(id string) {
	p.t.Helper()
	p.send("tasks/update", id, object{"taskId": id, "inputResponses": object{"approval": object{"action": "accept"}}})
}

// await polls in real time, since the clock is another process's.
func (p process) await(id, status string) task {
	p.t.Helper()
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		current := p.get(id)
		if current.Status == status {
			return current
		}
		if live := current.Status == "working" || current.Status == "input_required"; !live || time.Since(began) > time.Minute {
			p.t.Fatalf("the task is %s (%s), want %s", current.Status, current.StatusMessage, status)
		}
	}
}
