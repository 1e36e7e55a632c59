// Mcpfixture is the server that the tasks scenarios of the MCP conformance suite
// expect. It listens on a free port of 127.0.0.1, and prints its endpoint's URL
// as the first line of standard output.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/fsmkit/fsmkit/internal/testkit/life"
	"github.com/fsmkit/fsmkit/supervisor"
	"github.com/fsmkit/fsmkit/supervisor/mcptasks"
)

var edited = flag.Bool("edited", false, "run the tasks on an edited copy of tasks.yaml")

func newSupervisor(options supervisor.Options) (*supervisor.Supervisor, error) {
	if *edited {
		return supervisor.NewFor(life.TaskMachine, nil, options)
	}
	return supervisor.New(options), nil
}

func main() {
	flag.Parse()
	log.Fatal(serve())
}

func serve() error {
	options := supervisor.Options{
		TTL:          time.Hour,
		PollInterval: 200 * time.Millisecond,
		// One tool panics on purpose, and its stack would only alarm.
		OnError: func(_ context.Context, err error) { log.Print(err) },
	}
	sup, err := newSupervisor(options)
	if err != nil {
		return err
	}
	defer sup.Close()
	server := mcp.NewServer(&mcp.Implementation{Name: "mcpfixture", Version: "1"}, nil)
	if err := mcptasks.Enable(server, sup, mcptasks.Options{Tools: addTools(server)}); err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/mcp", mcptasks.NewHTTPHandler(server, &mcp.StreamableHTTPOptions{JSONResponse: true}))

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s/mcp\n", listener.Addr())
	return http.Serve(listener, mux)
}
