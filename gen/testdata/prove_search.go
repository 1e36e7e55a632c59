// This file is compiled beside twins of random specs, whose arithmetic reports to it. It visits
// every machine that each can reach, and prints all that happens on the way.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
)

// A report has keys such as "stuck open", for what has happened.
type report struct {
	Happened   map[string]bool
	Exhaustive bool
	Machines   int
}

var (
	// happened is where the arithmetic reports to, or nil.
	happened map[string]bool
	// started is the first guard of each automatic row. Without it, a constructor takes none.
	started bool
)

func op[T int8 | uint8](site, operator string, x, y T) (result T) {
	exact := 0
	if y == 0 && (operator == "/" || operator == "%") {
		panic(site)
	}
	switch operator {
	case "+":
		result, exact = x+y, int(x)+int(y)
	case "-":
		result, exact = x-y, int(x)-int(y)
	case "*":
		result, exact = x*y, int(x)*int(y)
	case "/":
		result, exact = x/y, int(x)/int(y)
	case "%":
		result, exact = x%y, int(x)%int(y)
	case "<<":
		result, exact = x<<y, int(x)<<y
	}
	if int(result) != exact && happened != nil {
		happened["overflow "+site] = true
	}
	return result
}

// A claim has its line in the spec, and its states in the order of model.Claim.
type claim struct {
	line           int
	kind           string
	states         []string
	secondIsInside bool
}

// mostHeld is the longest queue that is followed.
const mostHeld = 2

type node[M any] struct {
	m M
	// passed has a bit for each claim.
	passed uint32
}

type searcher[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	report
	d      *fsm.Definition[M, S, E]
	claims []claim
	states map[string]S
	seen   map[string]bool
	queue  []node[M]
	moves  int
}

// search takes the events with kick first. That does nothing, so that the automatic rows of a new machine follow.
func search[M fsm.Machine[S], S fsm.State, E fsm.Event, D any](d *fsm.Definition[M, S, E], construct func(D) (M, error), states []S, events []E, given []string, mostMoves int, claims []claim) {
	s := &searcher[M, S, E]{report: report{Happened: map[string]bool{}}, d: d, claims: claims, states: map[string]S{}, seen: map[string]bool{}}
	for _, state := range states {
		s.states[state.String()] = state
	}
	var variants [][]E
	for _, e := range events[1:] {
		variants = append(variants, every(e, nil))
	}
	for _, data := range every(*new(D), given) {
		s.begin(func() (M, error) { return construct(data) }, events[0])
	}
	started = true
	for ; len(s.queue) > 0 && s.moves < mostMoves; s.queue = s.queue[1:] {
		s.visit(s.queue[0], variants)
	}
	s.Exhaustive, s.Machines = len(s.queue) == 0, len(s.seen)
	if err := json.NewEncoder(os.Stdout).Encode(s.report); err != nil {
		panic(err)
	}
}

// every returns a struct with each value of some members, or for nil of all of them.
func every[T any](zero T, members []string) []T {
	all := []T{zero}
	for field := range reflect.TypeOf(zero).Fields() {
		if members != nil && !slices.Contains(members, field.Name) {
			continue
		}
		var more []T
		for _, old := range all {
			for n := range 256 {
				v := reflect.New(reflect.TypeOf(zero)).Elem()
				v.Set(reflect.ValueOf(old))
				if member := v.Field(field.Index[0]); member.Kind() != reflect.Bool {
					member.Set(reflect.ValueOf(n).Convert(field.Type))
				} else if n < 2 {
					member.SetBool(n == 1)
				} else {
					break
				}
				more = append(more, v.Interface().(T))
			}
		}
		all = more
	}
	return all
}

func (s *searcher[M, S, E]) notePanic() {
	if site := recover(); site != nil {
		s.Happened["panic "+site.(string)] = true
	}
}

