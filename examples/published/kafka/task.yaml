# The transitions are those of Task.State in Apache Kafka, at commit 1eb7644:
# streams/src/main/java/org/apache/kafka/streams/processor/internals/Task.java
machine: task
doc: A Kafka Streams task. It has no final state, since a closed task can be revived.

initial: created
states: [created, restoring, running, suspended, closed]

# Kafka names only the state to go to, so the events are named after those.
transitions:
  - {from: [created, suspended], event: to_restoring, to: restoring}
  - {from: restoring, event: to_running, to: running}
  - {from: [created, restoring, running], event: to_suspended, to: suspended}
  - {from: suspended, event: to_closed, to: closed}
  - {from: closed, event: to_created, to: created}

claims:
  - {to: running, only_through: restoring}
  - {to: closed, only_through: suspended}
