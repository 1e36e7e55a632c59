package names

import (
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/goname"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// The packages that generated code may import for its own needs.
const (
	FSM    = "github.com/fsmkit/fsmkit/fsm"
	Impl   = FSM + "/fsmimpl"
	Cmp    = "cmp"
	Driver = "database/sql/driver"
	Slices = "slices"
	Time   = "time"
)

// Support lists those packages.
var Support = []string{FSM, Impl, Cmp, Driver, Slices, Time}

// An Import is how a file refers to a package.
type Import struct {
	Name string
	// Aliased reports that Name is not the package's own.
	Aliased bool
}

// Locals hands out names that hide nothing which an expression could need.
type Locals struct {
	outer *Locals
	taken map[string]bool
	// numbered has, for a name that was taken, the last number given to it.
	numbered map[string]int
}

// Inner returns an empty scope inside l.
func (l *Locals) Inner() *Locals { return &Locals{outer: l, taken: map[string]bool{}} }

func (l *Locals) has(name string) bool { return l != nil && (l.taken[name] || l.outer.has(name)) }

// Take returns the first of the choices that is free, or else the last one with
// a number.
func (l *Locals) Take(choices ...string) string {
	return l.take(func(string) bool { return false }, choices...)
}

func (l *Locals) take(elsewhere func(string) bool, choices ...string) string {
	takes := func(name string) bool {
		free := token.IsIdentifier(name) && !token.IsExported(name) && types.Universe.Lookup(name) == nil && !l.has(name) && !elsewhere(name)
		if free {
			l.taken[name] = true
		}
		return free
	}
	if i := slices.IndexFunc(choices, takes); i >= 0 {
		return choices[i]
	}
	if l.numbered == nil {
		l.numbered = map[string]int{}
	}
	for last := choices[len(choices)-1]; ; {
		l.numbered[last] = max(l.numbered[last], 1) + 1
		if name := last + strconv.Itoa(l.numbered[last]); takes(name) {
			return name
		}
	}
}

// Parameter takes the name of the parameter for an event's argument.
func (l *Locals) Parameter(arg *model.Field) string {
	name := goname.Unexported(arg.Go)
	return l.Take(name, name+"Arg", "arg"+arg.Go)
}

// Complete chooses the names that are the generator's own business. packageName
// returns the name of an imported package, or why it cannot be imported.
func (s *Scope) Complete(m *model.Machine, n *Machine, packageName func(path string) (string, error)) {
	n.locals = &Locals{taken: identifiers(m)}
	n.Imports, n.Qualifiers = map[string]Import{}, map[string]string{}
	for _, imported := range m.Imports {
		s.addImport(n, imported, packageName)
	}
	for _, importPath := range Support {
		if _, ok := n.Imports[importPath]; !ok {
			name := n.locals.take(s.has, path.Base(importPath))
			n.Imports[importPath] = Import{name, name != path.Base(importPath)}
		}
	}
	private := func(goName, suffix string) string { return s.private(m, n, goName, suffix) }
	n.Table, n.Refusals = private(m.Go, "Table"), private(m.Go, "Refusals")
	n.Code, n.View = private(m.Go, "Code"), private(m.Go, "View")
	n.Seal = "is" + n.Event
	n.Codecs = map[*model.Type]string{}
	for _, t := range m.Types {
		n.Codecs[t] = private(t.Go, "Codec")
	}
	initial, _ := utf8.DecodeRuneInString(m.Go)
	n.Receiver = n.locals.Take(strings.ToLower(string(initial)), "m", "machine")
	n.ViewReceiver = n.locals.Take("v", "view")
}

// private takes an unexported package-level name that starts with goName.
func (s *Scope) private(m *model.Machine, n *Machine, goName, suffix string) string {
	start := goname.Unexported(goName)
	if !token.IsIdentifier(start+suffix) || token.IsExported(start) {
		start = "fsm" + goName
	}
	name := n.locals.take(s.has, start+suffix)
	s.owners[name] = owner{"machine", m.Name, true}
	return name
}

func (s *Scope) addImport(n *Machine, imported model.Import, packageName func(string) (string, error)) {
	own, err := packageName(imported.Path)
	if err != nil {
		s.report.Errorf(imported.Pos, source.BadImport, "cannot import %q: %v", imported.Path, err)
		own = goname.Unexported(goname.Exported(path.Base(imported.Path)))
	}
	name := imported.Alias
	if name == "" {
		name = own
	}
	_, repeated := n.Qualifiers[name]
	switch {
	case !token.IsIdentifier(name):
		return
	case repeated || s.has(name) || name == goexpr.Data || name == goexpr.Event || name == "init" || types.Universe.Lookup(name) != nil:
		s.report.Errorf(imported.Pos, source.NameClash, "the name %s of this import is taken; give it an alias, as in {my%s: %s}", name, name, imported.Path)
		return
	}
	n.Imports[imported.Path], n.Qualifiers[name] = Import{name, name != own}, imported.Path
	n.locals.taken[name] = true
}

// identifiers returns those that the spec's Go source mentions, whether it uses
// or declares them.
func identifiers(m *model.Machine) map[string]bool {
	found := map[string]bool{}
	add := func(e *model.Expr) {
		for _, id := range e.Identifiers() {
			if !e.IsFree(id) || id.Name != goexpr.Data && id.Name != goexpr.Event {
				found[id.Name] = true
			}
		}
	}
	for e := range m.Exprs() {
		add(e)
	}
	for field := range m.Declarations() {
		add(field.Type)
	}
	return found
}
