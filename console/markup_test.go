package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/console"
	"github.com/fsmkit/fsmkit/console/internal/markup"
	"github.com/fsmkit/fsmkit/fsm/store"
)

// Every text of the spec's and of the user's has a tag that starts with x-, which no page has of its own.
func TestMarkupStaysText(t *testing.T) {
	const state, data, reason = `</text><x-state>&lt;`, `</textarea></code><x-data>`, `"><x-why>`
	key := store.Key{Namespace: `"><x-namespace>`, ID: `</title><x-id>&id=#?`}
	machines := store.NewMemory(markup.MarkupMachine, store.MemoryOptions{History: true})
	defer machines.Close()
	m, err := markup.NewMarkup(markup.MarkupData{Text: data})
	ok(t, err)
	_, err = machines.Create(t.Context(), key, m)
	ok(t, err)
	options := as(console.Access{Actor: "<x-actor>", Namespaces: map[string]console.Action{key.Namespace: everything}})
	s := site{t: t, handler: console.New(options, console.Store(markup.MarkupMachine, machines))}

	check := func(p page, status int, texts ...string) {
		t.Helper()
		if i := strings.Index(p.want(status, texts...).body, "<x-"); i >= 0 {
			t.Errorf("a page has markup at %.80s", p.body[i:])
		}
		if policy := p.header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "unsafe") {
			t.Errorf("the policy is %q", policy)
		}
	}
	entry := s.get("list").find(`<th scope="row"><a href="(.*?)"`)
	check(s.get(""), http.StatusOK, "<x-machine>", key.Namespace, state+"</text>", `"><x-parent></text>`, "<x-guard>")
	check(s.get("list"), http.StatusOK, key.ID, state, data, `<x-field a="&amp;">`)
	check(s.get("list?id="+url.QueryEscape(data)+"&stuck="+url.QueryEscape(data)), http.StatusOK, data)
	check(s.get("list?state="+url.QueryEscape(data)), http.StatusUnprocessableEntity, data)
	check(s.get(entry), http.StatusOK, key.ID, state+"</text>", data, "<x-reason>", `"><x-arg>`, `"><x-value>`, `"><x-event>`)
	s.get(entry).reads("Not for a person to fire: <x-internal> (<x-reason>)")
	check(s.get(s.get(entry).link("override")), http.StatusOK, data)
	purge := s.get(entry).link("purge")
	check(s.post(purge, s.fill(purge, "text", data, "reason", reason)), http.StatusUnprocessableEntity, key.ID, data, reason)

	check(s.post(entry, s.fill(entry, "event", "<x-other>", `."><x-arg>`, data, "reason", reason)), http.StatusUnprocessableEntity, reason)
	typed := []string{"event", "<x-other>", `."><x-arg>`, `"><x-value>`, "reason", reason}
	check(s.post(entry, s.fill(entry, typed...)), http.StatusOK, "Preview", reason)
	bulk := "bulk?all=1&event=" + url.QueryEscape("<x-other>")
	preview := s.post(bulk, page{}.form(typed...))
	check(preview, http.StatusOK, "1 would move", key.ID, key.Namespace, state, reason)
	fired := s.post(entry, s.previewed(entry, typed...)).want(http.StatusSeeOther)
	check(s.get(fired.header.Get("Location")), http.StatusOK, "<blockquote>"+reason, "by</span> <x-actor>")
	check(s.post(bulk, preview.form(typed...)), http.StatusOK, "Changed since the preview", key.ID, reason)
}
