package console

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/console/internal/pages"
)

// Options configure a console. The zero value is valid.
type Options struct {
	// Authorize says who sent a request and what they may do. It is called for every page and
	// form, also concurrently. If it is nil, nobody may change anything, and only a request
	// that comes straight from this computer, to localhost or a loopback address, may read.
	Authorize func(*http.Request) Access

	// Hide names the fields, event arguments and struct members whose values no page shows.
	// A name holds for every machine, at any depth.
	Hide []string

	// Secret encrypts what a page hands to the browser only to get it back, such as a hidden argument.
	// The default is random, so give replicas that share an address the same long one.
	Secret string
}

// New returns the pages for machines. It panics if there are none, or if none has one of
// the names in [Options.Hide], since a misspelt one would hide nothing.
func New(options Options, machines ...Machine) http.Handler {
	if len(machines) == 0 {
		panic("console: New needs at least one machine")
	}
	c := &console{authorize: options.Authorize, sections: map[string]*section{}, sealer: newSealer(options.Secret)}
	hide, unknown := slices.Clone(options.Hide), slices.Clone(options.Hide)
	for _, machine := range machines {
		name := machine.def.Name
		for n := 2; c.sections[name] != nil; n++ {
			name = fmt.Sprintf("%s %d", machine.def.Name, n)
		}
		c.names, c.sections[name] = append(c.names, name), newSection(machine, hide)
		unknown = slices.DeleteFunc(unknown, c.sections[name].inspector.Has)
	}
	if len(unknown) > 0 {
		panic(fmt.Sprintf("console: Hide has %q, which is not a field, an argument or a struct member of any machine", unknown[0]))
	}
	return pages.Handler(c)
}

type console struct {
	authorize func(*http.Request) Access
	// names has the keys of sections, in the order that they were given.
	names    []string
	sections map[string]*section
	sealer   sealer
}

type route struct {
	name string
	post bool
}

var routes = map[route]func(*section, *visit) error{
	{"", false}:         (*section).machinePage,
	{"list", false}:     (*section).listPage,
	{"bulk", false}:     (*section).bulkPage,
	{"bulk", true}:      (*section).bulkPage,
	{"entry", false}:    (*section).entryPage,
	{"entry", true}:     (*section).fire,
	{"retry", true}:     (*section).retry,
	{"value", false}:    (*section).valueFile,
	{"override", false}: (*section).overridePage,
	{"override", true}:  (*section).overridePage,
	{"purge", false}:    (*section).purgePage,
	{"purge", true}:     (*section).purgePage,
}

func (c *console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v := &visit{w: w, r: r, query: r.URL.Query(), access: Access{Everywhere: Read}, sealer: c.sealer, sections: c.sections, frame: pages.Frame{Now: time.Now()}}
	if c.authorize != nil {
		v.access = c.authorize(r)
	} else if !isLocal(r) {
		v.fail(errNotLocal)
		return
	}
	if err := c.serve(v); err != nil {
		v.fail(err)
	}
}

func (c *console) serve(v *visit) error {
	if !v.access.readsAll() && len(v.access.readable()) == 0 {
		return errNoAccess
	}
	v.machine = cmp.Or(v.query.Get("m"), c.names[0])
	v.startFrame(c.names)
	handle, section := routes[route{pages.Name(v.r), v.posted()}], c.sections[v.machine]
	if handle == nil || section == nil {
		return errNoPage
	}
	return handle(section, v)
}
