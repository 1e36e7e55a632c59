package postgres

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// A Proxy passes connections on the loopback interface to the server that the tests use.
type Proxy struct {
	// DSN leads through the proxy.
	DSN string
	// failovers counts the calls of GoSilent.
	failovers atomic.Int64
}

// NewProxy returns a proxy to the server of dsn. It closes its connections when the test ends.
func NewProxy(t testing.TB, dsn string) *Proxy {
	t.Helper()
	config, err := pgconn.ParseConfig(dsn)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	through, err := url.Parse(dsn)
	if err != nil {
		t.Fatal(err)
	}
	query := through.Query()
	query.Set("host", "127.0.0.1")
	query.Set("port", strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	through.RawQuery = query.Encode()
	p := &Proxy{DSN: through.String()}

	var relays sync.WaitGroup
	life, end := context.WithCancel(context.Background())
	t.Cleanup(func() {
		end()
		_ = listener.Close()
		relays.Wait()
	})
	relays.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial(pgconn.NetworkAddress(config.Host, config.Port))
			if err != nil {
				_ = client.Close()
				continue
			}
			context.AfterFunc(life, func() { _ = errors.Join(client.Close(), server.Close()) })
			born := p.failovers.Load()
			relays.Go(func() { p.relay(client, server, born) })
			relays.Go(func() { p.relay(server, client, born) })
		}
	})
	return p
}

// GoSilent makes the open connections carry nothing more, without closing them, as a failover does.
// New ones work.
func (p *Proxy) GoSilent() { p.failovers.Add(1) }

func (p *Proxy) relay(from, to net.Conn, born int64) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if p.failovers.Load() != born {
			_, _ = io.Copy(io.Discard, from)
			return
		}
		if _, failed := to.Write(buffer[:n]); err != nil || failed != nil {
			_ = to.Close()
			return
		}
	}
}
