package diff

import (
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// retires reports whether s declares a retired field that takes what was stored for a
// region, a history state or the held events.
func retires(s *model.State, maintained *model.Field) bool {
	field := model.FieldNamed(s.Retired, maintained.Text)
	return field != nil && slices.Contains([]string{"any", retiredType(maintained)}, field.Type.Text)
}

func retiredType(maintained *model.Field) string {
	if maintained.Of != nil && maintained.Of.IsRegion() {
		return "string"
	}
	return "any"
}

// retiredForm returns the declaration that retires a field which moves maintained.
func retiredForm(maintained *model.Field) string {
	return fmt.Sprintf("%s: {type: %s, retired: true}", maintained.Text, retiredType(maintained))
}

// dataFields returns one declaration of each data field of m, the retired ones last.
func dataFields(m *model.Machine) []*model.Field {
	fields, seen := slices.Clone(m.Fields), map[string]bool{}
	for _, s := range m.RootAndStates() {
		for _, field := range s.Retired {
			if live := m.Field(field.Text); !seen[field.Text] && (live == nil || live.IsMaintained() || live.Text != field.Text) {
				fields, seen[field.Text] = append(fields, field), true
			}
		}
	}
	return fields
}

// declared returns the field of that name that one of the states declares, retired or not, or nil.
func declared(states []*model.State, name string) *model.Field {
	var retired *model.Field
	for _, s := range states {
		if field := model.FieldNamed(s.Fields, name); field != nil {
			return field
		} else if retired == nil {
			retired = model.FieldNamed(s.Retired, name)
		}
	}
	return retired
}
