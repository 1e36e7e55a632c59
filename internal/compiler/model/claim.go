package model

import "github.com/fsmkit/fsmkit/internal/compiler/source"

// A Claim is a statement about paths that the spec asks to have proved. It is a
// [Never], an [OnlyThrough] or a [NeverTogether].
type Claim interface{ isClaim() }

// Never claims that no path from one state enters another.
type Never struct {
	From, Target *State
	Pos          source.Pos
}

// OnlyThrough claims that every path from the initial state to Target passes
// through Gate.
type OnlyThrough struct {
	Target, Gate *State
	Pos          source.Pos
}

// NeverTogether claims that the states are never all active at once.
type NeverTogether struct {
	States []*State
	Pos    source.Pos
}

func (Never) isClaim()         {}
func (NeverTogether) isClaim() {}
func (OnlyThrough) isClaim()   {}
