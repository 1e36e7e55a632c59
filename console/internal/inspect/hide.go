package inspect

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strings"
)

// hiddenNames are the JSON keys whose values are never shown, at any depth.
type hiddenNames []string

func (h hiddenNames) has(name string) bool { return slices.Contains(h, name) }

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
