machine: build
doc: Two steps, each of which is a job with limits of its own.

imports: [time]

initial: clone

states:
  clone:
    use: job.yaml
    events: &shared {start: start, cancel: cancel}
    with:
      limits: 'Limits{Attempts: 3, Heartbeat: time.Minute, FirstDelay: time.Second, MaxDelay: time.Minute, Grace: time.Second}'
  upload:
    use: job.yaml
    events: *shared
    with:
      limits: 'Limits{Attempts: 2, Heartbeat: time.Hour, FirstDelay: time.Minute, MaxDelay: time.Hour, Grace: time.Minute}'
  built: {final: true}
  stopped:
    final: true
    data: {problem: string}

transitions:
  - {from: clone, done: true, to: upload, guard: {in: clone_succeeded}}
  - {from: clone, done: true, to: stopped, set: {problem: data.clone_problem}}
  - {from: upload, done: true, to: built, guard: {in: upload_succeeded}}
  - {from: upload, done: true, to: stopped, set: {problem: data.upload_problem}}

claims:
  - {to: built, only_through: clone_succeeded}
