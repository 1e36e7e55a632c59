package inspect

import (
	"encoding/json"
	"strings"
	"time"
)

// How much of a value is kept, in bytes.
const (
	// longValue is for a machine's data.
	longValue = 4096
	// shortValue is for values that come in lists, such as the arguments in a timeline.
	shortValue = 160
	// oneLine is the longest JSON that is not indented.
	oneLine = 60
)

// A Value is a field or an argument, ready to show.
type Value struct {
	Name string
	// Text is empty for a hidden value, an empty string and the zero time.
	Text   string
	Hidden bool
	// Cut means that Text is only the start of a value whose JSON has Size bytes.
	Cut  bool
	Size int
}

// IsLong reports whether the value should be folded.
func (v Value) IsLong() bool { return len(v.Text) > 300 || strings.Count(v.Text, "\n") > 7 }

func (h hiddenNames) value(f field, raw json.RawMessage, limit int) Value {
	v := Value{Name: f.Name, Hidden: h.has(f.Name)}
	if v.Hidden {
		return v
	}
	var instant time.Time
	var duration time.Duration
	t := pointee(f.typ)
	switch {
	case string(raw) == "null":
		v.Text = "null"
	case t == timeType && json.Unmarshal(raw, &instant) == nil:
		if !instant.IsZero() {
			v.Text = instant.UTC().Format("2006-01-02 15:04:05.999999999 UTC")
		}
	case t == durationType && json.Unmarshal(raw, &duration) == nil:
		v.Text = duration.String()
	case raw[0] == '"' && json.Unmarshal(raw, &v.Text) == nil:
	default:
		shown := withDurationsAsText(t, raw)
		v.Text = h.format(shown, "", limit)
		if len(v.Text) > oneLine && limit > shortValue {
			v.Text = h.format(shown, "  ", limit)
		}
	}
	if len(v.Text) > limit {
		v.Text, v.Cut, v.Size = Shorten(v.Text, limit), true, len(raw)
	}
	return v
}

// values returns those of fields that an object has.
func (h hiddenNames) values(fields []field, object map[string]json.RawMessage, limit int) []Value {
	var values []Value
	for _, f := range fields {
		if raw, ok := object[f.Name]; ok {
			values = append(values, h.value(f, raw, limit))
		}
	}
	return values
}

// Shorten cuts text that is longer than limit bytes, and marks that it did.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
