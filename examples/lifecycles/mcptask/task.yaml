# The statuses are those of the Tasks extension of the Model Context Protocol,
# version 2026-07-28. For a server that runs such tasks, see supervisor/mcptasks.
machine: task
doc: An MCP task, as its client sees it.

imports: [encoding/json, slices]

initial: working

states:
  working:
  input_required:
    data:
      keys: {type: "[]string", doc: The requests that have no response yet.}
  completed:
    doc: The request has a result, which may be a tool's error.
    final: true
    data: {result: json.RawMessage}
  failed:
    doc: The request ended in a JSON-RPC error.
    final: true
    data: {code: int, message: string}
  cancelled:
    final: true

events:
  ask:
    args: {keys: "[]string"}
  answer:
    args: {key: string}
  complete:
    args: {result: json.RawMessage}
  fail:
    args: {code: int, message: string}
  cancel:

transitions:
  - from: working
    event: ask
    to: input_required
    guard: {if: len(event.keys) > 0, else: there is nothing to ask}

  - from: input_required
    event: answer
    to: working
    guard: len(without(data.keys, event.key)) == 0
  - from: input_required
    event: answer
    guard: slices.Contains(data.keys, event.key)
    set:
      keys: without(data.keys, event.key)

  - {from: any, event: complete, to: completed}
  - {from: any, event: fail, to: failed}
  - {from: any, event: cancel, to: cancelled}

  # The protocol acknowledges an answer that nothing waits for, and a late cancel.
  - {from: [working, input_required], event: answer, ignore: true}
  - {from: [completed, failed, cancelled], event: [answer, cancel], ignore: true}
