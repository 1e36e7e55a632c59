// Report reads the output of the benchmarks in its parent directory and prints
// it as Markdown tables, with each ratio beside its target. Of several results
// for one benchmark it takes the least. It imports only the standard library.
//
// Usage:
//
//	go test -run '^$' -bench . ./bench | go run ./bench/report [-svg FILE]
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
)

func main() {
	svg := flag.String("svg", "", "also write a chart of accepted moves to this `file`")
	flag.Parse()
	if err := run(os.Stdin, os.Stdout, *svg); err != nil {
		fmt.Fprintln(os.Stderr, "report:", err)
		os.Exit(1)
	}
}

func run(in io.Reader, out io.Writer, svgPath string) error {
	r, err := parse(in)
	if err != nil {
		return err
	}
	text, picture := tables(r), chart(r)
	if r.missing != nil {
		return r.missing
	}
	if _, err := io.WriteString(out, text); err != nil || svgPath == "" {
		return err
	}
	return os.WriteFile(svgPath, []byte(picture), 0o644)
}
