package symbolic

import (
	"math/big"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmtest/proveimpl/script"
	"github.com/fsmkit/fsmkit/gen/internal/prove/smt"
)

// longestInput is the most bytes or elements that a counterexample gives one value.
const longestInput = 1 << 20

// practical returns the condition that a program can make a value, and JSON hold its times.
func (s *System) practical(v value) *smt.Term {
	lastTime := s.Big(script.Nanoseconds(time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC)))
	var conditions []*smt.Term
	for i, p := range v.parts {
		switch p.role {
		case isLength:
			conditions = append(conditions, s.AtMost(v.terms[i], s.Int(longestInput)))
		case isTime:
			conditions = append(conditions, s.Within(v.terms[i], s.Int(0), lastTime))
		}
	}
	return s.And(conditions...)
}

// A Choice is a step that the solver has chosen, and the values that it has given the step's Inputs.
type Choice struct {
	Step   *Step
	Inputs []*big.Int
}

// Script returns the calls that take some steps, of which the first is the creation.
func (s *System) Script(choices []Choice) (made script.Script) {
	maker := &scriptMaker{System: s, invented: map[[2]string]string{}, isInvented: map[string]bool{}}
	for _, choice := range choices {
		switch step := choice.Step; {
		case step == s.creation:
			made.Data = maker.value(step.input.shape, choice.Inputs)
		case step.event != nil:
			made.Events = append(made.Events, script.Event{Index: step.event.Index, Args: maker.value(step.input.shape, choice.Inputs)})
		}
	}
	return made
}

// A scriptMaker invents the strings of one script.
type scriptMaker struct {
	*System
	// invented has them by their length and identity.
	invented   map[[2]string]string
	isInvented map[string]bool
}

func (m *scriptMaker) value(sh *shape, numbers []*big.Int) (v script.Value) {
	switch sh.kind {
	case boolean, integer, instant:
		v.Number = numbers[0]
	case text:
		v.Text = []byte(m.content(int(numbers[0].Int64()), numbers[1]))
	case collection:
		v.Number, v.IsSet = numbers[0], numbers[0].Sign() > 0 || numbers[1].Sign() > 0
	case pointer, handle:
		v.IsSet = numbers[0].Sign() > 0
	}
	if sh.kind == record || sh.kind == pointer && v.IsSet {
		v.Members = map[string]script.Value{}
		for _, inner := range sh.members {
			v.Members[inner.name] = m.value(inner.shape, numbers[inner.offset:])
		}
	}
	return v
}

// content returns the spec's constant with that length and identity, or else letters that
// differ from every other string of the script for as long as there are any.
func (m *scriptMaker) content(length int, identity *big.Int) string {
	if i := identity.Int64(); i < int64(m.specTexts) && len(m.texts[i]) == length {
		return m.texts[i]
	}
	key := [2]string{big.NewInt(int64(length)).String(), identity.String()}
	for tries := 0; m.invented[key] == "" && length > 0; tries++ {
		letters, rest := slices.Repeat([]byte{'a'}, length), tries
		for i := 0; i < length && rest > 0; i++ {
			letters[i], rest = 'a'+byte(rest%26), rest/26
		}
		isConstant := slices.Contains(m.texts[:m.specTexts], string(letters))
		if rest > 0 || !isConstant && !m.isInvented[string(letters)] {
			m.invented[key], m.isInvented[string(letters)] = string(letters), true
		}
	}
	return m.invented[key]
}

// observed returns a value that a program has. What is not followed of it is anything.
func (s *System) observed(sh *shape, seen script.Value) value {
	v := s.anyValue(sh)
	switch sh.kind {
	case boolean, integer, instant:
		v.terms[0] = s.Like(v.term(), seen.Int())
	case text:
		return s.text(sh, string(seen.Text))
	case collection:
		v.terms[0], v.terms[1] = s.Big(seen.Int()), s.Bool(seen.IsSet)
	case pointer, handle:
		v.terms[0] = s.Bool(seen.IsSet)
	}
	for _, m := range sh.members {
		copy(v.terms[m.offset:], s.observed(m.shape, seen.Members[m.name]).terms)
	}
	return v
}
