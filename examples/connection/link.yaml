machine: link
doc: A connection that is opened on demand and dropped when it is idle.

imports: [net, time]

data:
  idle_limit: time.Duration
  sent: {type: int, doc: Lines sent over all connections.}

initial: down

states:
  down:
  up:
    data:
      conn: {type: net.Conn, transient: true, doc: It is nil in a machine that was loaded.}
    timeout: {after: data.idle_limit, event: drop, reset_on: [send]}

events:
  connect:
    args:
      conn: {type: net.Conn, transient: true}
  send:
  drop:

transitions:
  - {from: down, event: connect, to: up}
  - from: up
    event: send
    guard: {if: data.conn != nil, else: the connection was lost in a restart}
    set: {sent: data.sent + 1}
  - {from: up, event: drop, to: down}
  - {from: down, event: drop, ignore: true}
