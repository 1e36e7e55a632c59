package inspect

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
)

// unchanged stands, in the text of an override, for a field's stored value.
const unchanged = `"(unchanged)"`

// Saved is the JSON form of a machine, less its version.
type Saved struct {
	State string                     `json:"state"`
	Data  map[string]json.RawMessage `json:"data"`
	// Corrupt means that it does not fit the spec, so a hidden value may be under a former name.
	Corrupt bool `json:"-"`
}

// Save returns the JSON form of m.
func Save(m Machine) (Saved, error) {
	text, err := m.MarshalJSON()
	return ParseSaved(string(text)), err
}

// ParseSaved returns what it can read of a machine's JSON, which need not fit the spec.
func ParseSaved(text string) Saved {
	var saved Saved
	_ = json.Unmarshal([]byte(text), &saved)
	return saved
}

// Editable returns a machine's JSON for an operator to change, with [unchanged] for each field that
// is large or may have anything hidden in it. If nothing could be read, it has the fields of a new machine.
func (in *Inspector) Editable(stored Saved) string {
	shown := Saved{State: stored.State, Data: map[string]json.RawMessage{}}
	for name, raw := range stored.Data {
		isSafe := slices.ContainsFunc(in.fields, func(f field) bool { return f.Name == name && !in.hidden.mayBeIn(f.typ) })
		shown.Data[name] = raw
		if len(raw) > longValue || len(in.hidden.partsIn(name, part{name, raw})) > 0 || stored.Corrupt && len(in.hidden) > 0 && !isSafe {
			shown.Data[name] = json.RawMessage(unchanged)
		}
	}
	if stored.State == "" && stored.Data == nil {
		for _, f := range in.startingFields() {
			shown.Data[f.Name] = zeroOf(f.typ)
		}
	}
	return in.write(shown)
}

// write lays out a machine's JSON, with the fields in the order of the spec.
func (in *Inspector) write(saved Saved) string {
	var lines []string
	for _, name := range in.inOrder(saved.Data) {
		text := hiddenNames(nil).format(saved.Data[name], "  ", math.MaxInt)
		lines = append(lines, "\n    "+quoted(name)+": "+strings.ReplaceAll(text, "\n", "\n    "))
	}
	return "{\n  \"state\": " + quoted(saved.State) + ",\n  \"data\": {" + strings.Join(lines, ",") + "\n  }\n}"
}

// inOrder returns the names in some data: the spec's fields first, and then any others.
func (in *Inspector) inOrder(data ...map[string]json.RawMessage) []string {
	all := map[string]json.RawMessage{}
	for _, one := range data {
		maps.Copy(all, one)
	}
	var names []string
	for _, f := range in.fields {
		if all[f.Name] != nil {
			names = append(names, f.Name)
			delete(all, f.Name)
		}
	}
	return append(names, slices.Sorted(maps.Keys(all))...)
}

func parseEdit(text string) (edited Saved, err error) {
	if err := checkJSON("the value", text); err != nil {
		return edited, err
	}
	if json.Unmarshal([]byte(text), &edited) != nil {
		return edited, invalid(`the value must have the form {"state": "…", "data": {…}}`)
	}
	return edited, nil
}

// An Override is a machine to put in the place of another.
type Override struct {
	Machine Machine
	// typed names the fields that were not [unchanged].
	typed []string
}

// ParseOverride reads an edit of [Inspector.Editable]. Its errors match fsm.ErrInvalid.
func (in *Inspector) ParseOverride(text string, stored Saved) (Override, error) {
	if _, err := parseEdit(text); err != nil {
		return Override{}, err
	}
	var override Override
	keepsAny := false
	// Every key is kept as it was typed, so that the machine's own decoder judges them all.
	outer := partsOf(json.RawMessage(text))
	for i, p := range outer {
		if p.key != "data" || p.raw[0] != '{' {
			continue
		}
		fields := partsOf(p.raw)
		for j, f := range fields {
			switch {
			case string(f.raw) != unchanged:
				override.typed = append(override.typed, f.key)
			case stored.Data[f.key] == nil:
				return Override{}, invalid("the entry has no stored value of %q to keep", Shorten(f.key, shortValue))
			default:
				fields[j].raw, keepsAny = stored.Data[f.key], true
			}
		}
		outer[i].raw = join(fields, true)
	}
	m, err := in.def.Decode(string(join(outer, true)))
	if err != nil && keepsAny && stored.Corrupt && len(in.hidden) > 0 {
		return Override{}, invalid("the value does not fit the spec; the cause is not shown, because it may quote a hidden field")
	}
	if err != nil {
		return Override{}, invalid("%v", err)
	}
	override.Machine = m
	return override, nil
}

// A Clash is a part of an entry that both an operator and a move have changed. A side that lacks it is empty.
type Clash struct{ Name, Was, Now, Yours string }

// Rebase returns the text of today's value with the changes that an operator made to an earlier one,
// whose text was base. Where a move has changed the same field, the operator's value stands.
func (in *Inspector) Rebase(base, text string, today Saved) (string, []Clash, error) {
	yours, err := parseEdit(text)
	if err != nil {
		return "", nil, err
	}
	was, now := ParseSaved(base), ParseSaved(in.Editable(today))
	var clashes []Clash
	merge := func(name string, was, now, yours json.RawMessage) json.RawMessage {
		if sameJSON(yours, was) {
			return now
		}
		if !sameJSON(now, was) && !sameJSON(now, yours) {
			clashes = append(clashes, Clash{name, in.hidden.brief(name, was), in.hidden.brief(name, now), in.hidden.brief(name, yours)})
		}
		return yours
	}
	merged := Saved{Data: map[string]json.RawMessage{}}
	state := merge("state", []byte(quoted(was.State)), []byte(quoted(now.State)), []byte(quoted(yours.State)))
	_ = json.Unmarshal(state, &merged.State) // it was quoted above
	for _, name := range in.inOrder(was.Data, now.Data, yours.Data) {
		if raw := merge(name, was.Data[name], now.Data[name], yours.Data[name]); raw != nil {
			merged.Data[name] = raw
		}
	}
	return in.write(merged), clashes, nil
}

func sameJSON(a, b json.RawMessage) bool {
	var compactA, compactB bytes.Buffer
	_, _ = json.Compact(&compactA, a), json.Compact(&compactB, b) // nil stays empty
	return compactA.String() == compactB.String()
}
