# The transitions are those of RMContainerImpl.java in Apache Hadoop's YARN
# resource manager, at commit 8d15006.
machine: container
doc: A YARN container, as the resource manager sees it.

initial: new

states:
  new:
  reserved:
  allocated:
  acquired:
  running:
  completed: {final: true}
  expired: {final: true}
  released: {final: true}
  killed: {final: true}

events:
  reserved:
  start:
  acquired:
  launched:
  acquire_updated_container:
  nm_done_change_resource: {go: NMDoneChangeResource}
  finished:
  expire:
  released:
  kill:
  recover:
    doc: After a restart, a node reports a container that it already has.
    args:
      complete: {type: bool, doc: Whether the container has ended on the node.}

transitions:
  - {from: [new, reserved], event: reserved, to: reserved}
  - {from: [new, reserved], event: start, to: allocated}
  - {from: [new, allocated, acquired], event: acquired, to: acquired}
  - {from: acquired, event: launched, to: running}
  - {from: running, event: [acquire_updated_container, nm_done_change_resource], to: running}
  - {from: running, event: [reserved, acquired], ignore: true}

  - {from: new, event: recover, to: completed, guard: event.complete}
  - {from: new, event: recover, to: running}

  - {from: [acquired, running], event: finished, to: completed}
  - {from: [allocated, acquired], event: expire, to: expired}
  - {from: [reserved, acquired, running], event: released, to: released}
  - {from: any, event: kill, to: killed}

  # Each final state swallows some late events, and refuses the rest.
  - {from: completed, event: [expire, released, kill], ignore: true}
  - {from: expired, event: [released, kill], ignore: true}
  - {from: released, event: [finished, expire, released, kill], ignore: true}
  - {from: killed, event: [acquired, finished, expire, released, kill], ignore: true}
