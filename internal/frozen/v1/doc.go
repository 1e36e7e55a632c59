// Package parcel has a spec of the first release that uses every key, and a program for it.
// The program has to go on working after go generate.
package parcel

//go:generate go run ../../../cmd/fsmgen generate --tests parcel.yaml
