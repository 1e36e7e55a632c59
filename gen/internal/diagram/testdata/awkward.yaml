# Names and guards that mean something to Mermaid, DOT, HTML or Markdown.
machine: 'a "<b>" \N &amp; machine'
data: {text: string, 'a|b': {type: int, go: Either}}
initial: Prévu
states:
  Prévu:
  in review:
  state-B:
  state:
  note:
  end note:
  default:
  'direction LR':
  '[*]': {go: Star}
  '<<fork>> [[join]]':
  'say "hi" as x':
  'back\slash \N \G \l':
  '%%{init}%% %% comment':
  '#35; &amp; &#35; ; : ::: -->': {go: Signs}
  '**bold** _it_ `code` ~~gone~~':
  '1. first':
  '2) second':
  '- item':
  '# heading':
  '> quote':
  '===': {go: Rule}
  '[link](x) ![image](y)':
  'www.example.com a@example.com':
  '$$x^2$$ fa:fa-user':
  'style a:#fff; b':
  '<script>x</script><br>':
  '日本語 🚦': {go: Japanese}
  "it's a|b":
  '{ "parent" } <i> \N direction TB':
    initial: 'null'
    timeout: {after: 'len(data.text + "<b>|") * 0', event: 'a: b; "c"', reset_on: ['<i>*x*</i>']}
    states: ['null', '007', digraph]
  'done]]>': {final: true}
events:
  'a: b; "c"':
  '<i>*x*</i>':
  'direction RL':
  '--> [*] #9829; \E': {go: Heart}
  'x | y':
  '$$y$$ `z` fa:fa-car':
transitions:
  - {from: any, event: 'a: b; "c"', to: 'done]]>'}
  - {from: [Prévu, in review, 'say "hi" as x', '<<fork>> [[join]]'], event: 'direction RL', to: state-B}
  - {from: state, event: '--> [*] #9829; \E', to: '{ "parent" } <i> \N direction TB'}
  - {from: note, event: 'x | y', set: {'a|b': '1'}}
  - {from: note, event: '<i>*x*</i>', ignore: true}
  - {from: default, event: '$$y$$ `z` fa:fa-car', to: note}
  - from: end note
    event: 'x | y'
    to: '[*]'
    guard:
      - 'data.text == "\"\\" || data.text < `*_`'
      - |
        len([]int{1, 2}) > 0 && // a comment
          data.Either&1 != 0
