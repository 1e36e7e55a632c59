package schema_test

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// strangers are put in place of every part of a value. The numbers are just past the integer types.
var strangers = []any{
	nil, true, "", "?", []any{}, []any{"?"}, map[string]any{}, map[string]any{"?": true},
	json.Number("1.5"), json.Number("-1"), json.Number("128"), json.Number("-129"), json.Number("256"),
	json.Number("32768"), json.Number("65536"), json.Number("2147483648"), json.Number("4294967296"),
}

// A mutator changes JSON in one place, also with what other values have in that place:
// another state's name, or a field that another state has.
type mutator struct {
	// seen has, for the path of an object, some values of each of its keys.
	seen map[string]map[string][]any
	// tried has the changes that have been made, each with the states around it.
	tried map[string]bool
}

func newMutator() *mutator { return &mutator{map[string]map[string][]any{}, map[string]bool{}} }

func (m *mutator) learn(tree any) {
	for path, object := range objects(tree) {
		if m.seen[path] == nil {
			m.seen[path] = map[string][]any{}
		}
		for key, item := range object {
			known := m.seen[path][key]
			if _, isText := item.(string); known == nil || isText && !slices.Contains(known, item) {
				m.seen[path][key] = append(known, item)
			}
		}
	}
}

// mutate changes tree in place, calls visit, and undoes the change, for each change not yet tried.
func (m *mutator) mutate(tree any, visit func()) {
	top := tree.(map[string]any)
	for path, object := range objects(tree) {
		place := fmt.Sprint(top["state"], top["event"], path, slices.Sorted(maps.Keys(object)))
		if m.tried[place] {
			continue
		}
		m.tried[place] = true
		for _, key := range append(slices.Sorted(maps.Keys(m.seen[path])), "?") {
			old, had := object[key]
			others := m.seen[path][key]
			if once := path + "/" + key; !m.tried[once] && (had || key == "?") {
				m.tried[once], others = true, slices.Concat(others, strangers)
			}
			if list, ok := old.([]any); ok && len(list) > 0 {
				others = slices.Concat(others, []any{list[1:], slices.Concat(list, list)})
			}
			for _, object[key] = range others {
				visit()
			}
			if delete(object, key); had {
				visit()
				object[key] = old
			}
		}
	}
}

// objects yields those in a tree, in a fixed order. The items of a list share a path.
func objects(tree any) iter.Seq2[string, map[string]any] {
	return func(yield func(string, map[string]any) bool) { walk(tree, "", yield) }
}

func walk(tree any, path string, yield func(string, map[string]any) bool) bool {
	switch tree := tree.(type) {
	case []any:
		return !slices.ContainsFunc(tree, func(item any) bool { return !walk(item, path+"[]", yield) })
	case map[string]any:
		return yield(path, tree) && !slices.ContainsFunc(slices.Sorted(maps.Keys(tree)), func(key string) bool { return !walk(tree[key], path+"/"+key, yield) })
	default:
		return true
	}
}

// gained returns the path of a key that an object lacked when it was given, and has when
// it is saved, or "". It passes over an event's arguments, which may be optional.
func gained(given, saved any) string {
	had := map[string]bool{}
	for path, object := range objects(given) {
		had[path+"/"] = !strings.HasSuffix(path, "/args")
		for key := range object {
			had[path+"/"+key] = true
		}
	}
	for path, object := range objects(saved) {
		for key := range object {
			if had[path+"/"] && !had[path+"/"+key] {
				return path + "/" + key
			}
		}
	}
	return ""
}
