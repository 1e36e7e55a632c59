package testmachines

import "time"

// A Spy is called by each of the probe's expressions with the expression's
// name, so that a test can count the calls, decide a guard, or panic.
type Spy func(expression string) bool

func (s Spy) holds(expression string) bool { return s == nil || s(expression) }

func (s Spy) next(n int) int {
	s.holds("set")
	return n + 1
}

func (s Spy) second() time.Duration {
	s.holds("after")
	return time.Second
}
