package source

// A Rule names a kind of finding. Specs and scripts depend on these names, and
// docs/findings.md explains each one.
type Rule string

// Errors.
const (
	Syntax          Rule = "syntax"
	NeedsQuotes     Rule = "needs-quotes"
	Limit           Rule = "limit"
	UnknownKey      Rule = "unknown-key"
	DuplicateKey    Rule = "duplicate-key"
	MissingKey      Rule = "missing-key"
	BadValue        Rule = "bad-value"
	UnknownName     Rule = "unknown-name"
	DuplicateName   Rule = "duplicate-name"
	NameClash       Rule = "name-clash"
	UnreachableRow  Rule = "unreachable-row"
	FinalMove       Rule = "final-move"
	UnsuppliedField Rule = "unsupplied-field"
	BadTimeout      Rule = "bad-timeout"
	SetTwice        Rule = "set-twice"
	EndlessMove     Rule = "endless-move"
	FalseClaim      Rule = "false-claim"
	BadUse          Rule = "bad-use"
	BadImport       Rule = "bad-import"
	TypeError       Rule = "type-error"
)

// Warnings.
const (
	UnreachableState Rule = "unreachable-state"
	DeadEnd          Rule = "dead-end"
	CannotFinish     Rule = "cannot-finish"
	UnusedEvent      Rule = "unused-event"
	UnsavableField   Rule = "unsavable-field"
	ZeroTimeout      Rule = "zero-timeout"
	MissingSpace     Rule = "missing-space"
	ImpureExpression Rule = "impure-expression"
	NestedTimeout    Rule = "nested-timeout"
	RestartsParallel Rule = "restarts-parallel"
	FalseCondition   Rule = "false-condition"
	UnusedHistory    Rule = "unused-history"
	AlwaysHeld       Rule = "always-held"
)

// What fsmgen prove finds. It reports a claim as FalseClaim, and an endless move as EndlessMove.
const (
	BrokenInvariant Rule = "invariant"
	Stuck           Rule = "stuck"
	Panic           Rule = "panic"
	Overflow        Rule = "overflow"
	DeadRow         Rule = "dead-row"
)

// The rules that allow can waive.
var (
	StateWarnings = []Rule{UnreachableState, DeadEnd, CannotFinish, UnsavableField, ZeroTimeout, ImpureExpression, NestedTimeout, RestartsParallel, FalseCondition, UnusedHistory, AlwaysHeld, Overflow, DeadRow}
	EventWarnings = []Rule{UnusedEvent, UnsavableField, ImpureExpression, Overflow, DeadRow}
)
