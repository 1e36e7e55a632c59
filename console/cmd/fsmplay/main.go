// Fsmplay serves a page on which to try a spec: fire its events, let its timeouts fire and
// step back. Saving the spec or a helper plays the events so far again.
//
// Add it to a module's tools, and run:
//
//	go tool fsmplay order.yaml
//
// It prints the page's address, and runs until it is interrupted. It changes no file.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/fsmkit/fsmkit/console/internal/play"
	"github.com/fsmkit/fsmkit/gen"
)

func main() {
	if err := command().Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "fsmplay:", err)
		os.Exit(2)
	}
}

func command() *cobra.Command {
	var options gen.Options
	var port uint16
	var proof string
	cmd := &cobra.Command{
		Use:           "fsmplay [flags] SPEC",
		Short:         "Try a spec in the browser",
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one spec\nusage: %s", cmd.UseLine())
			}
			options.Dir = cmp.Or(options.Dir, filepath.Dir(args[0]))
			return serve(cmd.Context(), cmd.OutOrStdout(), port, args[0], proof, options)
		},
	}
	cmd.Flags().StringVarP(&options.Dir, "output", "o", "", "the `DIR` of the package with the spec's helpers (default: the spec's)")
	cmd.Flags().StringVar(&options.Package, "package", "", "the package's `NAME` (default: the one in DIR, else DIR's name)")
	cmd.Flags().StringVar(&options.Tags, "tags", "", "a comma-separated `LIST` of build tags, in place of those in GOFLAGS")
	cmd.Flags().StringVar(&proof, "proof", "", "a `FILE` with the output of fsmgen prove --json, whose counterexamples to play")
	cmd.Flags().Uint16Var(&port, "port", 0, "the `PORT` on 127.0.0.1 (default: a free one)")
	return cmd
}

func serve(ctx context.Context, out io.Writer, port uint16, spec, proof string, options gen.Options) error {
	// A terminal that is closed sends SIGHUP.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return err
	}
	defer listener.Close()
	simulator, err := play.Open(ctx, spec, proof, options)
	if err != nil {
		return err
	}
	defer simulator.Close()

	// A site that points a name of its own at this address gets nothing.
	mux := http.NewServeMux()
	mux.Handle("127.0.0.1/", simulator)
	mux.Handle("localhost/", simulator)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	fmt.Fprintf(out, "http://%s/\n", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
