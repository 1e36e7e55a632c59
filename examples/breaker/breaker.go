package main

import (
	"context"
	"errors"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

//go:generate go tool fsmgen generate --tests circuit.yaml

// ErrOpen is the error of a call that the breaker turned away.
var ErrOpen = errors.New("the circuit is open")

// A Breaker guards the calls to one service. It is safe for concurrent use.
type Breaker struct {
	*fsm.Instance[Circuit, CircuitState, CircuitEvent]
}

// NewBreaker returns a breaker that opens for cooldown after threshold failures
// in a row.
func NewBreaker(threshold int, cooldown time.Duration) (Breaker, error) {
	circuit, err := NewCircuit(CircuitData{Threshold: threshold, Cooldown: cooldown})
	if err != nil {
		return Breaker{}, err
	}
	return Breaker{fsm.NewInstance(CircuitMachine, circuit)}, nil
}

// Do makes the call, unless the circuit is open.
func (b Breaker) Do(ctx context.Context, call func() error) error {
	// The call itself stays outside FireIf, where it would hold up all others.
	var trips int
	err := b.FireIf(ctx, CircuitEventAdmit{}, func(m CircuitMove) error {
		trips = m.After.Data().Trips
		return nil
	})
	if errors.Is(err, fsm.ErrIllegal) {
		return ErrOpen
	} else if err != nil {
		return err
	}

	ctx = context.WithoutCancel(ctx) // the result counts even if the caller has gone
	if err := call(); err != nil {
		return errors.Join(err, b.Fire(ctx, CircuitEventFail{Trips: trips}))
	}
	return b.Fire(ctx, CircuitEventSucceed{Trips: trips})
}
