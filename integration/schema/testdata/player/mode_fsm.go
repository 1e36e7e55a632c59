package main

// Mode is in a file that is named like a generated one, and is no enum.
type Mode string

const ModeFast Mode = "fast"

func (m Mode) MarshalText() ([]byte, error) { return []byte(m), nil }

func (m *Mode) UnmarshalText(text []byte) error {
	*m = Mode(text)
	return nil
}
