package telemetry

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
	_ "modernc.org/sqlite"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/otelstore"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

func TestTraceOnSQLite(t *testing.T) {
	t.Parallel()
	testTrace(t, sqlstore.SQLite, "sqlite", filepath.Join(t.TempDir(), "shop.db")+"?_txlock=immediate&_pragma=busy_timeout(30000)")
}

func TestTraceOnPostgres(t *testing.T) {
	t.Parallel()
	testTrace(t, sqlstore.PostgreSQL, postgres.Driver, postgres.DSN(t))
}

func testTrace(t *testing.T, dialect sqlstore.Dialect, driver, dsn string) {
	ctx, spans, reader := t.Context(), tracetest.NewInMemoryExporter(), sdkmetric.NewManualReader()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSyncer(spans))
	mark := func(ctx context.Context, name string) {
		_, span := provider.Tracer("shop").Start(ctx, name)
		span.End()
	}
	db := must(sql.Open(driver, dsn))
	defer db.Close()
	plain := must(sqlstore.Open(ctx, db, dialect, OrderMachine, sqlstore.Options{Paused: true}))
	orders := must(otelstore.Wrap(OrderMachine, plain, otelstore.Options{
		TracerProvider: provider, MeterProvider: sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)),
	}))
	defer orders.Close()
	// A collection this early must not use the store, or the jobs would come too late.
	collect(t, reader)

	jobs := riverwork.New(plain)
	jobs.Work(OrderStateCharging, func(ctx context.Context, v riverwork.Visit[Order]) (OrderEvent, error) {
		if mark(ctx, "provider"); v.Attempt == 1 {
			return nil, errors.New("busy")
		}
		return OrderEventCharged{}, nil
	}, func(riverwork.Visit[Order], error) OrderEvent { return nil }, riverwork.Options{})
	sent := make(chan struct{}, 2)
	jobs.OnMove(func(m OrderMove) bool { return m.After.IsFinal() }, "email", func(ctx context.Context, _ riverwork.Notice[Order, OrderEvent]) error {
		mark(ctx, "mail")
		sent <- struct{}{}
		return nil
	}, riverwork.Options{})
	client := must(riverwork.Start(ctx, &river.Config{}, jobs))
	defer func() { _ = client.Stop(ctx) }()
	if shown := storeimpl.JobsOf(orders); shown == nil || shown != storeimpl.JobsOf(plain) {
		t.Error("the wrapper hides the jobs from the console")
	}

	must(plain.Create(ctx, store.Key{ID: "paying"}, must(NewOrder(OrderData{}))))
	must(plain.Create(ctx, store.Key{ID: "lapsing"}, must(NewOrder(OrderData{Patience: time.Millisecond}))))
	http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		ctx, span := provider.Tracer("shop").Start(r.Context(), "POST /checkout")
		defer span.End()
		must(orders.Fire(ctx, store.Key{ID: "paying"}, OrderEventCheckout{}))
	}).ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/checkout", nil))
	<-sent
	<-sent
	if err := client.Stop(ctx); err != nil {
		t.Fatal(err)
	}

	const want = `POST /checkout
  fire order
    work order (failed)
      provider
    work order
      provider
      notice order
        mail
timeout order
  notice order
    mail
`
	if got := tree(spans.GetSpans(), trace.SpanContext{}, ""); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	_ = plain.Close() // which waits for the hooks
	// Those of the request, the job and the timeout.
	if moves := collect(t, reader)["fsmkit.moves"].(metricdata.Sum[int64]).DataPoints; len(moves) != 3 {
		t.Errorf("the moves are %v", moves)
	}
}

// tree lists the descendants of parent. Roots are in the order of their names.
func tree(spans tracetest.SpanStubs, parent trace.SpanContext, indent string) string {
	children := slices.DeleteFunc(slices.Clone(spans), func(s tracetest.SpanStub) bool {
		return s.Parent.TraceID() != parent.TraceID() || s.Parent.SpanID() != parent.SpanID()
	})
	slices.SortFunc(children, func(a, b tracetest.SpanStub) int {
		if !parent.IsValid() {
			return strings.Compare(a.Name, b.Name)
		}
		return a.StartTime.Compare(b.StartTime)
	})
	var text strings.Builder
	for _, span := range children {
		if text.WriteString(indent + span.Name); span.Status.Code == codes.Error {
			text.WriteString(" (failed)")
		}
		text.WriteString("\n" + tree(spans, span.SpanContext, indent+"  "))
	}
	return text.String()
}

func collect(t *testing.T, reader sdkmetric.Reader) map[string]metricdata.Aggregation {
	var collected metricdata.ResourceMetrics
	if err := reader.Collect(t.Context(), &collected); err != nil {
		t.Fatal(err)
	}
	byName := map[string]metricdata.Aggregation{}
	for _, scope := range collected.ScopeMetrics {
		for _, m := range scope.Metrics {
			byName[m.Name] = m.Data
		}
	}
	return byName
}

func TestNeitherModuleNeedsTheOthersLibrary(t *testing.T) {
	t.Parallel()
	for module, unwanted := range map[string]string{"riverwork": "opentelemetry", "otelstore": "riverqueue"} {
		if required := scratch.Go(t, "../../fsm/store/"+module, "mod", "edit", "-print"); strings.Contains(required, unwanted) {
			t.Errorf("%s requires %s:\n%s", module, unwanted, required)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
