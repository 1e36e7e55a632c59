package console

import (
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// An Action is something that a user may be allowed to do. Combine several with |.
type Action uint

// The actions. None of the others counts without Read.
const (
	// Read shows entries, their histories and their counts.
	Read Action = 1 << iota
	// Fire fires the events that are not internal, and retries jobs.
	Fire
	// Override replaces an entry's machine.
	Override
	// Purge removes an entry and its history.
	Purge
	// ReadErrors shows the text of errors, such as a job's, although it may quote what [Options.Hide] names.
	// With nothing hidden, Read is enough for that.
	ReadErrors
)

// Access is what the sender of a request may do. The zero value allows nothing.
type Access struct {
	// Actor names them in the history of each entry that they change. Without a name, they can only read.
	Actor string
	// Everywhere is what they may do in every namespace.
	Everywhere Action
	// Namespaces has what else they may do in each of some. They learn nothing of those that they may not read.
	Namespaces map[string]Action
}

func (a Access) allows(action Action, namespace string) bool {
	needed := action | Read
	return (a.Everywhere|a.Namespaces[namespace])&needed == needed && (action == Read || action == ReadErrors || a.Actor != "")
}

func (a Access) readsAll() bool { return a.Everywhere&Read != 0 }

// readable returns, in order, those of Namespaces that they may read.
func (a Access) readable() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a.Namespaces)), func(namespace string) bool { return !a.allows(Read, namespace) })
}

// firesIn reports whether they may fire events anywhere in a scope.
func (a Access) firesIn(at scope) bool {
	mayFire := func(namespace string) bool { return a.allows(Fire, namespace) }
	return mayFire(at.namespace) || at.all && slices.ContainsFunc(a.readable(), mayFire)
}

func (a Access) readOnly() bool {
	// Any namespace that is not listed allows at most what the empty one does.
	return !slices.ContainsFunc(append(a.readable(), ""), func(namespace string) bool {
		return a.allows(Fire, namespace) || a.allows(Override, namespace) || a.allows(Purge, namespace)
	})
}

// isLocal reports whether a request comes straight from this computer, and is addressed to it. A proxy
// on this computer sends other people's requests, and a site can point a name of its own here.
func isLocal(r *http.Request) bool {
	for name := range r.Header {
		if strings.HasPrefix(name, "X-Forwarded-") || slices.Contains([]string{"Forwarded", "Via", "X-Real-Ip"}, name) {
			return false
		}
	}
	host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	from, _ := netip.ParseAddrPort(r.RemoteAddr) // a zero address is not a loopback one
	to, _ := netip.ParseAddr(host)
	return from.Addr().IsLoopback() && (to.IsLoopback() || host == "localhost")
}
