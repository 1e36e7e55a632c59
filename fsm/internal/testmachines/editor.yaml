machine: editor
doc: An editor with both kinds of history, local rows, and states that are only passed through.

data: {trusted: bool}

initial: closed

states:
  closed:
  session:
    data: {user: string}
    initial: vetting
    states:
      vetting: {data: {token: {type: string, optional: true}}}
      viewing:
      editing:
        was: [writing]
        data: {draft: {type: string, was: [text]}}
        initial: typing
        states:
          typing:
          selecting: {data: {span: int}}
      last_mode: {history: shallow}
      last_place: {history: deep, initial: viewing, was: [bookmark]}
  quit: {final: true}

events:
  open: {args: {user: string, token: string}}
  edit: {args: {draft: string}}
  select: {args: {span: int}}
  view:
  refresh:
  close:
  reopen: {args: {user: string}}
  reopen_mode: {args: {user: string}}
  recover: {args: {user: string, draft: string}}
  quit:

transitions:
  - {from: closed, event: open, to: session}
  - {from: vetting, auto: true, to: viewing, guard: 'data.trusted || data.token != ""'}
  - {from: viewing, event: edit, to: editing}
  - {from: typing, event: select, to: selecting}
  - {from: session, event: view, to: viewing, local: true}
  - {from: session, event: refresh, to: last_place}
  - {from: session, event: close, to: closed}
  - {from: closed, event: [reopen, recover], to: last_place}
  - {from: closed, event: reopen_mode, to: last_mode}
  - {from: any, event: quit, to: quit}
