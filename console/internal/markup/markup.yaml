machine: <x-machine>
go: Markup

types:
  Mood: ['"><x-value>']

data:
  '<x-field a="&amp;">': {type: string, index: true, go: Text}
  login: Login

initial: </text><x-state>&lt;
states:
  </text><x-state>&lt;:
    go: First
    timeout: {after: 1h, event: '"><x-event>'}
  '"><x-parent>':
    initial: "'><x-child>"
    states:
      "'><x-child>":

events:
  '"><x-event>': {go: Leave}
  <x-other>: {go: Other, args: {'"><x-arg>': {type: Mood, go: Mood}}}
  <x-refused>: {go: Refused}
  <x-internal>: {go: Inner, internal: true}

transitions:
  - {from: </text><x-state>&lt;, event: '"><x-event>', to: '"><x-parent>'}
  - {from: any, event: <x-other>, to: </text><x-state>&lt;}
  - {from: any, event: [<x-refused>, <x-internal>], to: '"><x-parent>', guard: {if: 'false && "<x-guard>" != ""', else: <x-reason>}}
