// Breaker is a circuit breaker, declared in circuit.yaml, in front of a service
// that is down for a while.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	breaker, err := NewBreaker(2, 150*time.Millisecond)
	if err != nil {
		return err
	}
	defer breaker.Close()

	calls := 0
	service := func() error {
		calls++
		if calls <= 3 {
			return errors.New("the service is down")
		}
		return nil
	}
	for range 6 {
		before, result := breaker.Current().State(), "ok"
		if err := breaker.Do(ctx, service); err != nil {
			result = err.Error()
		}
		fmt.Fprintf(out, "%-6s -> %-6s  %s\n", before, breaker.Current().State(), result)
		time.Sleep(100 * time.Millisecond)
	}
	return nil
}
