// Package bench measures generated machines against hand-written code and other
// libraries, and the generator against the size of its input. Nothing imports it.
//
// The program in report turns the output of its benchmarks into tables and a chart:
//
//	go test -run '^$' -bench . -count 3 ./bench | go run ./bench/report -svg chart.svg
package bench

//go:generate go tool fsmgen generate turnstile.yaml nested.yaml
