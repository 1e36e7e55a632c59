package spec

import (
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// An edge is a step that changes state. The graph takes every guard to be able
// to hold, so a path that it lacks does not exist for any data.
type edge struct {
	cell *model.Cell
	step *model.Step
}

func edgesFrom(leaf *model.State) []edge {
	var edges []edge
	for _, cell := range leaf.Cells {
		for _, step := range cell.Steps {
			if step.To != nil {
				edges = append(edges, edge{cell, step})
			}
		}
	}
	return edges
}

// A walk is a breadth-first search: it has, for each leaf reached, the edge
// that first led there, which is the zero edge for the leaves it started from.
type walk map[*model.State]edge

// search walks from starts without entering the leaves that avoid names. It
// stops at the first edge that is a goal, and returns the path ending in it.
func search(starts []*model.State, avoid func(*model.State) bool, goal func(edge) bool) (walk, []edge) {
	reached := walk{}
	for _, leaf := range starts {
		reached[leaf] = edge{}
	}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		for _, e := range edgesFrom(queue[0]) {
			if avoid(e.step.To) {
				continue
			}
			if goal(e) {
				return reached, reached.pathThrough(e)
			}
			if _, seen := reached[e.step.To]; !seen {
				reached[e.step.To] = e
				queue = append(queue, e.step.To)
			}
		}
	}
	return reached, nil
}

func never[T any](T) bool { return false }

func (w walk) pathThrough(last edge) []edge {
	var path []edge
	for e := last; e.cell != nil; e = w[e.cell.State] {
		path = append(path, e)
	}
	slices.Reverse(path)
	return path
}

func formatPath(path []edge) string {
	var out strings.Builder
	out.WriteString(path[0].cell.State.Text)
	for _, e := range path {
		out.WriteString(" -" + e.cell.Event.Text + "-> " + e.step.To.Text)
	}
	return out.String()
}

// canFinish returns the leaves with a path to a final state.
func canFinish(leaves []*model.State) map[*model.State]bool {
	sources := map[*model.State][]*model.State{}
	able := map[*model.State]bool{}
	var queue []*model.State
	for _, leaf := range leaves {
		for _, e := range edgesFrom(leaf) {
			sources[e.step.To] = append(sources[e.step.To], leaf)
		}
		if leaf.Final {
			able[leaf], queue = true, append(queue, leaf)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, from := range sources[queue[0]] {
			if !able[from] {
				able[from], queue = true, append(queue, from)
			}
		}
	}
	return able
}
