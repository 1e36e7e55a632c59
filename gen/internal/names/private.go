package names

import (
	"go/token"
	"go/types"
	"path"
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
	Driver = "database/sql/driver"
	Slices = "slices"
	Time   = "time"
)

// Support lists those packages.
var Support = []string{FSM, Impl, Driver, Slices, Time}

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
	for i := 0; ; i++ {
		name := choices[min(i, len(choices)-1)]
		if i >= len(choices) {
			name += strconv.Itoa(i - len(choices) + 2)
		}
		if token.IsIdentifier(name) && !token.IsExported(name) && types.Universe.Lookup(name) == nil && !l.has(name) && !elsewhere(name) {
			l.taken[name] = true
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
	private := func(goName, suffix string) string {
		name := n.locals.take(s.has, goname.Unexported(goName)+suffix, "fsm"+goName+suffix)
		s.owners[name] = owner{"machine", m.Name, true}
		return name
	}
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
