// Package export writes the JSON Schema of a machine and its events. It imports
// the model, and what gopkg, names, typecheck and jsonform make of it.
//
// The schema allows all that the generated code writes, and that code reads what
// the schema allows, but for the spelling and size of numbers.
// It leaves out what only earlier specs wrote: former names, retired fields, and
// the gaps that a backfill fills.
package export

import (
	"cmp"
	"go/token"
	"go/types"
	"net/url"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/fsmkit/fsmkit/gen/internal/gopkg"
	"github.com/fsmkit/fsmkit/gen/internal/jsonform"
	"github.com/fsmkit/fsmkit/gen/internal/names"
	"github.com/fsmkit/fsmkit/gen/internal/typecheck"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// JSONSchema returns the schema of a spec that has no errors.
func JSONSchema(pkg *gopkg.Package, spec *typecheck.Spec) ([]byte, error) {
	x := &exporter{pkg: pkg, spec: spec, m: spec.Machine, n: spec.Names, docs: goDocs(pkg.Files), defined: map[string]bool{}}
	root := x.machine()
	x.events()
	root.Dialect, root.Title, root.Defs = "https://json-schema.org/draft/2020-12/schema", x.n.Type, x.defs
	return encode(root, "  ")
}

type exporter struct {
	pkg  *gopkg.Package
	spec *typecheck.Spec
	m    *model.Machine
	n    *names.Machine
	// docs has the comments of the package's types and members, by the places of their names.
	docs map[token.Pos]string

	// defs is "$defs" so far, and defined has its keys.
	defs    members
	defined map[string]bool
	// keys has the key in defs of each Go type that has been met.
	keys typeutil.Map
}

// define returns a reference to an entry of "$defs", which it builds if there is none yet.
// Keys are Go names, so that those from one package cannot clash.
func (x *exporter) define(key string, build func() *schema) *schema {
	if !x.defined[key] {
		// The entry comes first, since it may refer to itself.
		entry := &schema{}
		x.defined[key], x.defs = true, append(x.defs, member{key, entry})
		*entry = *build()
	}
	return &schema{Ref: "#/$defs/" + url.PathEscape(key)}
}

// events is any one event, in the form in which a machine holds it.
func (x *exporter) events() *schema {
	return x.define(x.n.Event, func() *schema {
		union := &schema{Description: "An event of " + x.m.Text + ", with its arguments.", never: len(x.m.Events) == 0}
		for _, event := range x.m.Events {
			union.OneOf = append(union.OneOf, object().add("event", exactly(event.Text), true).add("args", x.arguments(event), true))
		}
		return union
	})
}

func (x *exporter) arguments(event *model.Event) *schema {
	return x.define(x.n.EventType(event), func() *schema {
		args := x.fields(event.Args, func(arg *model.Field) bool { return !arg.Optional && !arg.Now })
		if event.Internal {
			args.describe("The event is internal: it is not for a person to fire.")
		}
		return args.describe(cmp.Or(event.Doc, "The arguments of "+event.Text+"."))
	})
}

// specType is an entry of the spec's types.
func (x *exporter) specType(t *model.Type) *schema {
	if t.Values == nil {
		return x.fields(t.Fields, func(field *model.Field) bool { return !field.OmitZero })
	}
	var texts []string
	for _, value := range t.Values {
		texts = append(texts, value.Text)
	}
	return generatedEnum(texts)
}

func generatedEnum(texts []string) *schema {
	return enum(append(texts, "")).describe("It is empty until it is set.")
}

// fields is an event's arguments or a struct's members. A request may bring a
// transient one, such as a password, unless JSON cannot hold its type.
func (x *exporter) fields(fields []*model.Field, required func(*model.Field) bool) *schema {
	s := object()
	for _, field := range fields {
		if !field.Transient || jsonform.Lost(x.spec.Types[field]) == "" {
			value := x.fieldValue(x.spec.Types[field])
			value.WriteOnly = field.Transient
			s.add(field.Text, value.describe(field.Doc), !field.Transient && required(field))
		}
	}
	return s
}

// fieldValue is goType for a field of a spec, which is null while a state or a machine in it is not set.
func (x *exporter) fieldValue(t types.Type) *schema {
	if x.startsUnset(t) {
		return x.goType(t).orNull()
	}
	return x.goType(t)
}

// declaredBySpec returns the schema of a type that is generated for this spec and
// has its own encoding, or else nil.
func (x *exporter) declaredBySpec(t *types.Named) *schema {
	name := t.Obj().Name()
	switch {
	case t.Obj().Pkg() != x.spec.Package:
		return nil
	case name == x.n.Type:
		return &schema{Ref: "#"}
	case name == x.n.State:
		return x.define(name, func() *schema { return enum(stateNames(x.m.States)) })
	case x.m.Deferred != nil && name == x.n.FieldType(x.m.Deferred):
		return x.heldEvents()
	}
	if i := slices.IndexFunc(x.m.Types, func(t *model.Type) bool { return t.Go == name }); i >= 0 {
		return x.define(name, func() *schema { return x.specType(x.m.Types[i]) })
	}
	if i := slices.IndexFunc(x.m.Histories, func(h *model.State) bool { return x.n.FieldType(h.Field) == name }); i >= 0 {
		return x.record(x.m.Histories[i]).orNull()
	}
	return nil
}
