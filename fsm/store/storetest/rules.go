package storetest

import (
	"slices"
	"time"
)

// liveCases is how hooks and timeouts behave, wherever a machine lives. This package's own
// tests run it against fsm.Instance too, so of a store it uses only what an instance has.
var liveCases = slices.Concat(hookCases, backlogCases, timeoutCases)

// The bounds on the moves of one machine that wait for their hooks.
const (
	backlog     = 1024
	backlogWait = time.Second
)

// rules are all that the manual lets differ between a store and an instance.
type rules struct {
	// inARow is how many timeouts may be due at once before they rest.
	inARow int
	rest   time.Duration
	// retries means that a timeout which fails is tried again after a rest, and not dropped.
	retries bool
	// closeEndsContexts means that those of hooks end when Close is called.
	closeEndsContexts bool
	// closeGivesUp means that Close returns fsm.ErrBusy if hooks take too long.
	closeGivesUp bool
}

var storeRules = rules{inARow: 100, rest: time.Minute, retries: true, closeEndsContexts: true}
