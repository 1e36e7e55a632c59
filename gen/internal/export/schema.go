package export

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// A schema has the keywords that this package writes. The zero one allows any value.
type schema struct {
	Dialect         string   `json:"$schema,omitempty"`
	Title           string   `json:"title,omitempty"`
	Description     string   `json:"description,omitempty"`
	Ref             string   `json:"$ref,omitempty"`
	Type            kinds    `json:"type,omitempty"`
	Const           *string  `json:"const,omitempty"`
	Enum            []string `json:"enum,omitempty"`
	Format          string   `json:"format,omitempty"`
	Pattern         string   `json:"pattern,omitempty"`
	ContentEncoding string   `json:"contentEncoding,omitempty"`
	Minimum         *int64   `json:"minimum,omitempty"`
	Maximum         *int64   `json:"maximum,omitempty"`
	WriteOnly       bool     `json:"writeOnly,omitempty"`

	Items    *schema `json:"items,omitempty"`
	MinItems *int64  `json:"minItems,omitempty"`
	MaxItems *int64  `json:"maxItems,omitempty"`

	Properties    members  `json:"properties,omitempty"`
	Required      []string `json:"required,omitempty"`
	PropertyNames *schema  `json:"propertyNames,omitempty"`
	Additional    *schema  `json:"additionalProperties,omitempty"`

	If    *schema   `json:"if,omitempty"`
	Then  *schema   `json:"then,omitempty"`
	Else  *schema   `json:"else,omitempty"`
	AllOf []*schema `json:"allOf,omitempty"`
	AnyOf []*schema `json:"anyOf,omitempty"`
	OneOf []*schema `json:"oneOf,omitempty"`

	Defs members `json:"$defs,omitempty"`

	// never makes it the schema false, which allows no value.
	never bool
}

func typed(kind string) *schema { return &schema{Type: kinds{kind}} }

func exactly(text string) *schema { return &schema{Type: kinds{"string"}, Const: &text} }

func enum(texts []string) *schema { return &schema{Type: kinds{"string"}, Enum: texts} }

func nothing() *schema { return &schema{never: true} }

// object returns one that has no keys but those that are added.
func object() *schema { return &schema{Type: kinds{"object"}, Additional: nothing()} }

func (s *schema) add(key string, value *schema, required bool) *schema {
	s.Properties = append(s.Properties, member{key, value})
	if required {
		s.Required = append(s.Required, key)
	}
	return s
}

// describe puts paragraphs before the description that s has.
func (s *schema) describe(paragraphs ...string) *schema {
	var kept []string
	for _, paragraph := range append(paragraphs, s.Description) {
		paragraph = strings.TrimSpace(paragraph)
		if paragraph != "" {
			kept = append(kept, paragraph)
		}
	}
	s.Description = strings.Join(kept, "\n\n")
	return s
}

// orNull returns a schema that also allows null.
func (s *schema) orNull() *schema {
	switch {
	case s.never:
		return typed("null")
	case s.Ref != "" || s.Enum != nil:
		return &schema{AnyOf: []*schema{s, typed("null")}}
	case s.Type != nil && !slices.Contains(s.Type, "null"):
		s.Type = append(s.Type, "null")
	}
	return s
}

func (s *schema) MarshalJSON() ([]byte, error) {
	if s.never {
		return []byte("false"), nil
	}
	type keywords schema
	// With a note beside it, json-schema-to-typescript would declare a reference's type
	// once more, and would take a schema that allows any value for an object.
	noted := keywords{Description: s.Description, WriteOnly: s.WriteOnly, Ref: s.Ref}
	if (s.Description != "" || s.WriteOnly) && reflect.DeepEqual(noted, keywords(*s)) {
		noted.Ref, noted.AnyOf = "", []*schema{{Ref: s.Ref}}
		return encode(noted, "")
	}
	return encode(keywords(*s), "")
}

// kinds is the value of "type", which is a list only if there are several.
type kinds []string

func (k kinds) MarshalJSON() ([]byte, error) {
	if len(k) == 1 {
		return json.Marshal(k[0])
	}
	return json.Marshal([]string(k))
}

// members is a JSON object that keeps the order of the spec.
type members []member

type member struct {
	key   string
	value *schema
}

func (all members) MarshalJSON() ([]byte, error) {
	var pairs [][]byte
	for _, m := range all {
		key, err := encode(m.key, "")
		if err != nil {
			return nil, err
		}
		value, err := m.value.MarshalJSON()
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, slices.Concat(key, []byte(":"), value))
	}
	return slices.Concat([]byte("{"), bytes.Join(pairs, []byte(",")), []byte("}")), nil
}

// encode is json.Marshal without the escapes for HTML, which would make docs hard to read.
func encode[T any](value T, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return out.Bytes(), err
}
