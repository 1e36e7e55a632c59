package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"
)

// send repeats a request until a service answers it, and returns the answer's status.
func send(ctx context.Context, tenant func() string, method, path, body string, answer any) int {
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(ctx, method, tenant()+path, strings.NewReader(body))))
		if err != nil {
			continue
		}
		if answer != nil && response.StatusCode == http.StatusOK {
			err = json.NewDecoder(response.Body).Decode(answer)
		}
		_ = response.Body.Close()
		if err == nil && response.StatusCode != http.StatusServiceUnavailable {
			return response.StatusCode
		}
	}
	return 0
}

// background runs f again and again until the test ends. Each time it gets a context that ends after about lifetime.
func background(t *testing.T, lifetime time.Duration, f func(context.Context)) {
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		for t.Context().Err() == nil {
			ctx, cancel := context.WithTimeout(t.Context(), lifetime/2+rand.N(lifetime))
			f(ctx)
			cancel()
		}
	})
}

func silent(string, ...any) {}

// A reader rebuilds a tenant's entries from one stream of events.
type reader struct {
	t      *testing.T
	tenant func() string
	path   string
	lastID string

	mu sync.Mutex
	// machines has their JSON by id, and versions their versions.
	machines map[string]string
	versions map[string]uint64
}

func newReader(t *testing.T, tenant func() string, path string) *reader {
	r := &reader{t: t, tenant: tenant, path: path, machines: map[string]string{}, versions: map[string]uint64{}}
	background(t, time.Second, r.read)
	return r
}

// read takes events until its connection ends. As in a browser, one that is cut short does not count.
func (r *reader) read(ctx context.Context) {
	request := must(http.NewRequestWithContext(ctx, http.MethodGet, r.tenant()+r.path, nil))
	request.Header.Set("Last-Event-ID", r.lastID)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return
	}
	defer response.Body.Close()
	fields := map[string]string{}
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if name, value, ok := strings.Cut(lines.Text(), ": "); ok {
			fields[name] = value
		} else if lines.Text() == "" && fields["id"] != "" {
			r.apply(fields["data"])
			r.lastID = fields["id"]
			clear(fields)
		}
	}
}

func (r *reader) apply(data string) {
	var u update[json.RawMessage]
	check(json.Unmarshal([]byte(data), &u))
	r.mu.Lock()
	defer r.mu.Unlock()
	if u.Machine == nil {
		delete(r.machines, u.ID)
		return
	}
	var m struct{ Version uint64 }
	check(json.Unmarshal(u.Machine, &m))
	if last, seen := r.versions[u.ID]; seen && m.Version != last+1 || !seen && m.Version != 0 {
		r.t.Errorf("%s: version %d of %s follows %d", r.path, m.Version, u.ID, last)
	}
	r.machines[u.ID], r.versions[u.ID] = string(u.Machine), m.Version
}

// differsFrom says how what has been rebuilt differs from what is stored, if it does.
func (r *reader) differsFrom(stored map[string]string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if maps.Equal(r.machines, stored) {
		return ""
	}
	return fmt.Sprintf("%s has rebuilt %v, and the store has %v", r.path, r.machines, stored)
}
