package main

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOutput(t *testing.T) {
	const want = `closed -> closed  the service is down
closed -> open    the service is down
open   -> open    the circuit is open
ready  -> open    the service is down
open   -> open    the circuit is open
ready  -> closed  ok
`
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		if err := run(t.Context(), &out); err != nil || out.String() != want {
			t.Errorf("error %v, output:\n%s\nwant:\n%s", err, &out, want)
		}
	})
}

func TestSlowCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		breaker, err := NewBreaker(1, time.Minute)
		if err != nil {
			t.Fatal(err)
		}
		defer breaker.Close()
		call := func(takes time.Duration, result error) {
			go breaker.Do(t.Context(), func() error { time.Sleep(takes); return result }) //nolint:errcheck // the state tells
			synctest.Wait()
		}
		after := func(wait time.Duration, want CircuitState, why string) {
			time.Sleep(wait)
			synctest.Wait()
			if got := breaker.Current().State(); got != want {
				t.Errorf("state %s, want %s: %s", got, want, why)
			}
		}

		call(70*time.Second, nil)
		call(0, errors.New("down"))
		after(time.Minute, CircuitStateReady, "it has cooled down")
		call(90*time.Second, nil)
		if err := breaker.Do(t.Context(), func() error { return nil }); !errors.Is(err, ErrOpen) {
			t.Errorf("a second probe gave %v, want ErrOpen", err)
		}
		after(10*time.Second, CircuitStateProbing, "a call from before the trip is no probe")
		after(50*time.Second, CircuitStateOpen, "the probe took too long")
		after(30*time.Second, CircuitStateOpen, "its result came too late")
	})
}
