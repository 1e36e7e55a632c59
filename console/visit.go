package console

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/fsm/store"
)

// A visit is one request, and who made it.
type visit struct {
	w        http.ResponseWriter
	r        *http.Request
	query    url.Values
	access   Access
	sealer   sealer
	sections map[string]*section
	// machine names the section.
	machine string
	frame   pages.Frame
}

func (v *visit) posted() bool { return v.r.Method == http.MethodPost }

// finish sends the browser to a page that says what has been done. The link has that sealed,
// for one user and for a minute, so that no other link can say it.
func (v *visit) finish(link, toast string) {
	done := fmt.Sprint(time.Now().Add(time.Minute).Unix(), " ", toast)
	pages.Redirect(v.w, link+"&done="+v.sealer.seal("toast for "+v.access.Actor, done))
}

func (v *visit) toast() string {
	done, _ := v.sealer.open("toast for "+v.access.Actor, v.query.Get("done"))
	until, toast, _ := strings.Cut(done, " ")
	if seconds, _ := strconv.ParseInt(until, 10, 64); seconds < v.frame.Now.Unix() {
		return ""
	}
	return toast
}

func (v *visit) startFrame(machines []string) {
	v.frame.Actor, v.frame.Toast = v.access.Actor, v.toast()
	if v.access.readOnly() {
		v.frame.Mode = "read-only"
	}
	for _, name := range machines {
		link := link("./", "m", name)
		if v.query.Has("ns") && !v.access.readsAll() && v.access.allows(Read, unquote(v.query.Get("ns"))) {
			link += "&ns=" + url.QueryEscape(v.query.Get("ns"))
		}
		v.frame.Machines = append(v.frame.Machines, pages.Link{Text: name, URL: link, Current: name == v.machine})
	}
}

// A scope is one namespace, or all of them.
type scope struct {
	namespace string
	all       bool
}

// scope returns the one that the link asks for, if the user may read it. The default is the
// widest, or else the first.
func (v *visit) scope() (scope, error) {
	text := strings.TrimSpace(v.query.Get("ns"))
	switch {
	case text == "" && v.access.readsAll():
		return scope{all: true}, nil
	case text == "":
		return scope{namespace: v.access.readable()[0]}, nil
	case v.access.allows(Read, unquote(text)):
		return scope{namespace: unquote(text)}, nil
	}
	return scope{}, errForbidden
}

// String returns the scope as a link has it.
func (s scope) String() string {
	if s.all {
		return ""
	}
	return quote(s.namespace)
}

func (v *visit) scopeForm(at scope) pages.Scope {
	form := pages.Scope{Machine: v.machine, Namespace: at.String(), Free: v.access.readsAll()}
	for _, namespace := range v.access.readable() {
		form.Choices = append(form.Choices, quote(namespace))
	}
	return form
}

// key returns the entry that the link names, if the user may take the action on it.
func (v *visit) key(action Action) (store.Key, error) {
	key := store.Key{Namespace: unquote(v.query.Get("ns")), ID: unquote(v.query.Get("id"))}
	if !v.access.allows(action, key.Namespace) {
		return key, errForbidden
	}
	return key, nil
}

// link returns that to a page with the given pairs of keys and values, less the empty values.
func link(page string, pairs ...string) string {
	var query []string
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query = append(query, url.QueryEscape(pairs[i])+"="+url.QueryEscape(pairs[i+1]))
		}
	}
	return page + "?" + strings.Join(query, "&")
}

func (v *visit) linkIn(page string, at scope, more ...string) string {
	return link(page, append([]string{"m", v.machine, "ns", at.String()}, more...)...)
}

func (v *visit) linkTo(page string, key store.Key, more ...string) string {
	return v.linkIn(page, scope{namespace: key.Namespace}, append([]string{"id", quote(key.ID)}, more...)...)
}

// around returns the scope to go back to from an entry.
func (v *visit) around(key store.Key) scope {
	if key.Namespace == "" && v.access.readsAll() {
		return scope{all: true}
	}
	return scope{namespace: key.Namespace}
}

// crumbs returns the way back from an entry.
func (v *visit) crumbs(key store.Key) []pages.Link {
	return []pages.Link{{Text: v.machine, URL: v.linkIn("./", v.around(key))}, {Text: "entries", URL: v.linkIn("list", v.around(key))}}
}

// unquote reads a box or a part of a link. Spaces around the text do not count, as they come
// with pasting, so text that is empty or has such spaces is written as a Go string.
func unquote(text string) string {
	text = strings.TrimSpace(text)
	if plain, err := strconv.Unquote(text); err == nil && text[0] == '"' {
		return plain
	}
	return text
}

// quote is the reverse of unquote.
func quote(text string) string {
	if text == "" || unquote(text) != text || strings.ContainsAny(text, "\r\n") {
		return strconv.Quote(text)
	}
	return text
}
