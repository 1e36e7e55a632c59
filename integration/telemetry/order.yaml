machine: order
imports: [time]
data: {patience: time.Duration}
initial: unpaid

states:
  unpaid:
    timeout: {after: data.patience, event: lapse}
  charging:
  paid: {final: true}
  lapsed: {final: true}

transitions:
  - {from: unpaid, event: checkout, to: charging}
  - {from: unpaid, event: lapse, to: lapsed}
  - {from: charging, event: charged, to: paid}
