package otelstore_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/otelstore"
	"github.com/fsmkit/fsmkit/fsm/store/otelstore/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store/storetest"
)

type orderStore = store.Store[order.Order, order.OrderState, order.OrderEvent]

var (
	key = store.Key{Namespace: "secret-shop", ID: "secret-id"}
	pay = order.OrderEventPay{Receipt: "secret-receipt"}
)

func newOrder(customer string) order.Order {
	return must(order.NewOrder(order.OrderData{Customer: customer}))
}

func newMemory() orderStore {
	return store.NewMemory(order.OrderMachine, store.MemoryOptions{History: true, OnError: func(context.Context, error) {}})
}

// A watched is a wrapped store and what it has reported.
type watched struct {
	orderStore
	t      *testing.T
	spans  *tracetest.SpanRecorder
	reader *sdkmetric.ManualReader
}

func watch(t *testing.T, s orderStore, options otelstore.Options) *watched {
	w := &watched{t: t, spans: tracetest.NewSpanRecorder(), reader: sdkmetric.NewManualReader()}
	options.TracerProvider = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(w.spans))
	options.MeterProvider = sdkmetric.NewMeterProvider(sdkmetric.WithReader(w.reader))
	w.orderStore = must(otelstore.Wrap(order.OrderMachine, s, options))
	t.Cleanup(func() { _ = w.Close() })
	return w
}

// describe leaves out the machine's name, once it has checked it.
func (w *watched) describe(attributes ...attribute.KeyValue) string {
	set := attribute.NewSet(attributes...)
	if name, _ := set.Value("fsmkit.machine.name"); name.AsString() != "order" {
		w.t.Errorf("%v lack the machine's name", attributes)
	}
	set, _ = set.Filter(func(kv attribute.KeyValue) bool { return kv.Key != "fsmkit.machine.name" })
	return strings.NewReplacer("fsmkit.", "", ".name=", "=").Replace(set.Encoded(attribute.DefaultEncoder()))
}

