// Package operation holds the settings that fsmkit's own packages give to one
// operation of a store. They travel in its context, so they pass through a user's
// wrapper, and they do not reach the operation's hooks.
//
// It is not for users, and imports only the standard library.
package operation

import (
	"context"
	"reflect"
	"sync"
)

// A Key is what a setting is found under in a context.
type Key int

const (
	postponeKey Key = iota
	quickKey
	historyKey
)

// Postponed holds the hooks that operations have left to run.
type Postponed struct {
	mu   sync.Mutex
	runs []func()
}

// PostponeHooks returns a context under which operations return as soon as they have
// committed. [Postponed.Run] must follow, and runs their hooks.
func PostponeHooks(ctx context.Context) (context.Context, *Postponed) {
	p := new(Postponed)
	return context.WithValue(ctx, postponeKey, p), p
}

// Postponing returns where an operation under ctx leaves its hooks, or nil.
func Postponing(ctx context.Context) *Postponed {
	p, _ := ctx.Value(postponeKey).(*Postponed)
	return p
}

// Add leaves run for later.
func (p *Postponed) Add(run func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.runs = append(p.runs, run)
}

// Pending reports whether Run has anything to do.
func (p *Postponed) Pending() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.runs) > 0
}

// Run runs the hooks as the operations would have.
func (p *Postponed) Run() {
	p.mu.Lock()
	runs := p.runs
	p.runs = nil
	p.mu.Unlock()
	for _, run := range runs {
		run()
	}
}

// QuickCheck returns a context that says of the FireIf function check that it never waits, and
// may be called again and on another goroutine. Its move can then share a transaction.
func QuickCheck(ctx context.Context, check any) context.Context {
	return context.WithValue(ctx, quickKey, reflect.ValueOf(check).Pointer())
}

// IsQuickCheck reports whether ctx says that of check. It goes by the function's code, so it
// is false if a wrapper of the store has passed on the context with a function of its own.
func IsQuickCheck(ctx context.Context, check any) bool {
	code, ok := ctx.Value(quickKey).(uintptr)
	return ok && code == reflect.ValueOf(check).Pointer()
}

// LimitHistory returns a context under which a new entry has limit as its MaxHistory, unless its
// own policy or the store's sets one.
func LimitHistory(ctx context.Context, limit int) context.Context {
	return context.WithValue(ctx, historyKey, limit)
}

// HistoryLimit returns that limit, or zero.
func HistoryLimit(ctx context.Context) int {
	limit, _ := ctx.Value(historyKey).(int)
	return limit
}