func (s *searcher[M, S, E]) begin(construct func() (M, error), kick E) {
	defer s.notePanic()
	started, happened = false, map[string]bool{}
	m, err := construct()
	if err != nil {
		return
	}
	for wrap := range happened {
		s.Happened[wrap] = true
	}
	started = true
	first := fsm.Move[M, S, E]{After: m}
	if m.IsFinal() {
		s.arrive(0, first)
	} else if move, err := s.apply(m, kick); err == nil {
		s.arrive(0, append([]fsm.Move[M, S, E]{first}, move.Steps...)...)
	}
}

func (s *searcher[M, S, E]) apply(m M, e E) (move fsm.Move[M, S, E], err error) {
	defer s.notePanic()
	s.moves, happened, err = s.moves+1, s.Happened, errors.New("it panics")
	move, err = s.d.Apply(m, e)
	if errors.Is(err, fsm.ErrUnsettled) {
		s.moves += 1000
		s.Happened["endless-move"] = true
	}
	if rejection, _ := errors.AsType[*fsm.Rejection](err); errors.Is(err, fsm.ErrInvariant) {
		s.Happened["invariant "+rejection.Reason()] = true
	}
	if err == nil && len(move.Steps) == 0 {
		move.Steps = []fsm.Move[M, S, E]{move}
	}
	return move, err
}

func (s *searcher[M, S, E]) visit(n node[M], variants [][]E) {
	func() {
		defer s.notePanic()
		happened = nil
		s.d.Available(n.m)
	}()
	isStuck := !n.m.IsFinal()
	for _, events := range variants {
		for _, e := range events {
			move, err := s.apply(n.m, e)
			if errors.Is(err, fsm.ErrIllegal) {
				break
			}
			if err == nil {
				isStuck = isStuck && (move.Ignored || move.Deferred)
				s.arrive(n.passed, move.Steps...)
			}
		}
	}
	if isStuck {
		s.Happened["stuck "+n.m.State().String()] = true
	}
}

// arrive follows the steps of a move that has been accepted.
func (s *searcher[M, S, E]) arrive(passed uint32, steps ...fsm.Move[M, S, E]) {
	for _, step := range steps {
		for _, row := range append(step.Rows, step.Row) {
			s.Happened[fmt.Sprint("row ", row)] = true
		}
		for i, c := range s.claims {
			a, b := s.states[c.states[0]], s.states[c.states[1]]
			before, breaks := passed&(1<<i) != 0, step.After.In(a) && step.After.In(b)
			switch c.kind {
			case "never":
				breaks = before && slices.Contains(step.Entered, b) || c.secondIsInside && step.After.In(b)
			case "only_through":
				breaks, a = step.After.In(a) && !step.After.In(b) && !before, b
			}
			if c.kind != "never_together" && step.After.In(a) {
				passed |= 1 << i
			}
			if breaks {
				s.Happened[fmt.Sprint("claim ", c.line)] = true
			}
		}
	}
	m := steps[len(steps)-1].After
	data := reflect.ValueOf(m).FieldByName("data")
	if held := data.FieldByName("Deferred"); held.IsValid() && held.Len() > mostHeld {
		return
	}
	key := string(appendKey(fmt.Append(nil, uint16(m.State()), passed), data))
	if !s.seen[key] {
		s.seen[key], s.queue = true, append(s.queue, node[M]{m, passed})
	}
}

func appendKey(key []byte, v reflect.Value) []byte {
	switch {
	case v.CanInt():
		return append(key, byte(v.Int()))
	case v.CanUint():
		return append(key, byte(v.Uint()))
	case v.Kind() == reflect.Bool && v.Bool():
		return append(key, 1)
	case v.Kind() == reflect.Interface:
		return appendKey(append(key, v.Elem().Type().Name()...), v.Elem())
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			key = appendKey(key, v.Field(i))
		}
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			key = appendKey(key, v.Index(i))
		}
	}
	return append(key, 0)
}
