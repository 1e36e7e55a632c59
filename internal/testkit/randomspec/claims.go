package randomspec

import (
	"fmt"
	"slices"
)

// drawClaims draws many, most of them false. Machine.Parse keeps those that pass.
func (d *drawing) drawClaims() {
	states := d.uncrowded()
	for range 60 {
		pair := sample(d.dice, states, 2)
		c := claim{pick(d.dice, []string{never, onlyThrough, neverTogether}), pair[0], pair[1]}
		if c.key == neverTogether {
			// Other pairs are apart, or together, by the shape of the tree alone.
			beside := filter(states, c.a.beside)
			if len(beside) == 0 {
				continue
			}
			c.b = pick(d.dice, beside)
		}
		if !slices.Contains(d.claims, c) {
			d.claims = append(d.claims, c)
		}
	}
}

func (c claim) String() string { return fmt.Sprintf("%s(%s, %s)", c.key, c.a, c.b) }

// follow reports whether a path from the initial state reaches the claim's first state,
// and whether it breaks the claim. States that a move only passes through count.
func (c claim) follow(path []step) (reached, broken bool) {
	passed := false
	for _, s := range path {
		a, b := slices.Contains(s.after.active, c.a), slices.Contains(s.after.active, c.b)
		passed = passed || b
		switch c.key {
		case never:
			broken = broken || reached && slices.Contains(s.entered, c.b)
		case onlyThrough:
			broken = broken || a && !passed
		case neverTogether:
			broken = broken || a && b
		}
		reached = reached || a
	}
	return reached, broken
}

func (in *interpreter) brokenClaims() (names []string) {
	for _, c := range in.claims {
		reached, broken := c.follow(in.path)
		in.features.addIf(neverFollowed, reached && c.key == never)
		in.features.addIf(onlyThroughFollowed, reached && c.key == onlyThrough)
		in.features.addIf(neverTogetherFollowed, reached && c.key == neverTogether)
		if broken {
			names = append(names, c.String())
		}
	}
	return names
}
