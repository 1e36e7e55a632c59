package read

import (
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

// Machine reads a whole spec, each part after those that it refers to. After an
// error the model has what could be read. It is nil if there is no point in
// going on: the tree is not a map, or has too many states.
func Machine(root *yamltree.Node, report *source.Report) *model.Machine {
	r := newReader(report)
	rec := r.record(root, machineShape)
	if root.Kind != yamltree.Map {
		r.Errorf(root.Pos, source.BadValue, "a spec is a map with the keys %s", strings.Join(machineShape.keys, ", "))
		return nil
	}
	r.m.Name = model.Name{Text: "machine", Go: "Machine", Pos: root.Pos}
	if n := r.require(rec, "machine"); r.isName(n, "machine") {
		r.m.Name = r.name(n, rec, "machine", standalone)
	}
	r.m.Views = r.flag(rec, "views")
	r.imports(rec.get("imports"))
	r.types(rec.get("types"))

	if !r.stateTree(rec) {
		return nil
	}
	r.eventList(rec.get("events"))
	r.invariants()
	r.rows(rec.get("transitions"))
	r.timeoutList()
	r.claims(rec.get("claims"))
	return r.m
}

// importPath leaves out what the go command would take for a flag, a relative
// path or a pattern.
var importPath = regexp.MustCompile(`^\w[\w.~+-]*(/[\w~+][\w.~+-]*)*$`)

func (r *reader) imports(n *node) {
	const want = "imports is a list of Go import paths, or of {alias: path} items"
	for _, item := range r.items(n, want) {
		entries := item.Entries
		if item.Kind != yamltree.Map {
			entries = []yamltree.Entry{{Key: &node{}, Value: item}}
		}
		for _, entry := range entries {
			if r.is(entry.Value, yamltree.Scalar, want) {
				r.addImport(entry.Key, entry.Value)
			}
		}
	}
}

func (r *reader) addImport(alias, path *node) {
	patterns := []string{"all", "std", "cmd", "tool", "work", "C"}
	repeats := func(i model.Import) bool { return i.Path == path.Text }
	switch {
	case !importPath.MatchString(path.Text) || strings.Contains(path.Text, "...") || strings.HasSuffix(path.Text, ".go") && !strings.Contains(path.Text, "/") || slices.Contains(patterns, path.Text):
		r.Errorf(path.Pos, source.BadImport, "%q is not an import path", path.Text)
	case alias.Text != "" && (!token.IsIdentifier(alias.Text) || alias.Text == "_"):
		r.Errorf(alias.Pos, source.BadImport, "the alias %q is not a Go identifier", alias.Text)
	case slices.ContainsFunc(r.m.Imports, repeats):
		r.Errorf(path.Pos, source.BadImport, "%q is imported twice", path.Text)
	case len(r.m.Imports) == maxImports:
		r.Errorf(path.Pos, source.Limit, "a spec has at most %d imports", maxImports)
	default:
		r.m.Imports = append(r.m.Imports, model.Import{Alias: alias.Text, Path: path.Text, Pos: path.Pos})
	}
}

func (r *reader) eventList(n *node) {
	r.eventsListed = n != nil
	for _, m := range r.members(n, "events", eventShape) {
		r.event(m.name, m.rec)
	}
}

func (r *reader) event(n *node, rec record) (*model.Event, bool) {
	name, ok := declare(r, r.events, n, rec, standalone)
	if !ok {
		return nil, false
	}
	event := &model.Event{
		Name:     name,
		Index:    len(r.m.Events),
		Internal: r.flag(rec, "internal"),
		Allow:    r.allow(rec, source.EventWarnings),
	}
	event.Args, event.Retired = r.fieldList(rec.get("args"), argumentNoun)
	for _, arg := range event.Args {
		// What MarshalEvent leaves out, ParseEvent must do without.
		arg.Optional = arg.Optional || arg.OmitZero
	}
	r.events.add(name.Text, event)
	r.m.Events = append(r.m.Events, event)
	return event, true
}

// invariants reads those of the machine and of its states. A refusal gives only the name
// of one, so no two have the same.
func (r *reader) invariants() {
	named := map[string]source.Pos{}
	for _, s := range r.m.RootAndStates() {
		for _, entry := range r.entries(r.invariantLists[s], "invariants is a map from names to Go expressions") {
			name := entry.Key
			if !r.isName(name, "invariant") {
				continue
			}
			if first, taken := named[name.Text]; taken {
				r.Errorf(name.Pos, source.DuplicateName, "the invariant name %q is already used at %s; a refusal gives only the name, so rename one", name.Text, first)
				continue
			}
			named[name.Text] = name.Pos
			s.Invariants = append(s.Invariants, &model.Invariant{Name: name.Text, State: s, Expr: r.expr(entry.Value), Pos: name.Pos})
		}
		r.m.Invariants = append(r.m.Invariants, s.Invariants...)
	}
}
