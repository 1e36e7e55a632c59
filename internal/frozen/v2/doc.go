// Package claim is frozen output of version 2, from a spec that uses every key which
// version 1 lacks.
package claim