// metric returns a line for each point of the metrics whose names start with prefix.
func (w *watched) metric(prefix string) (lines []string) {
	var collected metricdata.ResourceMetrics
	if err := w.reader.Collect(w.t.Context(), &collected); err != nil {
		w.t.Fatal(err)
	}
	add := func(set attribute.Set, value any) {
		lines = append(lines, fmt.Sprint(w.describe(set.ToSlice()...), " ", value))
	}
	for _, scope := range collected.ScopeMetrics {
		for _, m := range scope.Metrics {
			if !strings.HasPrefix(m.Name, prefix) {
				continue
			}
			switch data := m.Data.(type) {
			case metricdata.Sum[int64]:
				for _, p := range data.DataPoints {
					add(p.Attributes, p.Value)
				}
			case metricdata.Gauge[int64]:
				for _, p := range data.DataPoints {
					add(p.Attributes, p.Value)
				}
			case metricdata.Histogram[float64]:
				for _, p := range data.DataPoints {
					add(p.Attributes, fmt.Sprint(p.Count, "×", p.Sum, m.Unit))
				}
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func (w *watched) ended() (lines []string) {
	for _, span := range w.spans.Ended() {
		line := span.Name() + ": " + w.describe(span.Attributes()...)
		if span.Status().Code == codes.Error {
			line += " failed"
		}
		lines = append(lines, line)
	}
	return lines
}

func want(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAWrappedStoreIsAStore(t *testing.T) {
	storetest.Run(t, storetest.Backend{New: func(*testing.T) storetest.Opener {
		return func(_ context.Context, def *storetest.Definition, options storetest.Options) (storetest.Store, error) {
			s := store.NewMemory(def, store.MemoryOptions{Policy: options.Policy, History: true, OnError: options.OnError})
			return otelstore.Wrap(def, s, otelstore.Options{
				TracerProvider: sdktrace.NewTracerProvider(),
				MeterProvider:  sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewManualReader())),
			})
		}
	}})
}

// By reflection, so that a method which store.Store gains is not forgotten.
func TestEveryOperationHasASpan(t *testing.T) {
	w := watch(t, newMemory(), otelstore.Options{})
	for method := range reflect.TypeFor[orderStore]().Methods() {
		if method.Type.NumIn() == 0 || method.Type.In(0) != reflect.TypeFor[context.Context]() {
			continue
		}
		args := []reflect.Value{reflect.ValueOf(t.Context())}
		for i := 1; i < method.Type.NumIn(); i++ {
			args = append(args, reflect.Zero(method.Type.In(i)))
		}
		w.spans.Reset()
		reflect.ValueOf(w.orderStore).MethodByName(method.Name).Call(args)
		operation := strings.ToLower(strings.TrimSuffix(strings.TrimSuffix(method.Name, "With"), "If"))
		operation = strings.Replace(operation, "next", "_next", 1)
		if spans := w.spans.Ended(); len(spans) != 1 || spans[0].Name() != operation+" order" {
			t.Errorf("%s has the spans %q", method.Name, w.ended())
		}
	}
}

func TestSpansAndMetrics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, ctx := watch(t, newMemory(), otelstore.Options{}), t.Context()
		must(w.Create(ctx, key, newOrder("secret-customer")))
		_, _ = w.Fire(ctx, key, order.OrderEventShip{})
		_, _ = w.Fire(ctx, key, order.OrderEventPay{})
		_, _ = w.FireWith(ctx, key, pay, store.FireOptions{Version: new(uint64(7))})
		must(w.FireWith(ctx, key, &pay, store.FireOptions{ID: "secret-request", Actor: "secret-actor"}))
		must(w.Fire(ctx, key, pay)) // ignored
		_, _ = w.Get(ctx, store.Key{ID: "none"})

		const entry = "entry.id=secret-id,entry.namespace=secret-shop,"
		want(t, w.ended(),
			"create order: "+entry+"entry.version=0,operation=create,state=unpaid",
			"fire order: "+entry+"entry.version=0,event=ship,operation=fire,refusal.type=illegal,state=unpaid",
			"fire order: "+entry+"entry.version=0,event=pay,operation=fire,refusal.type=guard,state=unpaid",
			"fire order: "+entry+"entry.version=0,event=pay,operation=fire,refusal.type=stale,state=unpaid",
			"fire order: "+entry+"entry.version=1,event=pay,operation=fire,state=paid",
			"fire order: "+entry+"entry.version=1,event=pay,operation=fire,state=paid",
			"get order: error.type=not_found,entry.id=none,operation=get failed")
		want(t, w.metric("fsmkit.creations"), "state=unpaid 1")
		want(t, w.metric("fsmkit.moves"), "event=pay,previous_state=unpaid,state=paid 1")
		want(t, w.metric("fsmkit.refusals"),
			"event=pay,refusal.type=guard,state=unpaid 1", "event=pay,refusal.type=stale,state=unpaid 1", "event=ship,refusal.type=illegal,state=unpaid 1")
		want(t, w.metric("fsmkit.operation.duration"), "error.type=not_found,operation=get 1×0s", "operation=create 1×0s", "operation=fire 5×0s")
		if all := strings.Join(w.metric(""), "\n"); strings.Contains(all, "secret") {
			t.Errorf("a metric has an id, data or an argument:\n%s", all)
		}
	})
}

func TestFailuresEndTheirSpans(t *testing.T) {
	w, ctx := watch(t, newMemory(), otelstore.Options{}), t.Context()
	k := store.Key{ID: "a"}
	must(w.Create(ctx, k, newOrder("")))
	w.spans.Reset()
	_, _ = w.Fire(ctx, k, (*order.OrderEventPay)(nil))
	_, _ = w.Get(ctx, store.Key{ID: "\xff"})
	_, _ = w.FireIf(ctx, k, pay, func(order.OrderMove) error { return errors.New("secret") })
	func() {
		defer func() { want(t, []string{fmt.Sprint(recover())}, "boom") }()
		_, _ = w.FireIf(ctx, k, pay, func(order.OrderMove) error { panic("boom") })
	}()
	want(t, w.ended(),
		"fire order: error.type=invalid,entry.id=a,operation=fire failed",
		"get order: error.type=invalid,entry.id=\uFFFD,operation=get failed",
		"fire order: error.type=_OTHER,entry.id=a,entry.version=0,event=pay,operation=fire,state=unpaid failed",
		"fire order: error.type=panic,entry.id=a,event=pay,operation=fire failed")
}

func TestATimeoutHasASpanAndADelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, ctx := watch(t, newMemory(), otelstore.Options{Attributes: []attribute.KeyValue{attribute.String("store", "eu")}}), t.Context()
		must(w.Create(ctx, store.Key{ID: "a"}, newOrder("")))
		time.Sleep(time.Second)
		must(w.Create(ctx, store.Key{ID: "b"}, newOrder("patient")))
		w.spans.Reset()
		// The check keeps the entry locked until its deadline is 3 seconds past.
		_, _ = w.FireIf(ctx, store.Key{ID: "a"}, pay, func(order.OrderMove) error {
			time.Sleep(time.Hour + 2*time.Second)
			return context.Canceled
		})
		synctest.Wait()
		want(t, slices.DeleteFunc(w.ended(), func(line string) bool { return !strings.HasPrefix(line, "timeout") }),
			"timeout order: error.type=_OTHER,entry.id=b,event=lapse,operation=timeout,previous_state=unpaid,timeout.delay=0,store=eu failed",
			"timeout order: entry.id=a,event=lapse,operation=timeout,previous_state=unpaid,timeout.delay=3,store=eu")
		want(t, w.metric("fsmkit.timeout.delay"),
			"error.type=_OTHER,event=lapse,previous_state=unpaid,store=eu 1×0s", "event=lapse,previous_state=unpaid,store=eu 1×3s")
		want(t, w.metric("fsmkit.moves"), "event=lapse,previous_state=unpaid,state=lapsed,store=eu 1")
	})
}

// foreign is a store of someone else's.
type foreign struct {
	orderStore
	counts atomic.Int32
	stuck  atomic.Bool
	takes  time.Duration
}

func (f *foreign) Count(ctx context.Context, query store.Query[order.OrderState]) (map[order.OrderState]int, error) {
	f.counts.Add(1)
	if f.stuck.Load() {
		<-ctx.Done()
	}
	time.Sleep(f.takes)
	return f.orderStore.Count(ctx, query)
}

func TestCountsByStateAreCached(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inner := &foreign{orderStore: newMemory()}
		w, ctx := watch(t, inner, otelstore.Options{}), t.Context()
		wantCounts := func(calls int32, lines ...string) {
			t.Helper()
			want(t, w.metric("fsmkit.entry.count"), lines...)
			want(t, []string{fmt.Sprint(inner.counts.Load(), " calls")}, fmt.Sprint(calls, " calls"))
		}
		must(w.Create(ctx, key, newOrder("")))
		must(w.Create(ctx, store.Key{ID: "b"}, newOrder("")))
		first := []string{"state=lapsed 0", "state=open 2", "state=paid 0", "state=shipped 0", "state=unpaid 2"}
		wantCounts(1, first...)
		must(w.Fire(ctx, key, pay))
		time.Sleep(time.Minute - 1)
		wantCounts(1, first...)
		time.Sleep(time.Nanosecond)
		wantCounts(2, "state=lapsed 0", "state=open 2", "state=paid 1", "state=shipped 0", "state=unpaid 1")

		time.Sleep(time.Minute)
		inner.stuck.Store(true)
		hurried, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		if err := w.reader.Collect(hurried, new(metricdata.ResourceMetrics)); err != nil || hurried.Err() != nil {
			t.Errorf("a count that is stuck has spoiled the collection: %v, %v", err, hurried.Err())
		}
		wantCounts(3)

		inner.stuck.Store(false)
		time.Sleep(time.Minute)
		_ = w.Close()
		wantCounts(3)
	})
}

// Prometheus's exporter collects under a context that has no deadline.
func TestASlowCountHoldsUpNoScrape(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := watch(t, &foreign{orderStore: newMemory(), takes: 20 * time.Second}, otelstore.Options{})
		must(w.Create(t.Context(), key, newOrder("")))
		start := time.Now()
		want(t, w.metric("fsmkit.entry.count"))
		want(t, []string{time.Since(start).String()}, "2s")
		time.Sleep(5 * time.Minute)
		want(t, w.metric("fsmkit.entry.count"), "state=lapsed 0", "state=open 1", "state=paid 0", "state=shipped 0", "state=unpaid 1")
	})
}

func TestFireNextNamesItsEntry(t *testing.T) {
	w := watch(t, newMemory(), otelstore.Options{})
	must(w.Create(t.Context(), key, newOrder("")))
	w.spans.Reset()
	must(w.FireNext(t.Context(), store.Query[order.OrderState]{AllNamespaces: true}, pay, store.FireOptions{}))
	_, _ = w.FireNext(t.Context(), store.Query[order.OrderState]{AllNamespaces: true}, pay, store.FireOptions{})
	want(t, w.ended(),
		"fire_next order: entry.id=secret-id,entry.namespace=secret-shop,entry.version=1,event=pay,operation=fire_next,state=paid",
		"fire_next order: event=pay,operation=fire_next,refusal.type=none_found")
}

func TestCountsCanBeTurnedOff(t *testing.T) {
	want(t, watch(t, newMemory(), otelstore.Options{CountInterval: -1}).metric("fsmkit.entry.count"))
}
