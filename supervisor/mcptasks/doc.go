// Package mcptasks runs the tools of a Model Context Protocol server as tasks:
// the extension io.modelcontextprotocol/tasks, of protocol 2026-07-28.
//
// Write tools as usual for github.com/modelcontextprotocol/go-sdk, name the slow
// ones to [Enable], and serve with [NewHTTPHandler] or on any other transport. A
// client that declares the extension then gets a task's id at once, and uses
// tasks/get, tasks/update and tasks/cancel. Other clients call the same tools
// and wait.
//
// The tasks are a supervisor's, so its store decides whether they survive a
// restart and which replicas can see them. Each belongs to the authenticated
// caller that started it.
//
// The package is a module of its own, and imports the standard library, the SDK,
// supervisor and generated.
package mcptasks
