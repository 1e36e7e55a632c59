package deep

import (
	"context"
	"errors"
	"io"
	"net"
	"reflect"
	"time"
)

// standIns serve for the interfaces that they implement.
var standIns = []struct {
	value reflect.Value
	is    string
}{
	{reflect.ValueOf(errors.New("an error")), `errors.New("an error")`},
	{reflect.ValueOf(context.Background()), "context.Background()"},
	{reflect.ValueOf(new(idleConn)), "a stand-in that reads nothing and discards what is written"},
	{reflect.ValueOf(idleConn{}.LocalAddr()), "a stand-in address"},
}

// StandIn returns a value that does nothing, for an interface, a func or a channel, and says what
// it is. The value is invalid if there is none.
func StandIn(t reflect.Type) (v reflect.Value, is string) {
	switch t.Kind() {
	case reflect.Func:
		v, is = reflect.MakeFunc(t, func([]reflect.Value) (results []reflect.Value) {
			for result := range t.Outs() {
				results = append(results, reflect.Zero(result))
			}
			return results
		}), "a stand-in that returns zero values"
	case reflect.Chan:
		v, is = reflect.MakeChan(reflect.ChanOf(reflect.BothDir, t.Elem()), 1), "an empty channel"
	case reflect.Interface:
		for _, candidate := range standIns {
			if !v.IsValid() && candidate.value.Type().Implements(t) {
				v, is = candidate.value, candidate.is
			}
		}
	}
	return v, is
}

// An idleConn is a net.Conn that is connected to nothing.
type idleConn struct{}

func (idleConn) Read([]byte) (int, error)         { return 0, io.EOF }
func (idleConn) Write(p []byte) (int, error)      { return len(p), nil }
func (idleConn) Close() error                     { return nil }
func (idleConn) LocalAddr() net.Addr              { return &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1), Port: 1} }
func (idleConn) RemoteAddr() net.Addr             { return &net.TCPAddr{IP: net.IPv4(192, 0, 2, 2), Port: 2} }
func (idleConn) SetDeadline(time.Time) error      { return nil }
func (idleConn) SetReadDeadline(time.Time) error  { return nil }
func (idleConn) SetWriteDeadline(time.Time) error { return nil }
