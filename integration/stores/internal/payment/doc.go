// Package payment has events whose times are filled in, and one that carries raw JSON.
package payment

//go:generate go tool fsmgen generate payment.yaml
