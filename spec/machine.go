package spec

import (
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

// machine reads a whole spec, each part after those that it refers to.
func (r *reader) machine(root *node) {
	rec := r.record(root, machineShape)
	if root.Kind != yamltree.Map {
		r.Errorf(root.Pos, source.BadValue, "a spec is a map with the keys %s", strings.Join(machineShape.keys, ", "))
		return
	}
	r.m.Name = model.Name{Text: "machine", Go: "Machine", Pos: root.Pos}
	if n := r.require(rec, "machine"); r.isName(n, "machine") {
		r.m.Name = r.name(n, rec, "machine", standalone)
	}
	r.m.Views = r.flag(rec, "views")
	r.imports(rec.get("imports"))
	r.types(rec.get("types"))

	r.m.Root = &model.State{Name: model.Name{Pos: root.Pos}}
	r.require(rec, "states")
	r.stateBody(r.m.Root, rec, 0)
	r.eventList(rec.get("events"))
	r.invariants(rec.get("invariants"))
	r.rows(rec.get("transitions"))
	if !r.resolve() {
		// Too large to check any further.
		r.m = &model.Machine{}
		return
	}
	r.timeoutList()
	r.claims(rec.get("claims"))
	r.warn()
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
		Name:  name,
		Index: len(r.m.Events),
		Args:  r.fieldList(rec.get("args"), "argument"),
		Allow: r.allow(rec, source.EventWarnings),
	}
	r.events.add(name.Text, event)
	r.m.Events = append(r.m.Events, event)
	return event, true
}

func (r *reader) invariants(n *node) {
	for _, entry := range r.entries(n, "invariants is a map from names to Go expressions") {
		if !r.isName(entry.Key, "invariant") {
			continue
		}
		expr := r.expr(entry.Value)
		r.checkData(expr, r.m.Root, "an invariant reads only the machine's own fields")
		r.forbidEvent(expr, "an invariant")
		if !expr.Bad && len(expr.Reads(goexpr.Data)) == 0 {
			r.Errorf(expr.Pos, source.BadValue, "invariant %q reads no field; write data.NAME", entry.Key.Text)
			expr.Bad = true
		}
		invariant := &model.Invariant{Name: entry.Key.Text, Expr: expr, Pos: entry.Key.Pos}
		for _, sel := range expr.Reads(goexpr.Data) {
			field := model.FindField(r.m.Fields, sel.Name)
			if field == nil {
				continue
			}
			invariant.Fields = append(invariant.Fields, field)
			if field.Transient {
				r.Warnf(expr.Pos, source.UnsavableField, "field %q is transient, so a saved machine will load only if invariant %q holds with it zero; consider a guard instead", field.Text, invariant.Name)
			}
		}
		r.m.Invariants = append(r.m.Invariants, invariant)
	}
}
