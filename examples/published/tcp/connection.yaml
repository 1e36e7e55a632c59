# The transitions are those of RFC 9293, figure 5. The figure is a summary: it
# leaves out most resets and errors, and so does this spec.
machine: connection
doc: One end of a TCP connection.

initial: closed

states:
  - closed
  - listen
  - syn_sent
  - syn_received
  - established
  - fin_wait_1
  - fin_wait_2
  - closing
  - time_wait
  - close_wait
  - last_ack

events:
  # Calls by the user.
  passive_open:
  active_open:
  send:
  close:
  # Segments from the peer.
  rcv_syn:
  rcv_syn_ack:
  rcv_ack_of_syn:
  rcv_rst:
  rcv_fin:
  rcv_ack_of_fin:
  timeout_2msl: {go: Timeout2MSL, doc: Twice the maximum segment lifetime has passed.}

transitions:
  # Opening.
  - {from: closed, event: passive_open, to: listen}
  - {from: closed, event: active_open, to: syn_sent}
  - {from: listen, event: send, to: syn_sent}
  - {from: [listen, syn_sent], event: rcv_syn, to: syn_received}
  - {from: syn_sent, event: rcv_syn_ack, to: established}
  - {from: syn_received, event: rcv_ack_of_syn, to: established}
  - {from: syn_received, event: rcv_rst, to: listen}
  - {from: [listen, syn_sent], event: close, to: closed}

  # This end closes first.
  - {from: [syn_received, established], event: close, to: fin_wait_1}
  - {from: fin_wait_1, event: rcv_ack_of_fin, to: fin_wait_2}
  - {from: fin_wait_1, event: rcv_fin, to: closing}
  - {from: fin_wait_2, event: rcv_fin, to: time_wait}
  - {from: closing, event: rcv_ack_of_fin, to: time_wait}
  - {from: time_wait, event: timeout_2msl, to: closed}

  # The peer closes first.
  - {from: established, event: rcv_fin, to: close_wait}
  - {from: close_wait, event: close, to: last_ack}
  - {from: last_ack, event: rcv_ack_of_fin, to: closed}

claims:
  - {to: close_wait, only_through: established}
  - {to: time_wait, only_through: fin_wait_1}
