// Package seeded makes this module's property tests repeatable. Import it for
// its effect, from test files only.
//
// rapid then starts from a fixed seed, unless RAPID_SEED or -rapid.seed gives
// another. Zero asks for a random one.
package seeded

import (
	"flag"
	"os"

	_ "pgregory.net/rapid" // declares the flag
)

func init() {
	if os.Getenv("RAPID_SEED") == "" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			panic(err)
		}
	}
}
