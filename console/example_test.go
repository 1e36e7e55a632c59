package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/fsmkit/fsmkit/console"
	"github.com/fsmkit/fsmkit/console/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
)

// statusOf asks handler for a page, as a user whom a proxy in front has signed in.
func statusOf(handler http.Handler, user, address string) int {
	request, response := httptest.NewRequest(http.MethodGet, "http://localhost"+address, nil), httptest.NewRecorder()
	request.RemoteAddr = "127.0.0.1:50000"
	request.Header.Set("X-User", user)
	handler.ServeHTTP(response, request)
	return response.Code
}

func ExampleNew() {
	orders := store.NewMemory(order.OrderMachine, store.MemoryOptions{History: true})
	defer orders.Close()

	mux := http.NewServeMux()
	mux.Handle("/ops/", http.StripPrefix("/ops", console.New(console.Options{},
		console.Store(order.OrderMachine, orders))))

	fmt.Println(statusOf(mux, "", "/ops/list"))
	// Output: 200
}

// Each store gets a tab, named for its machine.
func ExampleStore() {
	orders := store.NewMemory(order.OrderMachine, store.MemoryOptions{})
	defer orders.Close()
	tasks := store.NewMemory(generated.TaskMachine, store.MemoryOptions{})
	defer tasks.Close()

	pages := console.New(console.Options{}, console.Store(order.OrderMachine, orders), console.Store(generated.TaskMachine, tasks))

	fmt.Println(statusOf(pages, "", "/list?m=task"))
	// Output: 200
}

func ExampleAccess() {
	orders := store.NewMemory(order.OrderMachine, store.MemoryOptions{History: true})
	defer orders.Close()

	options := console.Options{
		Hide: []string{"door_code"},
		Authorize: func(r *http.Request) console.Access {
			switch user := r.Header.Get("X-User"); user { // set by a proxy that signs people in
			case "admin":
				return console.Access{Actor: user, Everywhere: console.Read | console.Fire | console.Override | console.Purge}
			case "support-eu":
				return console.Access{Actor: user, Namespaces: map[string]console.Action{"eu": console.Read | console.Fire}}
			}
			return console.Access{}
		},
	}
	pages := console.New(options, console.Store(order.OrderMachine, orders))

	for _, user := range []string{"admin", "support-eu", "stranger"} {
		fmt.Println(user, statusOf(pages, user, "/list?ns=eu"), statusOf(pages, user, "/list?ns=us"))
	}
	// Output:
	// admin 200 200
	// support-eu 200 403
	// stranger 403 403
}
