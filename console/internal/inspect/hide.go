package inspect

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"
)

// hiddenNames are the JSON keys whose values are never shown, at any depth.
type hiddenNames []string

func (h hiddenNames) has(name string) bool { return slices.Contains(h, name) }

// mayBeIn reports whether a value of a type can have a hidden part, which in a map may be under any key.
func (h hiddenNames) mayBeIn(t reflect.Type) bool {
	takesAnyKey := func(inner reflect.Type) bool {
		return inner.Kind() == reflect.Map || inner.Kind() == reflect.Interface || inner == reflect.TypeFor[json.RawMessage]()
	}
	return slices.ContainsFunc(h, func(name string) bool { return hasMember(t, name) || slices.ContainsFunc(typesIn(t), takesAnyKey) })
}

// partsIn returns the hidden values in a part of some JSON, each with its whole path for a key.
func (h hiddenNames) partsIn(path string, p part) []part {
	if p.raw == nil || len(h) == 0 {
		return nil
	}
	if h.has(p.key) {
		return []part{{path, p.raw}}
	}
	var hidden []part
	for _, inner := range partsOf(p.raw) {
		hidden = append(hidden, h.partsIn(path+"."+inner.key, inner)...)
	}
	return hidden
}

// changesIn says which hidden values in a field differ, or with always which there are.
func (h hiddenNames) changesIn(name string, before, after json.RawMessage, always bool) []Change {
	if !always && bytes.Equal(before, after) {
		return nil
	}
	var paths []string
	sides := [2]map[string]json.RawMessage{{}, {}}
	for i, raw := range []json.RawMessage{before, after} {
		for _, p := range h.partsIn(name, part{name, raw}) {
			if sides[0][p.key] == nil {
				paths = append(paths, p.key)
			}
			sides[i][p.key] = p.raw
		}
	}
	var changes []Change
	for _, path := range paths {
		old, now := sides[0][path], sides[1][path]
		if how := hiddenChange(old, now); how != "empty" && (always || !bytes.Equal(old, now)) && len(changes) < longestPath {
			changes = append(changes, Change{Name: Shorten(path, shortValue), Hidden: how})
		}
	}
	return changes
}

// hiddenChange is all that a page says of a hidden value that is replaced.
func hiddenChange(before, after json.RawMessage) string {
	isEmpty := func(raw json.RawMessage) bool {
		return slices.Contains([]string{"", "null", `""`, "0", "false", "[]", "{}", `"0001-01-01T00:00:00Z"`}, string(raw))
	}
	switch {
	case isEmpty(before) && isEmpty(after):
		return "empty"
	case isEmpty(before):
		return "set"
	case isEmpty(after):
		return "cleared"
	}
	return "changed"
}

// brief returns the start of a field's JSON, which may be nil.
func (h hiddenNames) brief(name string, raw json.RawMessage) string {
	switch {
	case raw == nil:
		return ""
	case h.has(name):
		return `"(hidden)"`
	}
	return Shorten(h.format(raw, "", shortValue), shortValue)
}

// format lays out valid JSON, on one line if indent is empty, without its hidden values.
// It stops soon after limit bytes.
func (h hiddenNames) format(raw json.RawMessage, indent string, limit int) string {
	f := &formatter{hidden: h, in: json.NewDecoder(bytes.NewReader(raw)), indent: indent, limit: limit}
	f.in.UseNumber()
	f.value(0)
	return f.out.String()
}

type formatter struct {
	hidden hiddenNames
	in     *json.Decoder
	out    bytes.Buffer
	indent string
	limit  int
}

// deepestIndent keeps the text from growing with the square of the depth.
const deepestIndent = 20

func (f *formatter) value(depth int) {
	token, _ := f.in.Token() // the JSON is valid
	open, nested := token.(json.Delim)
	if !nested {
		f.scalar(token)
		return
	}
	f.out.WriteString(open.String())
	items := 0
	for ; f.in.More() && !f.full(); items++ {
		if items > 0 {
			f.out.WriteString(",")
		}
		f.newLine(depth+1, items > 0)
		if open == '[' || f.key() {
			f.value(depth + 1)
		}
	}
	if f.full() {
		return
	}
	if items > 0 {
		f.newLine(depth, false)
	}
	end, _ := f.in.Token()
	f.out.WriteString(end.(json.Delim).String())
}

// key copies an object's key, and reports whether its value is still to be copied.
func (f *formatter) key() bool {
	key, _ := f.in.Token()
	f.scalar(key)
	f.out.WriteString(": ")
	if !f.hidden.has(key.(string)) {
		return true
	}
	_ = f.in.Decode(new(json.RawMessage))
	f.out.WriteString(`"(hidden)"`)
	return false
}

func (f *formatter) scalar(token json.Token) {
	if text, ok := token.(string); ok {
		token = Shorten(text, f.limit)
	}
	encoder := json.NewEncoder(&f.out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(token)
	f.out.Truncate(f.out.Len() - len("\n"))
}

func (f *formatter) newLine(depth int, orSpace bool) {
	if f.indent != "" {
		f.out.WriteString("\n" + strings.Repeat(f.indent, min(depth, deepestIndent)))
	} else if orSpace {
		f.out.WriteString(" ")
	}
}

func (f *formatter) full() bool { return f.out.Len() > f.limit }

// alike reports whether two values, which may be nil, differ only in what is hidden.
func (h hiddenNames) alike(a, b json.RawMessage) bool {
	if same := bytes.Equal(a, b); same || len(h) == 0 || a == nil || b == nil {
		return same
	}
	return h.format(a, "", math.MaxInt) == h.format(b, "", math.MaxInt)
}
