# Every kind of box, note and arrow.
machine: lift
imports: [time]
data: {load: int, trips: int, patience: time.Duration}
timeout: {after: 720h, event: inspect}
initial: idle
states:
  in_service:
    initial: idle
    timeout: {after: 1m, event: stall, reset_on: [ping, call]}
    states:
      stopped:
        initial: idle
        states:
          idle:
          open:
            timeout: {after: data.patience, event: close}
      moving:
        initial: up
        states: [up, down]
  stuck:
  inspected:
  scrapped: {final: true}
events:
  call:
  arrive:
  close:
  weigh: {args: {kilograms: int}}
  ping:
  stall:
  reset:
  repair:
  inspect:
  alarm:
  scrap:
transitions:
  - {from: idle, event: call, guard: data.load > 0, to: up}
  - {from: idle, event: call, to: down}
  - {from: open, event: call, to: open}
  - {from: moving, event: arrive, to: open, set: {trips: data.trips + 1}}
  - {from: open, event: close, guard: [data.load <= 630, data.trips < 100000 || data.load == 0], to: idle}
  - {from: open, event: close, ignore: true}
  - {from: open, event: weigh, guard: event.kilograms >= 0 && event.kilograms < 5000, set: {load: event.kilograms}}
  - {from: moving, event: [call, close], ignore: true}
  - {from: in_service, event: ping, set: {trips: data.trips}}
  - {from: in_service, event: stall, to: stuck}
  - {from: in_service, event: reset, to: in_service}
  - {from: down, event: repair, to: moving}
  - {from: [stuck, inspected], event: repair, to: in_service}
  - {from: [idle, open, up], event: alarm, to: stuck}
  - {from: down, event: alarm, to: stuck}
  - {from: inspected, event: inspect, ignore: true}
  - {from: any, event: inspect, to: inspected}
  - {from: any, event: scrap, to: scrapped}
  - {from: scrapped, event: scrap, ignore: true}
