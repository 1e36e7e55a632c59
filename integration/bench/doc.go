// Package bench measures generated machines against hand-written code and other
// libraries, and the generator against the size of its input. Nothing imports it.
//
// The program in report turns the output of its benchmarks into tables and a
// chart. "make bench" runs both.
package bench

//go:generate go tool fsmgen generate turnstile.yaml nested.yaml printer.yaml copier.yaml
