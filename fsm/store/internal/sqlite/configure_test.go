package sqlite

import "testing"

func TestVersionsWithTheWALResetBugAreRefused(t *testing.T) {
	for _, version := range []string{"3.44.6", "3.44.10", "3.50.7", "3.51.3", "3.51.10", "3.53.0", "3.53", "3.100.0", "4.0.0"} {
		if !isSafe(version) {
			t.Errorf("%s is refused", version)
		}
	}
	for _, version := range []string{"3.9.2", "3.40.1", "3.44.5", "3.45.6", "3.49.7", "3.50.6", "3.51", "3.51.2", "2.50.7", "", "unknown"} {
		if isSafe(version) {
			t.Errorf("%q is accepted", version)
		}
	}
}
