package pages

import (
	"fmt"
	"hash/fnv"
	"net/url"
	"regexp"
	"strings"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
)

// inputPrefix starts the name of each input for a field or an argument, so that none can
// clash with a name of the page's own.
const inputPrefix = "."

// SealedPrefix starts the name of the input that keeps what was typed into a secret one.
const SealedPrefix = "sealed."

// A Form is inputs and what has been typed into them.
type Form struct {
	ID     string
	Inputs []inspect.Input
	// Typed has the text of a secret input only sealed.
	Typed inspect.Typed
	// Filter means that an empty input stands for any value.
	Filter bool
}

// A Field is one input as the template writes it.
type Field struct {
	inspect.Input
	ID, Key, Text string
	Filter        bool
}

// SealedKey returns the name under which a secret's sealed text is sent.
func (f Field) SealedKey() string { return SealedPrefix + f.Name }

// Required reports whether the browser should refuse to send the input empty.
func (f Field) Required() bool {
	return !f.Optional && f.Control != inspect.Text && !f.Kept()
}

// FitsPicker reports whether the text is one that a browser's date picker can hold.
func (f Field) FitsPicker() bool { return f.Text == "" || pickerText.MatchString(f.Text) }

var pickerText = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?$`)

// Kept reports whether a secret has been typed already.
func (f Field) Kept() bool { return f.Secret && f.Text != "" }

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
