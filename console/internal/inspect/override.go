package inspect

import (
	"encoding/json"
	"errors"
	"iter"
	"strings"
)

// unchanged stands, in the text of an override, for a field's stored value.
const unchanged = `"(unchanged)"`

// Editable returns m's JSON for an operator to change, with [unchanged] for each field that
// is large or has anything hidden in it. For a zero machine it returns a blank form.
func (in *Inspector) Editable(m Machine) string {
	saved, _ := save(m)
	quoted := func(text string) string {
		raw, _ := json.Marshal(text)
		return string(raw)
	}
	var lines []string
	for _, f := range in.fields {
		raw, ok := saved.Data[f.Name]
		if !ok {
			continue
		}
		text := in.hidden.format(raw, "  ", longValue)
		if in.hidden.has(f.Name) || len(text) > longValue || text != hiddenNames(nil).format(raw, "  ", longValue) {
			text = unchanged
		}
		lines = append(lines, "\n    "+quoted(f.Name)+": "+strings.ReplaceAll(text, "\n", "\n    "))
	}
	return "{\n  \"state\": " + quoted(saved.State) + ",\n  \"data\": {" + strings.Join(lines, ",") + "\n  }\n}"
}

// ParseOverride returns the machine that text, an edit of stored's [Inspector.Editable],
// describes. Its errors match fsm.ErrInvalid.
func (in *Inspector) ParseOverride(text string, stored Machine) (m Machine, err error) {
	// The text is edited in place, so that the machine's own decoder judges every key.
	var edited savedMachine
	if err := json.Unmarshal([]byte(text), &edited); errors.As(err, new(*json.UnmarshalTypeError)) {
		return m, invalid(`the value must have the form {"state": "…", "data": {…}}`)
	} else if err != nil {
		return m, invalid("the value is not JSON: %v", err)
	}
	saved, _ := save(stored)
	var whole strings.Builder
	copied := 0
	for name, end := range unchangedFields(text) {
		raw, ok := saved.Data[name]
		if !ok {
			return m, invalid("the entry has no stored value of %q to keep", Shorten(name, shortValue))
		}
		whole.WriteString(text[copied:end-len(unchanged)] + string(raw))
		copied = end
	}
	m = in.def.New()
	if err := json.Unmarshal([]byte(whole.String()+text[copied:]), m); err != nil {
		return m, invalid("%v", err)
	}
	if in.def.State(m) == 0 {
		return m, invalid("the value needs a state")
	}
	return m, nil
}

// unchangedFields yields, in order, each field of a machine's valid JSON whose value is
// [unchanged], and the offset at which that ends.
func unchangedFields(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		in := json.NewDecoder(strings.NewReader(text))
		for _, _ = in.Token(); in.More(); {
			if key, _ := in.Token(); key != "data" {
				_ = in.Decode(new(json.RawMessage))
			} else if open, _ := in.Token(); open == json.Delim('{') {
				for in.More() {
					var value json.RawMessage
					name, _ := in.Token()
					if _ = in.Decode(&value); string(value) == unchanged && !yield(name.(string), int(in.InputOffset())) {
						return
					}
				}
				return
			}
		}
	}
}
