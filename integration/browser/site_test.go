package browser

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/fsmkit/fsmkit/console"
)

// users has what each of those who can sign in may do.
var users = map[string]console.Access{
	"support": {Actor: "support", Everywhere: console.Read | console.Fire | console.Override | console.Purge | console.ReadErrors},
	"intern":  {Actor: "intern", Everywhere: console.Read},
	"eu":      {Actor: "eu", Namespaces: map[string]console.Action{"eu": console.Read | console.Fire}},
}

// serveSite returns the address of a console under /ops/ on two replicas, which take the
// requests in turn. A proxy in front of them signs people in at /login.
func serveSite(t *testing.T, openReplica func() []console.Machine) string {
	options := console.Options{
		Hide: []string{"door_code"}, Secret: "the same on both replicas",
		Authorize: func(r *http.Request) console.Access { return users[r.Header.Get("X-User")] },
	}
	var replicas []*url.URL
	for range 2 {
		replica := httptest.NewServer(http.StripPrefix("/ops", console.New(options, openReplica()...)))
		t.Cleanup(replica.Close)
		address, err := url.Parse(replica.URL)
		ok(t, err)
		replicas = append(replicas, address)
	}
	var turn atomic.Int64
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(replicas[turn.Add(1)%2])
		r.SetXForwarded()
		session, _ := r.In.Cookie("user")
		r.Out.Host = r.In.Host
		r.Out.Header.Set("X-User", session.Value)
	}}

	mux := http.NewServeMux()
	mux.HandleFunc("/ops/", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("user"); err != nil {
			http.Redirect(w, r, "/login", http.StatusSeeOther)
			return
		}
		proxy.ServeHTTP(w, r)
	})
	mux.HandleFunc("GET /login", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><main id="main"><form method="post"><input name="user" aria-label="User"></form></main>`)
	})
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "user", Value: r.FormValue("user"), HttpOnly: true})
		http.Redirect(w, r, "/ops/", http.StatusSeeOther)
	})
	front := httptest.NewServer(mux)
	t.Cleanup(front.Close)
	return front.URL + "/ops/"
}
