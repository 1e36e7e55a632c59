package otelstore_test

import (
	"context"
	"fmt"
	"log"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/otelstore"
	"github.com/fsmkit/fsmkit/fsm/store/otelstore/internal/order"
)

func ExampleWrap() {
	ctx, spans := context.Background(), tracetest.NewInMemoryExporter()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSyncer(spans))

	plain := store.NewMemory(order.OrderMachine, store.MemoryOptions{})
	orders, err := otelstore.Wrap(order.OrderMachine, plain, otelstore.Options{TracerProvider: provider})
	if err != nil {
		log.Fatal(err)
	}
	defer orders.Close()

	key := store.Key{ID: "A-1"}
	_, _ = orders.Create(ctx, key, newOrder("ann"))
	_, _ = orders.Fire(ctx, key, order.OrderEventShip{})

	for _, span := range spans.GetSpans() {
		fmt.Println(span.Name)
	}
	for _, attribute := range spans.GetSpans()[1].Attributes {
		fmt.Printf("  %s = %v\n", attribute.Key, attribute.Value.AsInterface())
	}
	// Output:
	// create order
	// fire order
	//   fsmkit.machine.name = order
	//   fsmkit.entry.id = A-1
	//   fsmkit.operation.name = fire
	//   fsmkit.event.name = ship
	//   fsmkit.state.name = unpaid
	//   fsmkit.entry.version = 0
	//   fsmkit.refusal.type = illegal
}
