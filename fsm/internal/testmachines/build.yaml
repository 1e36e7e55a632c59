machine: build
doc: A build whose checks run side by side, with regions inside a region and rows that are taken together.

data: {passed: int, skipped: int, strict: bool}

initial: running

states:
  running:
    parallel: true
    states:
      checks:
        initial: checking
        states:
          checking:
            parallel: true
            states:
              lint:
                initial: linting
                states: {linting: , linted: {final: true}}
              test:
                was: [tests]
                initial: testing
                states:
                  testing: {timeout: {after: 10m, event: give_up}, was: [trying]}
                  tested: {final: true}
          checked: {final: true}
      docs:
        initial: writing
        states: {writing: , written: {final: true}}
      licence:
        initial: cleared
        states: {cleared: {final: true}}
  built: {final: true}
  failed: {final: true}

transitions:
  - {from: linting, event: pass_lint, to: linted}
  - {from: testing, event: pass_tests, to: tested}
  - {from: writing, event: pass_docs, to: written}
  - {from: linting, event: skip, to: linted, guard: '!data.strict', set: {skipped: data.passed + 1}}
  - {from: writing, event: skip, to: written, guard: {if: '!data.strict', else: docs are required}, set: {passed: data.skipped + 10}}
  - {from: tested, event: skip, ignore: true}
  - {from: testing, event: give_up, to: failed}
  - {from: writing, event: cancel, to: written}
  - {from: any, event: cancel, to: failed}
  - {from: running, event: rerun, to: [linted, written]}
  - {from: checking, done: true, to: checked}
  - {from: running, done: true, to: built}
