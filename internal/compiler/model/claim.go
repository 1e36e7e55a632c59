package model

import (
	"fmt"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A Claim is a statement about paths that the spec asks to have proved.
type Claim struct {
	Kind ClaimKind
	// States are those that it names, in the order that its Kind describes.
	States []*State
	// WithData means that it rests on the guards, so the paths alone need not show it.
	WithData bool
	Pos      source.Pos
}

// A ClaimKind is the key that tells one form of claim from the others.
type ClaimKind string

const (
	// Never claims that no path from the first state enters the second.
	Never ClaimKind = "never"
	// OnlyThrough claims that every path from the initial state to the first state passes
	// through the second.
	OnlyThrough ClaimKind = "only_through"
	// NeverTogether claims that the states are never all active at once.
	NeverTogether ClaimKind = "never_together"
)

// String returns the claim as a spec has it, without with_data.
func (c *Claim) String() string {
	var names []string
	for _, s := range c.States {
		names = append(names, s.Text)
	}
	switch c.Kind {
	case Never:
		return fmt.Sprintf("{from: %s, never: %s}", names[0], names[1])
	case OnlyThrough:
		return fmt.Sprintf("{to: %s, only_through: %s}", names[0], names[1])
	default:
		return fmt.Sprintf("{never_together: [%s]}", strings.Join(names, ", "))
	}
}
