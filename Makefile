MODULES := . fsm/store/riverwork fsm/store/pgxstore fsm/store/otelstore supervisor/mcptasks console examples integration
GOLANGCI_LINT ?= golangci-lint

# This one has only benchmarks, so no test run compiles it.
generate tidy build lint: MODULES += integration/engines

# Property tests start from this seed. RAPID_SEED=0 picks a random one.
export RAPID_SEED ?= 1

# These targets take in the slow cases, as "FSMKIT_LONG=1 make test" does.
test-compiler test-race test-postgres test-drivers test-diff: export FSMKIT_LONG := 1

# each runs a command in every module, and stops at the first failure.
each = for module in $(MODULES); do echo "== $$module: $(1)"; (cd $$module && $(1)) || exit 1; done

.PHONY: run play prove test test-compiler test-race test-postgres test-drivers test-crash test-diff conformance fuzz bench bench-layers generate tidy build build-elsewhere lint

# Regenerate the task machine and show it accepting and refusing moves.
run:
	go generate ./generated
	cd examples && go run ./task

# Serve the simulator on the task machine, and print its address.
play:
	cd console && go run ./cmd/fsmplay --output ../generated ../tasks.yaml

# Prove the task machine and every example. This needs z3.
prove:
	go run ./cmd/fsmgen prove -o generated tasks.yaml
	@cd examples && for spec in */*.yaml lifecycles/*/*.yaml published/*/*.yaml; do \
		go tool fsmgen prove -o $$(dirname $$spec) $$spec || exit 1; \
	done

# This lists the packages of a module that have tests, so that no other is compiled for nothing.
tested = go list -e -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./...
# Vet is left to the linter.
go_test = go test -count=1 -timeout 30m -vet=off

# Test every module. This needs only Go; tests of other programs are skipped.
test:
	@echo 'Testing $(MODULES)'
	@for module in $(MODULES); do (cd $$module && $(go_test) $$($(tested) $(without_slow))) || exit 1; done

# The quick run does not compile the packages whose tests are slow or need other programs.
ifneq ($(FSMKIT_LONG),1)
without_slow := | grep -vE '/integration/(bench|browser|changes|diagrams|install|jobs|schema|telemetry|xstate)(/|$$)'
test: export RAPID_CHECKS ?= 20
endif

# These packages test the compiler and its output, where the race detector would find nothing.
compiler = /(gen|spec|fsmgen|compiler|picture|property_test|integration/(api|bench|changes|diagrams|docs|install|schema|xstate))(/|$$)

# test-compiler, test-diff and test-race divide all the tests between them, the slow ones included.
test-compiler:
	$(go_test) $$($(tested) | grep -E '$(compiler)')
	cd integration && ../scripts/with-postgres $(go_test) $$($(tested) | grep -E '$(compiler)' | grep -v /changes)

# SQLite's translated C is left out, since watching it would triple the time of its tests.
race = -race -gcflags=modernc.org/sqlite/lib=-race=false

# Against FSMKIT_POSTGRES_DSN, or else a throwaway local cluster.
test-race:
	@for module in $(MODULES); do \
		(cd $$module && $(CURDIR)/scripts/with-postgres $(go_test) $(race) $$($(tested) | grep -vE '$(compiler)')) || exit 1; \
	done

generate:
	@$(call each,go generate ./...)

tidy:
	@$(call each,go mod tidy)

build:
	@$(call each,go build ./...)

# The modules that users import also build for other systems. The code is never run, so it is not optimised.
build-elsewhere: MODULES := $(filter-out examples integration,$(MODULES))
build-elsewhere:
	@$(call each,GOOS=windows GOARCH=amd64 go build -gcflags='all=-N -l -dwarf=false' ./...)
	@$(call each,GOOS=darwin GOARCH=arm64 go build -gcflags='all=-N -l -dwarf=false' ./...)

lint:
	@$(call each,$(GOLANGCI_LINT) run ./...)

# Against FSMKIT_POSTGRES_DSN, or else a throwaway local cluster.
test-postgres:
	cd integration && ../scripts/with-postgres go test -count=1 -v -run Postgres ./...
	cd fsm/store/riverwork && ../../../scripts/with-postgres go test -count=1 .
	cd examples && ../scripts/with-postgres go test -count=1 -v -run Postgres ./taskserver
	cd examples && ../scripts/with-postgres go test -count=1 -v -run /Postgres ./shop ./pipeline

# The SQL stores' tests again, on lib/pq and mattn/go-sqlite3. This needs a C compiler too.
test-drivers:
	cd integration && RAPID_CHECKS=20 ../scripts/with-postgres go test -count=1 -tags otherdrivers -skip 'FirstRelease|Scans|Costly' ./stores

# The long run: 100 writers, shops and pipelines killed on each database, and PostgreSQL crashed under load.
test-crash:
	cd integration && FSMKIT_CRASHES=100 ../scripts/with-postgres go test -count=1 -v -timeout 30m -run Crash ./stores
	cd examples && FSMKIT_CRASHES=100 ../scripts/with-postgres go test -count=1 -v -timeout 30m -run Crash ./shop ./pipeline

# Hold fsmgen diff to generated code, on 15 random pairs of specs.
test-diff:
	cd integration && go test -count=1 -timeout 30m -v ./changes -specs 15

# The official MCP suite and client. This needs Node 22.
conformance:
	integration/conformance/run

fuzz:
	go test ./spec -run '^$$' -fuzz FuzzParse -fuzztime 1m -fuzzminimizetime 1x

# Moves are measured in five builds, because the layout of the code alone shifts so
# short a move by a fifth. The report goes by each contender's best.
bench:
	cd integration && { \
		for layout in 1 2 3 4 5; do \
			go test -ldflags=-randlayout=$$layout -run '^$$' -bench 'Accepted|Refused|Create|Memory' -benchtime 300ms ./bench; \
		done; \
		go test -run '^$$' -bench 'Generate|Maze' -count 3 -timeout 0 ./bench; \
	} | go run ./bench/report -svg ../docs/performance.svg

# The instance, the supervisor, the stores and the console. This needs PostgreSQL.
bench-layers:
	go test -run '^$$' -bench . -count 3 ./fsm ./supervisor
	cd integration && ../scripts/with-postgres go test -run '^$$' -bench . -benchtime 10s -timeout 0 -skip Upgrade ./stores
	cd integration && ../scripts/with-postgres go test -run '^$$' -bench Upgrade -benchtime 1x -timeout 0 ./stores
	cd integration && ../scripts/with-postgres go test -run '^$$' -bench . -timeout 0 ./supervisor
	cd integration && ../scripts/with-postgres go test -run '^$$' -bench . -benchtime 3x -timeout 0 ./jobs
	cd integration/engines && ../../scripts/with-postgres go test -run '^$$' -bench . -benchtime 10s -timeout 0 .
	cd integration && ../scripts/with-postgres go test -run '^$$' -bench . -benchtime 20x -timeout 0 ./browser
