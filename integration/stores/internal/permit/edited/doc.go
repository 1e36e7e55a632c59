// Package edited has the permit of package first with its timeouts in the other order, a region
// that is backfilled as final, and a row for when all regions are done.
package edited

//go:generate go tool fsmgen generate permit.yaml
