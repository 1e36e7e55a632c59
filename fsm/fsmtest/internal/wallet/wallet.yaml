machine: wallet
doc: Money that can be spent up to a daily limit.

data:
  owner: string
  limit: int
  spent: int

initial: active

states:
  active:
  frozen:
  closed: {final: true}

events:
  spend:
    args: {amount: int, payee: Payee}
  new_day:
  freeze:
  thaw:
    args: {code: string}
  close:

transitions:
  - from: active
    event: spend
    guard: event.amount > 0 && event.amount <= data.limit - data.spent
    set: {spent: data.spent + event.amount}
  - {from: any, event: new_day, set: {spent: 0}}
  - {from: active, event: freeze, to: frozen}
  - {from: frozen, event: thaw, to: active, guard: isCode(event.code)}
  - {from: any, event: close, to: closed}

invariants:
  within_limit: data.spent >= 0 && data.spent <= data.limit
  sane_limit: data.limit > 0 && data.limit <= 50000
