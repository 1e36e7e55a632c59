// Job runs work with retries, backoff, a heartbeat timeout and a grace period
// for cancelling. All four are declared in job.yaml, which build.yaml uses
// for each of its steps.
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

var limits = Limits{
	Attempts:   3,
	Heartbeat:  300 * time.Millisecond,
	FirstDelay: 100 * time.Millisecond,
	MaxDelay:   time.Second,
	Grace:      200 * time.Millisecond,
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	fmt.Fprintln(out, "A job that fails, then stalls, then works:")
	if _, err := Run(ctx, limits, flaky, printMoves(out)); err != nil {
		return err
	}

	fmt.Fprintln(out, "A job that is cancelled and takes no notice:")
	ctx, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	_, err := Run(ctx, limits, deaf, printMoves(out))
	return err
}

func flaky(ctx context.Context, attempt int, heartbeat func()) error {
	switch attempt {
	case 1:
		return errors.New("connection refused")
	case 2:
		<-ctx.Done()
		return ctx.Err()
	default:
		time.Sleep(200 * time.Millisecond)
		heartbeat()
		time.Sleep(200 * time.Millisecond)
		return nil
	}
}

func deaf(context.Context, int, func()) error {
	time.Sleep(time.Minute)
	return nil
}

func printMoves(out io.Writer) func(context.Context, JobMove) {
	began := time.Now()
	return func(_ context.Context, m JobMove) {
		fmt.Fprintf(out, "  %.1fs %-9s -> %s", time.Since(began).Seconds(), m.Event.EventName(), m.After.State())
		if problem := m.After.Data().Problem; problem != "" && !m.After.In(JobStateRunning) {
			fmt.Fprintf(out, " (%s)", problem)
		}
		fmt.Fprintln(out)
	}
}
