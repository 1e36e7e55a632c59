package main

import (
	"encoding/json"
	"strconv"
	"time"
)

// Tagged has each option of a tag.
type Tagged struct {
	// Named has a comment, with */ in it.
	Named    string `json:"named"`
	Plain    bool
	Skipped  string    `json:"-"`
	Dash     int       `json:"-,"`
	Invalid  int       `json:"a\\b"`
	Empty    []int     `json:"empty,omitempty"`
	NotEmpty time.Time `json:"not_empty,omitempty"`
	Zero     time.Time `json:"zero,omitzero"`
	Quoted   int       `json:"quoted,string"`
	Flag     *bool     `json:"flag,string"`
	Unquoted []int     `json:"unquoted,string"`
	Err      error
	private  int
}

// Layers embeds structs whose members hide each other.
type Layers struct {
	left
	Right
	*Optional
	Cents
	Node  `json:"node"`
	Outer string
}

type left struct {
	Left int
	// These are hidden, so they must stay zero for a Layers to be saved.
	Outer, Twice, Tag struct{}
}

type (
	Right struct {
		Twice  struct{}
		Winner string `json:"Tag"`
	}
	Optional struct{ Maybe int }
	Cents    int64
	Node     struct{ Children []*Node }
	Forest   map[string]Forest
	Blob     []byte
	Alias    = map[uint64]Cents
	Stamp    struct{ time.Time }
	Größe    uint8
	// Wrapper is saved as null while its state is not set.
	Wrapper struct{ State KindsState }

	Page[T any] struct{ Items []T }
)

// Point is saved as a list.
type Point struct{ X, Y int }

func (p Point) MarshalJSON() ([]byte, error) { return json.Marshal([2]int{p.X, p.Y}) }

func (p *Point) UnmarshalJSON(src []byte) error { return json.Unmarshal(src, &[]*int{&p.X, &p.Y}) }

// Hex is text only where encoding/json has its address.
type Hex uint8

func (h *Hex) MarshalText() ([]byte, error) { return strconv.AppendUint(nil, uint64(*h), 16), nil }

func (h *Hex) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 16, 8)
	*h = Hex(n)
	return err
}

// Odd has a method that is no marshaler, whatever its name.
type Odd int

func (Odd) MarshalText() string { return "" }
