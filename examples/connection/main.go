// Connection keeps a net.Conn in one state of a machine, declared in link.yaml.
// The field is transient, so the machine can still be saved.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"sync"
	"time"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	link, err := NewLink(LinkData{IdleLimit: 200 * time.Millisecond})
	if err != nil {
		return err
	}
	var server server
	if link, err = send(ctx, link, &server, "one", "two", "", "three"); err != nil {
		return err
	}

	saved, err := json.Marshal(link)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "saved %s\n", saved)
	var loaded Link
	if err := json.Unmarshal(saved, &loaded); err != nil {
		return err
	}
	if link, err = send(ctx, loaded, &server, "four"); err != nil {
		return err
	}

	server.connections.Wait()
	for i, lines := range server.received {
		fmt.Fprintf(out, "connection %d carried %v\n", i+1, *lines)
	}
	fmt.Fprintln(out, link.Data().Sent, "lines sent")
	return nil
}

// send runs a client, which idles at each empty line. It returns the link as it
// was after the last line.
func send(ctx context.Context, link Link, server *server, lines ...string) (Link, error) {
	client, err := NewClient(ctx, link, server.dial)
	if err != nil {
		return link, err
	}
	defer client.Close()
	for _, line := range lines {
		if line == "" {
			time.Sleep(2 * link.Data().IdleLimit)
		} else if err := client.Send(ctx, line); err != nil {
			return link, err
		}
	}
	return client.Link(), nil
}

// A server reads lines from in-memory connections until each is closed.
type server struct {
	connections sync.WaitGroup
	received    []*[]string // by connection
}

func (s *server) dial() (net.Conn, error) {
	near, far := net.Pipe()
	lines := new([]string)
	s.received = append(s.received, lines)
	s.connections.Go(func() {
		for scanner := bufio.NewScanner(far); scanner.Scan(); {
			*lines = append(*lines, scanner.Text())
		}
	})
	return near, nil
}
