package read

// A shape is a kind of map with fixed keys.
type shape struct {
	// noun is how messages refer to it.
	noun string
	keys []string
}

// Every key of the spec language.
var (
	machineShape = shape{"a spec", []string{
		"machine", "go", "doc", "imports", "types", "data", "initial", "states", "events",
		"transitions", "timeout", "invariants", "claims", "views",
	}}
	stateShape   = shape{"a state", []string{"doc", "go", "final", "data", "states", "initial", "parallel", "history", "timeout", "invariants", "was", "backfill", "allow", "use", "with", "events"}}
	eventShape   = shape{"an event", []string{"doc", "go", "args", "internal", "was", "allow"}}
	fieldShape   = shape{"a field", []string{"type", "doc", "go", "optional", "start", "now", "transient", "index", "was", "backfill", "retired", "omit_zero"}}
	valueShape   = shape{"an enum value", []string{"name", "go", "was"}}
	choiceShape  = shape{"a name with a condition", []string{"name", "if"}}
	rowShape     = shape{"a row", []string{"from", "event", "to", "guard", "set", "ignore", "local", "auto", "done", "defer", "doc"}}
	guardShape   = shape{"a guard", []string{"if", "in", "not_in", "else"}}
	timeoutShape = shape{"a timeout", []string{"after", "at", "event", "reset_on"}}
	claimShape   = shape{"a claim", []string{"from", "never", "to", "only_through", "never_together", "with_data"}}
)

// A misplacedKey is one that other statechart tools, or other maps of a spec, have.
type misplacedKey struct{ noun, key string }

// insteadOf says what to write in place of such a key.
var insteadOf = map[misplacedKey]string{
	{machineShape.noun, "parallel"}: "wrap the regions in one state with parallel: true, and make that the initial state",
	{machineShape.noun, "history"}:  "wrap the states in one parent, and add one such as {resume: {history: deep}} among them",
	{stateShape.noun, "type"}:       "write parallel: true, final: true or history: deep",
	{stateShape.noun, "regions"}:    "write parallel: true, and put the regions under states",
	{stateShape.noun, "on"}:         "write a row under transitions, with from, event and to",
	{stateShape.noun, "defer"}:      "write a row under transitions, with from, event and defer: true",
	{stateShape.noun, "always"}:     "write a row under transitions, with from, auto: true and to",
	{stateShape.noun, "after"}:      "write timeout: {after: 1h, event: expire}, and a row for that event",
	{rowShape.noun, "after"}:        "give the state a timeout, as in {after: 1h, event: expire}, and name that event here",
	{rowShape.noun, "always"}:       "write auto: true",
	{rowShape.noun, "in"}:           "write it in the guard, as in guard: {in: paid}",
	{rowShape.noun, "not_in"}:       "write it in the guard, as in guard: {not_in: paid}",
	{timeoutShape.noun, "to"}:       "a timeout fires an event, and a row for that event says where it leads",
}

// anyState is the one reserved name. In a row's from, it stands for each state
// that an unfinished machine can be in.
const anyState = "any"

// deferredField is the name of the field of the held events.
const deferredField = "deferred"

// The limits on a spec that show while it is read, which docs/limits.md states.
const (
	maxStates     = 65_535
	maxFields     = 10_000
	maxImports    = 200
	maxClaims     = 1_000
	maxNameBytes  = 200
	maxExprBytes  = 16 << 10
	maxStateDepth = 32
)
