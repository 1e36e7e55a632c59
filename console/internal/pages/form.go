package pages

import (
	"fmt"
	"hash/fnv"
	"net/url"
	"strings"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
)

// inputPrefix starts the name of each input for a field or an argument, so that none can
// clash with a name of the page's own.
const inputPrefix = "."

// A Form is inputs and what has been typed into them.
type Form struct {
	ID     string
	Inputs []inspect.Input
	Typed  inspect.Typed
	// Filter means that an empty input stands for any value.
	Filter bool
}

// A Field is one input as the template writes it.
type Field struct {
	inspect.Input
	ID, Key, Text string
	Filter        bool
}

// Fields returns the inputs with their text.
func (f Form) Fields() []Field {
	fields := make([]Field, len(f.Inputs))
	for i, input := range f.Inputs {
		fields[i] = Field{input, f.ID + "-" + slug(input.Name), inputPrefix + input.Name, f.Typed[input.Name], f.Filter}
	}
	return fields
}

// TypedIn returns what a form that has been sent has in its fields.
func TypedIn(values url.Values) inspect.Typed {
	typed := inspect.Typed{}
	for key := range values {
		if name, ok := strings.CutPrefix(key, inputPrefix); ok {
			typed[name] = values.Get(key)
		}
	}
	return typed
}

// slug makes a part of an element's id out of any name.
func slug(name string) string {
	if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == "" {
		return name
	}
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return fmt.Sprintf("X%x", hash.Sum64())
}
