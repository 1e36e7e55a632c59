package main

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

type metric struct{ benchmark, unit string }

type results struct {
	least map[metric]float64
	// machine holds the lines in which go test describes the computer.
	machine map[string]string
	// missing tells of the first figure that was asked for in vain.
	missing error
}

// A result is a name, perhaps GOMAXPROCS, a count, then pairs of figure and unit.
var result = regexp.MustCompile(`^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+(.*)`)

func parse(in io.Reader) (*results, error) {
	r := &results{least: map[metric]float64{}, machine: map[string]string{}}
	lines := bufio.NewScanner(in)
	for lines.Scan() {
		line := lines.Text()
		if strings.Contains(line, "FAIL") {
			return nil, fmt.Errorf("the benchmarks failed: %s", line)
		}
		if match := result.FindStringSubmatch(line); match != nil {
			if err := r.add(match[1], strings.Fields(match[2])); err != nil {
				return nil, err
			}
		} else if key, value, ok := strings.Cut(line, ": "); ok {
			r.machine[key] = value
		}
	}
	return r, lines.Err()
}

func (r *results) add(benchmark string, pairs []string) error {
	for ; len(pairs) >= 2; pairs = pairs[2:] {
		figure, err := strconv.ParseFloat(pairs[0], 64)
		if err != nil {
			return fmt.Errorf("reading Benchmark%s: %w", benchmark, err)
		}
		m := metric{benchmark, pairs[1]}
		if least, ok := r.least[m]; !ok || figure < least {
			r.least[m] = figure
		}
	}
	return nil
}

func (r *results) get(benchmark, unit string) float64 {
	figure, ok := r.least[metric{benchmark, unit}]
	if !ok && r.missing == nil {
		r.missing = fmt.Errorf("the input has no %s for Benchmark%s; run all the benchmarks", unit, benchmark)
	}
	return figure
}

func (r *results) accepted(contender string) float64 { return r.get("Accepted/"+contender, "ns/op") }
