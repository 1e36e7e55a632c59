// Package browser tests the console and the simulator in Chromium. Each Go test starts
// a server, and runs a script that uses it as a person would.
//
// With FSMKIT_SCREENSHOTS set to a directory, the scripts save each page there: light, dark and narrow.
// A benchmark measures the pages of large stores.
package browser

//go:generate go tool fsmgen generate ../../console/internal/order/order.yaml
