// Package testmachines holds the generated machines that the tests and
// examples of package fsm run on. Only tests may import it.
package testmachines

//go:generate go run github.com/fsmkit/fsmkit/cmd/fsmgen generate build.yaml call.yaml door.yaml editor.yaml gate.yaml inbox.yaml loan.yaml offer.yaml order.yaml probe.yaml record.yaml spinner.yaml ticket.yaml trail.yaml
