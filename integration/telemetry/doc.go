// Package telemetry tests otelstore and riverwork together, on real databases. Neither
// module depends on the other. Only its tests import more than fsm.
package telemetry

//go:generate go tool fsmgen generate order.yaml
