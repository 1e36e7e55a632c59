package symbolic

import (
	"go/types"
	"slices"

	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A value is a Go value, as the terms that its shape describes. Values share their terms.
type value struct {
	*shape
	terms []*smt.Term
}

// term returns the first, which is a boolean or a number itself, a time, or a length.
func (v value) term() *smt.Term { return v.terms[0] }

func (v value) identity() *smt.Term { return v.terms[len(v.terms)-1] }

func (v value) at(m member) value { return value{m.shape, v.terms[m.offset : m.offset+len(m.parts)]} }

// member returns one that is known to be followed.
func (v value) member(name string) value {
	m, _ := v.find(name)
	return v.at(m)
}

// with returns v with another value for a member.
func (v value) with(m member, inner value) value {
	terms := slices.Clone(v.terms)
	copy(terms[m.offset:], inner.terms)
	return value{v.shape, terms}
}

func (sh *shape) of(terms ...*smt.Term) value { return value{sh, terms} }

func (s *System) fill(sh *shape, term func(part) *smt.Term) value {
	v := value{sh, make([]*smt.Term, len(sh.parts))}
	for i, p := range sh.parts {
		v.terms[i] = term(p)
	}
	return v
}

func (s *System) zero(sh *shape) value {
	return s.fill(sh, func(p part) *smt.Term {
		if p.role == isFlag {
			return s.False
		}
		return s.Int(0)
	})
}

// anyValue returns one that is made of new variables.
func (s *System) anyValue(sh *shape) value { return s.fill(sh, s.variable) }

func (s *System) variable(p part) *smt.Term {
	if p.role == isFlag {
		return s.NewBool()
	}
	return s.NewInt(p.low, p.high)
}

// input is anyValue for what a caller passes. An enum is one of its values, or is not set.
func (s *System) input(sh *shape) value {
	if enum := s.enumOf(sh); enum != nil {
		s.assume("an enum that is passed in is one of its values, or is not set")
		v, choice := s.zero(sh), s.NewInt(s.Int(0).Value(), s.Int(len(enum.Values)).Value())
		for i, name := range enum.Values {
			v = s.choose(s.Equal(choice, s.Int(i+1)), s.text(sh, name.Text), v)
		}
		return v
	}
	v := s.anyValue(sh)
	for _, m := range sh.members {
		copy(v.terms[m.offset:], s.input(m.shape).terms)
	}
	return v
}

func (s *System) enumOf(sh *shape) *model.Type {
	named, ok := types.Unalias(sh.goType).(*types.Named)
	if !ok || named.Obj().Pkg() != s.spec.Package || sh.kind != text {
		return nil
	}
	i := slices.IndexFunc(s.m.Types, func(t *model.Type) bool { return t.Go == named.Obj().Name() })
	if i < 0 {
		return nil
	}
	return s.m.Types[i]
}

// text returns a string whose content is known.
func (s *System) text(sh *shape, content string) value {
	if _, known := s.textNumbers[content]; !known {
		s.textNumbers[content], s.texts = len(s.texts), append(s.texts, content)
	}
	return sh.of(s.Int(len(content)), s.Int(s.textNumbers[content]))
}

// choose is If for values.
func (s *System) choose(condition *smt.Term, then, otherwise value) value {
	terms := make([]*smt.Term, len(then.terms))
	for i := range terms {
		terms[i] = s.If(condition, then.terms[i], otherwise.terms[i])
	}
	return value{otherwise.shape, terms}
}

// equal compares two values of a shape that is exact.
func (s *System) equal(x, y value) *smt.Term {
	same := s.True
	switch x.kind {
	case text:
		isEmpty := s.Or(s.Equal(x.term(), s.Int(0)), s.Equal(y.term(), s.Int(0)))
		return s.And(s.Equal(x.term(), y.term()), s.Or(isEmpty, s.Equal(x.identity(), y.identity())))
	case record:
		for _, m := range x.members {
			same = s.And(same, s.equal(x.at(m), y.at(m)))
		}
		return same
	default:
		return s.Equal(x.term(), y.term())
	}
}

// isSet returns the condition that a value is not nil.
func (s *System) isSet(v value) *smt.Term {
	if v.kind == collection {
		return s.Or(s.Less(s.Int(0), v.term()), v.terms[1])
	}
	return v.term()
}
