package condition

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// Renames say what the names of an old spec have become in a new one. The zero
// value compares a spec with itself.
type Renames struct {
	// Fields leads from an old data field, argument or member to the new one.
	Fields map[*model.Field]*model.Field
	// GoNames has the old and new Go names of types, members and enum values.
	GoNames map[[2]string]bool
	// Merged has the Go names of enum values that stand for several old ones.
	Merged map[string]bool
	// SameState reports whether an old token with a State holds exactly when a new one does.
	SameState func(older, newer Token) bool
}

// Same reports whether old code and new mean the same.
func (r *Renames) Same(older, newer Code) bool {
	return slices.EqualFunc(older, newer, func(a, b Token) bool {
		if a.Field != nil || b.Field != nil {
			return b.Field != nil && (a.Field == b.Field || r.Fields[a.Field] == b.Field)
		}
		if a.State != nil || b.State != nil {
			return a == b || a.Text == b.Text && a.State != nil && b.State != nil && r.SameState != nil && r.SameState(a, b)
		}
		return (a.Text == b.Text || r.GoNames[[2]string{a.Text, b.Text}]) && !r.Merged[b.Text]
	})
}
