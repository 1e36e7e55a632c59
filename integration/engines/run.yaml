machine: run
data: {sum: int}
initial: first
states: {first: , second: , third: , done: {final: true}}
events: {stepped: {args: {result: int}}}
transitions:
  - {from: first, event: stepped, to: second, set: {sum: data.sum + event.result}}
  - {from: second, event: stepped, to: third, set: {sum: data.sum + event.result}}
  - {from: third, event: stepped, to: done, set: {sum: data.sum + event.result}}
