package supervisor

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

const (
	// maxName bounds an action and a question's key.
	maxName = 128
	// maxText bounds an objective, a launch token and a fault's message.
	maxText = 4096
	// maxQuestions bounds one Ask, and maxKeys all those of one task.
	maxQuestions = 64
	maxKeys      = 1024
	maxPage      = 100
	// maxDepth bounds the nesting of JSON. Decoders have limits of their own,
	// and a store or a protocol puts the value inside others.
	maxDepth = 512
)

// checkText refuses text that is of the wrong length, or that JSON would alter.
func checkText(what, text string, least, most int) error {
	if len(text) < least || len(text) > most {
		return invalid("the %s has %d bytes, and must have %d to %d", what, len(text), least, most)
	}
	return checkUTF8(what, text)
}

func checkUTF8(what, text string) error {
	if !utf8.ValidString(text) {
		return invalid("the %s is not UTF-8", what)
	}
	return nil
}

// cleanJSON returns a compact copy of raw, which is the form that every store
// gives back unchanged. No bytes and null both give nil.
func cleanJSON(what string, raw json.RawMessage, limit int) (json.RawMessage, error) {
	switch {
	case len(raw) == 0:
		return nil, nil
	case len(raw) > limit:
		return nil, fmt.Errorf("the %s has %d bytes, and the limit is %d", what, len(raw), limit)
	case !utf8.Valid(raw):
		return nil, fmt.Errorf("the %s is not JSON: it is not UTF-8", what)
	case tooDeep(raw):
		return nil, fmt.Errorf("the %s is nested too deeply: the limit is %d levels", what, maxDepth)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, raw); err != nil {
		return nil, fmt.Errorf("the %s is not JSON: %w", what, err)
	}
	if bytes.Equal(compact.Bytes(), []byte(null)) {
		return nil, nil
	}
	// The buffer is larger than its content, and a task may stay for long.
	return bytes.Clone(compact.Bytes()), nil
}

// tooDeep reports whether arrays and objects nest past maxDepth.
func tooDeep(raw json.RawMessage) bool {
	depth, quoted := 0, false
	for i := 0; i < len(raw) && depth <= maxDepth; i++ {
		switch c := raw[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return depth > maxDepth
}

const null = "null"

// copyJSON undoes cleanJSON for a value that cannot be absent.
func copyJSON(stored json.RawMessage) json.RawMessage {
	if len(stored) == 0 {
		return json.RawMessage(null)
	}
	return bytes.Clone(stored)
}

// cleanInputs is cleanJSON for questions or answers, which share one limit.
func cleanInputs(what string, inputs map[string]json.RawMessage, limit int) (map[string]json.RawMessage, error) {
	size := 0
	for _, raw := range inputs {
		size += len(raw)
	}
	if size > limit {
		return nil, invalid("the %ss have %d bytes, and the limit is %d", what, size, limit)
	}
	clean := make(map[string]json.RawMessage, len(inputs))
	for key, raw := range inputs {
		name := fmt.Sprintf("%s %.128q", what, key)
		if len(raw) == 0 {
			return nil, invalid("the %s is empty", name)
		}
		value, err := cleanJSON(name, raw, limit)
		if err != nil {
			return nil, invalid("%v", err)
		}
		clean[key] = copyJSON(value)
	}
	return clean, nil
}
