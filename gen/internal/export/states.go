package export

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// maxHeld is fsmimpl.MaxDeferred. A test keeps the two equal.
const maxHeld = 64

// machine has a variant for each value of "state".
func (x *exporter) machine() *schema {
	envelope := func(state, data *schema) *schema {
		version := &schema{Description: "The number of moves so far.", Type: kinds{"integer"}, Minimum: new(int64)}
		return object().add("state", state, true).add("version", version, true).add("data", data, true)
	}
	states := valuesOf(x.m.Root)
	// The variants say this too, but json-schema-to-typescript looks for "$defs" only beside "properties".
	root := envelope(enum(stateNames(states)), &schema{}).describe(x.m.Doc)
	for _, s := range states {
		root.OneOf = append(root.OneOf, x.define(x.n.StateValue(s), func() *schema {
			return envelope(exactly(s.Text), x.machineData(s)).describe(s.Doc)
		}))
	}
	return root
}

func (x *exporter) machineData(s *model.State) *schema {
	data := x.data(s.Implied(), s)
	if !s.Finishes() {
		for _, history := range x.m.Histories {
			data.add(history.Text, x.record(history), false)
		}
	}
	if x.m.Deferred != nil {
		data.add(x.m.Deferred.Text, x.heldEvents(), false)
	}
	return data
}

func (x *exporter) heldEvents() *schema {
	return x.define(x.n.FieldType(x.m.Deferred), func() *schema {
		return &schema{Description: "The events that are held, oldest first.", Type: kinds{"array"}, Items: x.events(), MaxItems: new(int64(maxHeld))}
	})
}

// record has a variant for each state that a history can record.
func (x *exporter) record(history *model.State) *schema {
	return x.define(x.n.FieldType(history.Field), func() *schema {
		parent := history.Parent
		union := (&schema{}).describe(history.Doc, "What was active in "+parent.Text+" when that was last left.")
		variant := func(s *model.State, data *schema) {
			union.OneOf = append(union.OneOf, object().add("state", exactly(s.Text), true).add("data", data, true))
		}
		switch {
		case history.History == model.Deep:
			for _, s := range valuesOf(parent) {
				variant(s, x.data(slices.DeleteFunc(s.Implied(), func(active *model.State) bool { return !active.Inside(parent) }), s))
			}
		case parent.Parallel:
			variant(parent, x.data(parent.Children, nil))
		default:
			for _, child := range parent.Children {
				variant(child, x.data([]*model.State{child}, nil))
			}
		}
		return union
	})
}

// data has the fields of the active states. If innermost is not nil, it also has the
// states of the regions in that, and the fields that come and go with those. Each such
// field has a condition of its own, so the schema grows with the sum of the regions and
// not with their product, and so do the types that tools make of it.
func (x *exporter) data(active []*model.State, innermost *model.State) *schema {
	data := object()
	for _, s := range active {
		for _, field := range x.savedFields(s, innermost != nil) {
			data.add(field.Text, x.dataField(field), !x.m.Field(field.Text).OmitZero)
		}
	}
	if innermost == nil {
		return data
	}
	var fields []*model.Field
	owners := map[string][]*model.State{}
	for s := range innermost.Subtree() {
		if innermost.Implies(s) {
			continue
		}
		for _, field := range x.savedFields(s, true) {
			if owners[field.Text] == nil {
				fields = append(fields, field)
			}
			owners[field.Text] = append(owners[field.Text], s)
		}
	}
	for _, field := range fields {
		states := owners[field.Text]
		data.add(field.Text, x.dataField(field).describe("Only in "+strings.Join(stateNames(states), ", ")+"."), false)
		rule := &schema{If: anyActive(states), Else: (&schema{}).add(field.Text, nothing(), false)}
		if !x.m.Field(field.Text).OmitZero {
			rule.Then = &schema{Required: []string{field.Text}}
		}
		data.AllOf = append(data.AllOf, rule)
	}
	return data
}

// savedFields returns those that s declares and, if asked, the one that holds its state as a region.
func (x *exporter) savedFields(s *model.State, withRegion bool) []*model.Field {
	// Of the states that share a field, the first decides how it is saved.
	fields := slices.DeleteFunc(slices.Clone(s.Fields), func(field *model.Field) bool { return x.m.Field(field.Text).Transient })
	if withRegion && s.Field != nil {
		return slices.Insert(fields, 0, s.Field)
	}
	return fields
}

func (x *exporter) dataField(field *model.Field) *schema {
	region := field.Of
	if region == nil {
		first := x.m.Field(field.Text)
		return x.fieldValue(x.spec.Types[first]).describe(cmp.Or(field.Doc, first.Doc))
	}
	states := valuesOf(region)
	docs := []string{cmp.Or(region.Doc, "The state of the region "+region.Text+".")}
	for _, s := range states {
		if s.Doc != "" {
			docs = append(docs, s.Text+": "+s.Doc)
		}
	}
	return enum(stateNames(states)).describe(docs...)
}

// anyActive allows data in which one of the states, which are inside regions, is active.
func anyActive(states []*model.State) *schema {
	var tests []*schema
	for _, s := range states {
		anchor := s.Anchor()
		tests = append(tests, (&schema{}).add(anchor.Region().Field.Text, &schema{Enum: stateNames(valuesOf(anchor))}, true))
	}
	if len(tests) == 1 {
		return tests[0]
	}
	return &schema{AnyOf: tests}
}

// valuesOf returns the states that can be the innermost one with all the active
// leaves of s: the leaves and parallel states in it that are in no region of it.
func valuesOf(s *model.State) []*model.State {
	if s.IsLeaf() || s.Parallel {
		return []*model.State{s}
	}
	var values []*model.State
	for _, child := range s.Children {
		values = append(values, valuesOf(child)...)
	}
	return values
}

func stateNames(states []*model.State) []string {
	texts := make([]string, len(states))
	for i, s := range states {
		texts[i] = s.Text
	}
	return texts
}
