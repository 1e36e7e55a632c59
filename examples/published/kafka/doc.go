// Package kafka is the lifecycle of a Kafka Streams task, as a spec: the
// smallest kind, with no data and no final state. It imports only fsm.
package kafka

//go:generate go tool fsmgen generate --tests task.yaml
