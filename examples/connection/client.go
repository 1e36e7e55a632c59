package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

//go:generate go tool fsmgen generate --tests link.yaml

// A Client sends lines over a connection that exists only in the state up.
type Client struct {
	inst *fsm.Instance[Link, LinkState, LinkEvent]
	dial func() (net.Conn, error)
}

// NewClient returns a client for a new link, or for one that was loaded.
func NewClient(ctx context.Context, link Link, dial func() (net.Conn, error)) (*Client, error) {
	inst := fsm.NewInstance(LinkMachine, link)
	// However the state is left, its connection is closed.
	inst.OnExit(LinkStateUp, func(_ context.Context, m LinkMove) {
		if conn := m.Before.Data().Conn; conn != nil {
			conn.Close()
		}
	})
	// A link that was saved while up has come back without its connection.
	if err := inst.Fire(ctx, LinkEventDrop{}); err != nil {
		return nil, errors.Join(err, inst.Close())
	}
	return &Client{inst: inst, dial: dial}, nil
}

// Send writes a line, connecting first if need be.
func (c *Client) Send(ctx context.Context, line string) error {
	err := c.write(ctx, line)
	if !errors.Is(err, fsm.ErrIllegal) {
		return err
	}
	conn, err := c.dial()
	if err != nil {
		return err
	}
	if c.inst.Fire(ctx, LinkEventConnect{Conn: conn}) != nil {
		conn.Close() // another Send was quicker, or write is about to say what is wrong
	}
	return c.write(ctx, line)
}

// write counts the line only if it is written, and the idle timeout cannot take
// the connection away meanwhile.
func (c *Client) write(ctx context.Context, line string) error {
	var broken net.Conn
	err := c.inst.FireIf(ctx, LinkEventSend{}, func(m LinkMove) error {
		conn := m.Before.Data().Conn
		err := conn.SetWriteDeadline(time.Now().Add(time.Second))
		if err == nil {
			_, err = fmt.Fprintln(conn, line)
		}
		if err != nil {
			broken = conn
		}
		return err
	})
	if broken != nil {
		c.drop(context.WithoutCancel(ctx), broken)
	}
	return err
}

// drop takes the link down, unless it has a newer connection by now.
func (c *Client) drop(ctx context.Context, conn net.Conn) {
	_ = c.inst.FireIf(ctx, LinkEventDrop{}, func(m LinkMove) error {
		if m.Before.Data().Conn != conn {
			return errors.New("already replaced")
		}
		return nil
	})
}

// Link returns the machine, for saving.
func (c *Client) Link() Link { return c.inst.Current() }

// Close closes the connection, if there is one, and stops the client.
func (c *Client) Close() error {
	return errors.Join(c.inst.Fire(context.Background(), LinkEventDrop{}), c.inst.Close())
}
