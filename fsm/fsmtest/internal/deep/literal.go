package deep

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The most that is written out of a collection, and of values within values.
const (
	mostElements = 16
	mostDepth    = 12
)

// A Printer writes values as Go source for one package. What has no literal,
// or is too long, is described in a comment.
type Printer struct{ qualifier *regexp.Regexp }

// NewPrinter returns the Printer for the package that declares t.
func NewPrinter(t reflect.Type) Printer {
	pkg, _, _ := strings.Cut(t.String(), ".")
	return Printer{regexp.MustCompile(`(^|[^\pL\pN_])` + regexp.QuoteMeta(pkg) + `\.`)}
}

// Type returns the name of t.
func (p Printer) Type(t reflect.Type) string { return p.qualifier.ReplaceAllString(t.String(), "$1") }

// Value returns v as it would be assigned to a variable of its type.
func (p Printer) Value(v reflect.Value) string { return p.value(v, 0) }

// Members returns a struct with all its members, even those that are zero.
func (p Printer) Members(v reflect.Value) string {
	var parts []string
	for field, value := range v.Fields() {
		parts = append(parts, field.Name+": "+p.Value(value))
	}
	return p.Type(v.Type()) + "{" + strings.Join(parts, ", ") + "}"
}

func (p Printer) value(v reflect.Value, depth int) string {
	if text, ok := wellKnown(v); ok {
		return text
	}
	switch {
	case v.Kind() == reflect.String:
		return quote(v.String())
	case isScalar(v.Type()):
		return scalar(v)
	case v.Kind() == reflect.Struct:
		return p.members(v, depth+1)
	case v.Kind() != reflect.Array && v.IsZero():
		return "nil"
	case isHandle(v) || depth > mostDepth:
		return "nil /* in fact not nil */"
	case v.Kind() == reflect.Interface:
		return p.typed(v.Elem(), depth+1)
	case v.Kind() == reflect.Pointer:
		return "new(" + p.typed(v.Elem(), depth+1) + ")"
	case v.Kind() == reflect.Map:
		return p.entries(v, depth+1)
	default:
		return p.elements(v, depth+1)
	}
}

// typed writes v for a place that does not give it a type.
func (p Printer) typed(v reflect.Value, depth int) string {
	switch name, text := p.Type(v.Type()), p.value(v, depth); {
	case name == "int" || name == "string" || name == "bool":
		return text
	case isScalar(v.Type()):
		return name + "(" + text + ")"
	case strings.HasPrefix(text, "nil"):
		return "(" + name + ")(" + text + ")"
	default:
		return text
	}
}

func scalar(v reflect.Value) string {
	if v.CanUint() {
		return strconv.FormatUint(v.Uint(), 10)
	}
	return fmt.Sprintf("%#v", v)
}

func wellKnown(v reflect.Value) (string, bool) {
	if !v.CanInterface() || v.IsZero() {
		return "", false
	}
	switch x := v.Interface().(type) {
	case time.Time:
		return x.GoString(), true
	case error:
		if v.Type() == reflect.TypeFor[error]() {
			return fmt.Sprintf("errors.New(%q)", fmt.Sprint(x)), true
		}
	}
	return "", false
}

// quote shortens a string that is mostly one letter.
func quote(s string) string {
	const long = 40
	if len(s) > long {
		letter := s[len(s)/2 : len(s)/2+1]
		head := len(strings.TrimRight(s[:len(s)/2], letter))
		tail := strings.TrimLeft(s[len(s)/2:], letter)
		if run := len(s) - head - len(tail); run > long {
			parts := []string{strconv.Quote(s[:head]), fmt.Sprintf("strings.Repeat(%q, %d)", letter, run), strconv.Quote(tail)}
			return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == `""` }), " + ")
		}
	}
	return strconv.Quote(s)
}

func (p Printer) members(v reflect.Value, depth int) string {
	var parts []string
	hidden := false
	for field, value := range v.Fields() {
		switch {
		case value.IsZero():
		case field.IsExported() || p.qualifier.MatchString(v.Type().String()):
			parts = append(parts, field.Name+": "+p.value(value, depth))
		default:
			hidden = true
		}
	}
	text := p.Type(v.Type()) + "{" + strings.Join(parts, ", ") + "}"
	if hidden && v.CanInterface() {
		pointer := reflect.New(v.Type())
		pointer.Elem().Set(v)
		encoded, _ := json.Marshal(pointer.Interface())
		text += " /* in fact " + strings.ReplaceAll(string(encoded), "*/", `*\/`) + " */"
	}
	return text
}

func (p Printer) elements(v reflect.Value, depth int) string {
	if isBytes(v.Type()) {
		return p.Type(v.Type()) + "(" + quote(string(v.Bytes())) + ")"
	}
	parts := make([]string, v.Len())
	for i := range parts {
		parts[i] = p.value(v.Index(i), depth)
	}
	if v.Kind() == reflect.Slice && len(parts) > mostElements && len(slices.Compact(slices.Clone(parts))) == 1 {
		return fmt.Sprintf("slices.Repeat(%s{%s}, %d)", p.Type(v.Type()), parts[0], len(parts))
	}
	return p.list(v.Type(), parts)
}

func (p Printer) entries(v reflect.Value, depth int) string {
	var parts []string
	for key, value := range v.Seq2() {
		parts = append(parts, p.value(key, depth)+": "+p.value(value, depth))
	}
	slices.Sort(parts)
	return p.list(v.Type(), parts)
}

func (p Printer) list(t reflect.Type, parts []string) string {
	if more := len(parts) - mostElements; more > 0 {
		parts = append(parts[:mostElements], fmt.Sprintf("/* and %d more */", more))
	}
	return p.Type(t) + "{" + strings.Join(parts, ", ") + "}"
}
