package play

import (
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A specModel tells what generated code does not have: texts, places and former names.
type specModel struct{ *model.Machine }

// event returns the one with that name or former name, or else one without arguments.
func (m specModel) event(name string) *model.Event {
	for _, event := range m.Events {
		if event.Text == name || slices.Contains(event.Was, name) {
			return event
		}
	}
	return &model.Event{}
}

// typeOf returns the spec's own type of a field, or else one without members or values.
func (m specModel) typeOf(f *model.Field) *model.Type {
	for _, t := range m.Types {
		if f.Type.Text == t.Text || f.Type.Text == t.Go {
			return t
		}
	}
	return &model.Type{}
}

// inputsOf yields each field and each member inside one, with what comes before it in an input's name.
func (m specModel) inputsOf(fields []*model.Field) iter.Seq2[string, *model.Field] {
	return func(yield func(string, *model.Field) bool) {
		for _, f := range fields {
			if !yield("", f) {
				return
			}
			for prefix, member := range m.inputsOf(m.typeOf(f).Fields) {
				if !yield(f.Text+"."+prefix, member) {
					return
				}
			}
		}
	}
}

// withDocs returns the inputs for some fields, each with the text of the innermost field that has one.
func (m specModel) withDocs(inputs []inspect.Input, fields []*model.Field) []inspect.Input {
	inputs = slices.Clone(inputs)
	for prefix, f := range m.inputsOf(fields) {
		for i, input := range inputs {
			if f.Doc != "" && strings.HasPrefix(input.Name+".", prefix+f.Text+".") {
				inputs[i].Doc = f.Doc
			}
		}
	}
	return inputs
}

// renamed returns a script with today's names. The simulator keeps the names that were typed,
// so a rename can be undone too.
func (m specModel) renamed(script inspect.Script) inspect.Script {
	script.Data, script.Steps = m.renamedInputs(script.Data, m.Fields), slices.Clone(script.Steps)
	for i, step := range script.Steps {
		script.Steps[i].Args = m.renamedInputs(step.Args, m.event(step.Event).Args)
	}
	return script
}

func (m specModel) renamedInputs(typed inspect.Typed, fields []*model.Field) inspect.Typed {
	typed = maps.Clone(typed)
	for prefix, f := range m.inputsOf(fields) {
		for _, former := range f.Was {
			for name, text := range maps.Clone(typed) {
				if strings.HasPrefix(name+".", prefix+former+".") {
					typed[prefix+f.Text+strings.TrimPrefix(name, prefix+former)] = text
				}
			}
		}
		for _, value := range m.typeOf(f).Values {
			if slices.Contains(value.Was, typed[prefix+f.Text]) {
				typed[prefix+f.Text] = value.Text
			}
		}
	}
	return typed
}

// refusal says why a script stopped, and for a panic which rows to look at.
func (m specModel) refusal(outcome inspect.Outcome) string {
	text := strings.TrimPrefix(outcome.Refusal, m.Text+": ")
	var places []string
	for _, row := range outcome.Rows {
		places = append(places, place(m.Rows[row].Pos))
	}
	if places == nil {
		return text
	}
	return strings.Join(places, " or ") + ": " + text
}

func place(pos source.Pos) string {
	return fmt.Sprintf("%s:%d", filepath.Base(pos.File.Name), pos.Line)
}
