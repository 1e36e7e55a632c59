// Package otelstore reports what a store does to OpenTelemetry: a span for each
// operation, timeout and riverwork job, and metrics of moves, refusals, creations,
// late timeouts and entries by state. See [Wrap].
//
// A metric's attributes are names from the spec and this package's own words, and never
// ids, data or arguments.
//
// The package imports OpenTelemetry's API, fsm and store, and of their internals only core.
package otelstore
