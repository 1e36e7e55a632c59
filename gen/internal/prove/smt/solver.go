package smt

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/big"
	"os/exec"
	"time"
)

// Program is the name of the solver on the PATH.
const Program = "z3"

// MaxMegabytes is the most memory that one z3 process takes.
const MaxMegabytes = 1024

// grace is how long z3 has to give up by itself. It does not always look at its clock.
const grace = 2 * time.Second

// An Answer says whether a formula can hold.
type Answer int

// The answers. A solver that has stopped gives Unknown.
const (
	Unknown Answer = iota
	Possible
	Impossible
)

// A Formula is a condition that a [Solver] knows all the parts of.
type Formula string

// Any returns the formula that one of some holds.
func Any(formulas ...Formula) Formula {
	texts := []string{"false"}
	for _, f := range formulas {
		texts = append(texts, string(f))
	}
	return Formula(call("or", texts...))
}

// None returns the formula that none of some holds.
func None(formulas ...Formula) Formula { return Formula(call("not", string(Any(formulas...)))) }

// A Solver is a z3 process. Each of its frames has its own copy of every variable.
type Solver struct {
	cmd  *exec.Cmd
	stop context.CancelFunc
	in   *bufio.Writer
	out  *bufio.Reader
	// usesBits is whether integers are written as vectors of bits.
	usesBits bool
	// defined has the terms that z3 knows, by frame.
	defined []map[*Term]bool
	// pushed is whether the formulas of the last question are still asserted, for the sake of its values.
	pushed bool
	err    error
}

// Start starts a process for questions about the terms that b has so far. It ends with ctx or with
// [Solver.Close]. If it cannot be started, every question fails.
func (b *Builder) Start(ctx context.Context) *Solver {
	s := start(ctx)
	s.usesBits = b.hasProducts
	if s.usesBits {
		s.send("(set-logic QF_BV)")
	} else {
		// The older of z3's two solvers for arithmetic is about twice as fast on these questions.
		s.send("(set-option :smt.arith.solver 2)")
	}
	return s
}

func start(ctx context.Context) *Solver {
	ctx, stop := context.WithCancel(ctx)
	args := []string{"-in", fmt.Sprint("-memory:", MaxMegabytes)}
	if deadline, ok := ctx.Deadline(); ok {
		// This ends it even if we are killed while it is busy.
		args = append(args, fmt.Sprint("-T:", int((time.Until(deadline)+grace).Seconds())))
	}
	s := &Solver{cmd: exec.CommandContext(ctx, Program, args...), stop: stop}
	in, inErr := s.cmd.StdinPipe()
	out, outErr := s.cmd.StdoutPipe()
	s.in, s.out = bufio.NewWriter(in), bufio.NewReader(out)
	s.err = errors.Join(inErr, outErr, s.cmd.Start())
	return s
}

// Close ends the process, and waits for it.
func (s *Solver) Close() {
	s.stop()
	_ = s.cmd.Wait() // It was killed, or it never started.
}

// A complaintError is one that z3 has printed, as when it is out of memory.
type complaintError string

func (c complaintError) Error() string { return "z3 says: " + string(c) }

// IsComplaint reports whether err is in z3's own words.
func IsComplaint(err error) bool {
	_, ok := errors.AsType[complaintError](err)
	return ok
}

// Err returns why the solver has stopped answering, or nil.
func (s *Solver) Err() error { return s.err }

func (s *Solver) send(format string, args ...any) {
	if s.err != nil {
		return
	}
	if s.pushed {
		s.pushed = false
		s.send("(pop)")
	}
	_, s.err = fmt.Fprintf(s.in, format+"\n", args...)
}

// ask sends a command that has an answer. It returns an empty one after any error.
func (s *Solver) ask(limit time.Duration, command string) *sexpr {
	if s.err != nil {
		return &sexpr{}
	}
	defer time.AfterFunc(limit+grace, s.stop).Stop()
	fmt.Fprintln(s.in, command)
	s.err = s.in.Flush()
	answer, err := readSexpr(s.out)
	switch {
	case err != nil || answer == nil:
		s.err = errors.New("z3 has stopped")
	case answer.head() == "error":
		s.err = complaintError(answer.list[len(answer.list)-1].atom)
	default:
		return answer
	}
	return &sexpr{}
}

// At returns a term as it is about the variables of one frame. That of a boolean is a formula.
func (s *Solver) At(frame int, t *Term) Formula {
	for len(s.defined) <= frame {
		s.defined = append(s.defined, map[*Term]bool{})
	}
	Walk(s.defined[frame], func(part *Term) {
		switch {
		case part.value != nil:
		case s.usesBits && part.IsVariable():
			s.send("(declare-const %s %s)(assert %s)", part.name(frame), part.bitsSort(), part.bitsInBounds(frame))
		case s.usesBits:
			s.send("(declare-const %[1]s %[2]s)(assert (= %[1]s %[3]s))", part.name(frame), part.bitsSort(), part.bitsApplication(frame))
		case part.IsVariable():
			s.send("%s", part.declaration(frame))
		default:
			// z3 takes far longer over a define-fun that refers to many others.
			s.send("(declare-const %[1]s %[2]s)(assert (= %[1]s %[3]s))", part.name(frame), part.sort(), part.application(frame))
		}
	}, t)
	return Formula(t.name(frame))
}

// Assert adds a formula to all later questions.
func (s *Solver) Assert(f Formula) { s.send("(assert %s)", f) }

// Link asserts that a variable has, in one frame, the value that a term has in another.
func (s *Solver) Link(frame int, variable *Term, otherFrame int, value *Term) {
	left, right := string(s.At(frame, variable)), string(s.At(otherFrame, value))
	if width := widest(variable, value); s.usesBits {
		left, right = variable.bitsName(frame, width), value.bitsName(otherFrame, width)
	}
	s.send("(assert (= %s %s))", left, right)
}

// Check asks whether some formulas can hold together with those asserted.
func (s *Solver) Check(limit time.Duration, formulas ...Formula) Answer {
	s.send("(push)")
	for _, f := range formulas {
		s.Assert(f)
	}
	answer := s.checkSat(limit)
	s.pushed = true
	return answer
}

func (s *Solver) checkSat(limit time.Duration) Answer {
	// The limit is lifted again, or it would also cancel a later push.
	s.send("(set-option :timeout %d)", max(limit.Milliseconds(), 1))
	answer := s.ask(limit, "(check-sat) (set-option :timeout 4294967295)")
	switch answer.atom {
	case "sat":
		return Possible
	case "unsat":
		return Impossible
	default:
		return Unknown
	}
}

// Values returns those that some terms have in a frame, in the case that the last Check has
// found possible. A term that no formula has mentioned is zero, and so are all after an error.
func (s *Solver) Values(frame int, terms ...*Term) []*big.Int {
	values := make([]*big.Int, len(terms))
	var asked []*Term
	var places []int
	for i, t := range terms {
		values[i] = new(big.Int)
		if t.value != nil {
			values[i] = t.value
		} else if frame < len(s.defined) && s.defined[frame][t] {
			asked, places = append(asked, t), append(places, i)
		}
	}
	if len(asked) == 0 {
		return values
	}
	const patience = time.Minute
	answer := s.ask(patience, "(get-value "+call("", names(frame, asked)...)+")")
	for i, pair := range answer.list {
		if value := pair.list[len(pair.list)-1].constant(); value != nil {
			values[places[i]] = value
		}
	}
	return values
}
