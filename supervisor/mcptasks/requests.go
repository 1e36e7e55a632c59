package mcptasks

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// openRequests ties each call of an older protocol to the HTTP request that brought it. Left to
// the SDK, such a call outlives a client that has gone, though its result can no longer be
// delivered. And in a session it has the context of the session's first request.
type openRequests struct {
	// header is added to each request, since headers are all that the SDK passes on from it.
	header   string
	contexts sync.Map // the header's value -> context.Context
}

func newOpenRequests() *openRequests { return &openRequests{header: "Request-" + rand.Text()} }

// add returns a copy of r whose calls end with its context and have that one's values.
// Call done when the request has been served.
func (o *openRequests) add(r *http.Request) (_ *http.Request, done func()) {
	name := rand.Text()
	o.contexts.Store(name, r.Context())
	r = r.Clone(r.Context())
	r.Header.Set(o.header, name)
	return r, func() { o.contexts.Delete(name) }
}

// tie is receiving middleware.
func (o *openRequests) tie(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		// A notification's request is answered before the notification is handled.
		extra := req.GetExtra()
		if extra == nil || extra.Header.Get(o.header) == "" || strings.HasPrefix(method, "notifications/") {
			return next(ctx, method, req)
		}
		found, open := o.contexts.Load(extra.Header.Get(o.header))
		if !open {
			return nil, context.Canceled
		}
		request := found.(context.Context)
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(request, cancel)()
		return next(withValues{ctx, context.WithoutCancel(request)}, method, req)
	}
}

// withValues is a context that looks for a value in another one first.
type withValues struct {
	context.Context
	first context.Context
}

func (c withValues) Value(key any) any {
	if value := c.first.Value(key); value != nil {
		return value
	}
	return c.Context.Value(key)
}
