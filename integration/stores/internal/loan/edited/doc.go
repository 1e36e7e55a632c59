// Package edited has that loan with another timeout, a renamed state and a lower guard.
package edited

//go:generate go tool fsmgen generate loan.yaml
