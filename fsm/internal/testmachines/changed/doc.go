// Package changed holds generated machines whose specs say how to load what
// earlier ones stored. Only tests may import it.
package changed

//go:generate go run github.com/fsmkit/fsmkit/cmd/fsmgen generate --tests parcel.yaml order.yaml
