// Package first has a loan with a reminder, a fine, a history and an automatic row.
package first

//go:generate go tool fsmgen generate loan.yaml
