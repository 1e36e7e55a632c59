// Reads lines of {spec, events}, and answers each with a line that lists the states in
// which XState is at the start and after each event.
import { createInterface } from "node:readline";
import { and, createMachine, initialTransition, not, or, stateIn, transition } from "xstate";
import { parse } from "yaml";

const list = (value) => [value ?? []].flat();
const children = (state) => Object.entries(state.states ?? {}).filter(([, child]) => !child.history);

// A done row holds for as long as its state is done. XState's onDone is an event, which is
// sent once, so the row becomes an eventless transition with this guard.
function isDone(state) {
  if (state.parallel) {
    return and(children(state).map(([, region]) => isDone(region)));
  }
  return or(children(state).filter(([, child]) => child.final).map(([name]) => stateIn(`#${name}`)));
}

function transitionOf(row, source) {
  const conditions = list(row.guard).map((guard) => (guard.in ? stateIn(`#${guard.in}`) : not(stateIn(`#${guard.not_in}`))));
  return {
    target: row.to && list(row.to).map((name) => `#${name}`),
    guard: and(row.done ? [isDone(source), ...conditions] : conditions),
    // SCXML's transitions are external unless they say otherwise, and XState's are not.
    reenter: !row.local,
  };
}

function nodeOf(id, state, rows) {
  if (state.history) {
    return { id, type: "history", history: state.history, target: state.initial };
  }
  const node = { id, initial: state.initial, on: {}, always: [], states: {} };
  if (state.parallel || state.final) {
    node.type = state.parallel ? "parallel" : "final";
  }
  for (const row of rows.filter((row) => list(row.from).includes(id))) {
    for (const transitions of row.event ? list(row.event).map((event) => (node.on[event] ??= [])) : [node.always]) {
      transitions.push(transitionOf(row, state));
    }
  }
  for (const [name, child] of Object.entries(state.states ?? {})) {
    node.states[name] = nodeOf(name, child, rows);
  }
  return node;
}

// XState offers an event to the regions in the order in which they last moved, and SCXML in
// the order of the file. Resolving a state value with sorted keys makes the two the same.
function inFileOrder(node, value) {
  if (typeof value === "string") {
    return value;
  }
  const active = Object.keys(node.states).filter((name) => name in value);
  return Object.fromEntries(active.map((name) => [name, inFileOrder(node.states[name], value[name])]));
}

const namesIn = (value) => (typeof value === "string" ? [value] : Object.entries(value).flatMap(([name, inner]) => [name, ...namesIn(inner)]));

const machines = new Map();

function play({ spec, events }) {
  if (!machines.has(spec)) {
    const top = parse(spec);
    machines.set(spec, createMachine({ ...nodeOf("machine", top, top.transitions), options: { maxIterations: 2000 } }));
  }
  const machine = machines.get(spec);
  let [snapshot] = initialTransition(machine);
  const seen = [namesIn(snapshot.value).sort()];
  for (const type of events ?? []) {
    const sorted = machine.resolveState({ value: inFileOrder(machine, snapshot.value), historyValue: snapshot.historyValue });
    [snapshot] = transition(machine, sorted, { type });
    seen.push(namesIn(snapshot.value).sort());
  }
  return seen;
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    console.log(JSON.stringify({ active: play(JSON.parse(line)) }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.stack }));
  }
}
