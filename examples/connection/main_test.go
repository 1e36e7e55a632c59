package main

import (
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"testing/synctest"
)

// The run ends only if the client has closed every connection.
func TestOutput(t *testing.T) {
	const want = `saved {"state":"up","version":6,"data":{"idle_limit":200000000,"sent":3}}
connection 1 carried [one two]
connection 2 carried [three]
connection 3 carried [four]
4 lines sent
`
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		if err := run(t.Context(), &out); err != nil || out.String() != want {
			t.Errorf("error %v, output:\n%s\nwant:\n%s", err, &out, want)
		}
	})
}

func TestAFailedWriteIsNotCountedAndDropsTheConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		link, err := NewLink(LinkData{})
		if err != nil {
			t.Fatal(err)
		}
		client, err := NewClient(t.Context(), link, func() (net.Conn, error) { return near, nil })
		if err != nil {
			t.Fatal(err)
		}
		defer client.Close()

		if err := client.Send(t.Context(), "nobody reads this"); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("Send gave %v, want a timeout", err)
		}
		if link := client.Link(); link.State() != LinkStateDown || link.Data().Sent != 0 {
			t.Errorf("the link is %s with %d sent, want down with 0", link.State(), link.Data().Sent)
		}
		if _, err := far.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			t.Errorf("the far end read %v, want EOF", err)
		}
	})
}
