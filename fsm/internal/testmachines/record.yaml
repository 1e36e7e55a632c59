machine: record
doc: A machine with the kinds of field and of former name that storage meets.

imports: [encoding/json, net, net/url, time]

types:
  Colour:
    - red
    - {name: grey, was: [gray]}
  Author:
    name: {type: string, was: [login]}
    colour: Colour
    token: {type: string, transient: true}

data:
  title: {type: string, was: [subject]}
  size: int64
  author: Author

initial: draft

states:
  draft:
  live:
    was: [published]
    data:
      since: time.Time
    initial: quiet
    states:
      quiet:
        was: [silent]
        data:
          body: json.RawMessage
          tags: {type: '[]string', optional: true}
      streaming:
        data:
          conn: {type: net.Conn, transient: true}
  linked:
    data:
      link: '*url.URL'
      causes: {type: '[]error', optional: true}
      extra: {type: any, optional: true}
  broken:
    final: true
    data: {cause: error}

events:
  publish:
    was: [release]
    args:
      since: {type: time.Time, was: [when]}
      body: json.RawMessage
      tags: {type: '[]string', optional: true}
  stream:
    args:
      conn: {type: net.Conn, transient: true}
  resize:
    args: {size: int64}
  link:
    args: {link: '*url.URL'}
  crash:
    args: {cause: error}

transitions:
  - {from: draft, event: publish, to: live}
  - {from: quiet, event: stream, to: streaming}
  - {from: any, event: resize, set: {size: event.size}}
  - {from: draft, event: link, to: linked}
  - {from: any, event: crash, to: broken}

invariants:
  size_not_negative: data.size >= 0
