// Package riverwork makes work follow the moves of stored machines, whatever
// crashes. It adds jobs to River (https://riverqueue.com) in the transaction of
// the move, on SQLite or PostgreSQL, and River queues and retries them.
//
// A notice, such as an email, is for a move or a creation, and runs whatever the
// machine does next. A state's work, such as a charge, is for one visit to the
// state, and ends by firing an event. A visit can also have [Children], which are
// entries of their own.
//
// Declare them on a store's [Jobs]. Then call [Start] or, with a River client of
// your own, [AddWorkers] and [Jobs.Attach].
//
// The package imports River, fsm, and the stores with their internals.
package riverwork
