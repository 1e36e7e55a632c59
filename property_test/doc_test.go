// Package property_test holds the properties of the task machine and of the
// generator. It has no code but its tests, and nothing imports it.
//
// Both are held to references that share no code with the compiler: the task
// machine to a model of the lifecycle, and the machines of random specs to an
// interpreter. Specs are numbered, and a number always gives the same spec:
//
//	go test ./property_test -run Generator -specs 1000 -timeout 0   # many more
//	go test ./property_test -run Generator -specs 1 -first-spec 713 # one again
package property_test

import _ "github.com/fsmkit/fsmkit/internal/testkit/seeded"
