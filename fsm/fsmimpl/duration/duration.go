// Package duration reads a duration as a spec writes it, for the compiler and for the forms
// of the console. It is not for users, and imports only the standard library.
package duration

import (
	"math"
	"regexp"
	"time"
)

var withDays = regexp.MustCompile(`^([-+]?)([\d.]+)d([\d.].*)?$`)

// Parse is time.ParseDuration, with days of 24 hours at the front.
func Parse(text string) (time.Duration, bool) {
	parts := withDays.FindStringSubmatch(text)
	if parts == nil {
		d, err := time.ParseDuration(text)
		return d, err == nil
	}
	hours, daysErr := time.ParseDuration(parts[2] + "h")
	rest, restErr := time.ParseDuration("0s" + parts[3])
	if daysErr != nil || restErr != nil || hours > (math.MaxInt64-rest)/24 {
		return 0, false
	}
	if parts[1] == "-" {
		return -24*hours - rest, true
	}
	return 24*hours + rest, true
}
