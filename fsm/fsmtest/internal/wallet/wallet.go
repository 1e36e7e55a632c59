// Package wallet is the machine that package fsmtest's tests, examples and
// documentation use. Only tests may import it.
package wallet

//go:generate go run github.com/fsmkit/fsmkit/cmd/fsmgen generate --tests wallet.yaml

// A Payee is who is paid.
type Payee string

// isCode hides its constant from the generated tests.
func isCode(code string) bool { return code == "open sesame" }
