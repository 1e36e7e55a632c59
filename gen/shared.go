package gen

import (
	"path/filepath"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// declareTypesOnce leaves each type of a used spec to one of the machines: to that spec
// itself if it is among them, and else to the first that uses it.
func declareTypesOnce(machines []*model.Machine) {
	type origin struct{ file, name string }
	originOf := func(t *model.Type) origin {
		file, _ := filepath.Abs(t.Pos.File.Name) // without it, only the names are compared
		return origin{file, t.Go}
	}
	isUsed := func(t *model.Type) bool { return t.Pos.File.UsedAt.IsValid() }
	owners := map[origin]*model.Type{}
	for _, m := range machines {
		for _, t := range m.Types {
			if owners[originOf(t)] == nil || !isUsed(t) {
				owners[originOf(t)] = t
			}
		}
	}
	for i, m := range machines {
		trimmed := *m
		trimmed.Types = slices.DeleteFunc(slices.Clone(m.Types), func(t *model.Type) bool { return isUsed(t) && owners[originOf(t)] != t })
		machines[i] = &trimmed
	}
}
