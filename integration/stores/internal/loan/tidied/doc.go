// Package tidied has the edited loan without its former name.
package tidied

//go:generate go tool fsmgen generate loan.yaml
