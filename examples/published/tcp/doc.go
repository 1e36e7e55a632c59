// Package tcp is the TCP connection state diagram of RFC 9293, as a spec. It
// imports only fsm.
package tcp

//go:generate go tool fsmgen generate --tests connection.yaml
