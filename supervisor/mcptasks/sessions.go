package mcptasks

import (
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxSessions bounds the sessions of one server. The oldest makes way for a new one.
	maxSessions = 1000
	// maxInitialize bounds the request that opens a session, which keeps what that declares.
	maxInitialize = 64 << 10
)

// sessions serves the clients of protocols before 2026-07-28. Only in a session can
// such a client be asked for input, or cancel a call.
type sessions struct {
	server  *mcp.Server
	handler http.Handler
}

func newSessions(server *mcp.Server, options mcp.StreamableHTTPOptions) *sessions {
	// A question has to travel in the response to its call, which must then be a stream.
	options.Stateless, options.JSONResponse = false, false
	return &sessions{server, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &options)}
}

// serve returns false for a request that is to be served without a session, and a copy of it.
func (s *sessions) serve(w http.ResponseWriter, r *http.Request) (_ *http.Request, served bool) {
	switch id := r.Header.Get("Mcp-Session-Id"); {
	case r.Header.Get("Mcp-Protocol-Version") >= firstVersion:
	case r.Method == http.MethodGet && r.Header.Get("Last-Event-ID") == "":
		// A stream that never ends would hold up the shutdown of an http.Server.
	case id != "":
		// Another replica's client can still do all that needs no session.
		served = s.has(id)
	case r.Method == http.MethodPost:
		var body []byte
		r, body = peek(r, maxInitialize)
		served = opensSession(body)
		if served {
			s.makeRoom()
		}
	}
	if served {
		s.handler.ServeHTTP(w, r)
	}
	return r, served
}

func opensSession(body []byte) bool {
	message, _ := jsonrpc.DecodeMessage(body)
	request, ok := message.(*jsonrpc.Request)
	return ok && request.Method == "initialize"
}

func (s *sessions) has(id string) bool {
	for session := range s.server.Sessions() {
		if session.ID() == id {
			return true
		}
	}
	return false
}

func (s *sessions) makeRoom() {
	var open []*mcp.ServerSession
	for session := range s.server.Sessions() {
		if session.ID() != "" {
			open = append(open, session)
		}
	}
	for _, oldest := range open[:max(0, len(open)+1-maxSessions)] {
		go oldest.Close() // It waits for the session's calls.
	}
}
