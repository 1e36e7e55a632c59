module github.com/fsmkit/fsmkit

go 1.26.0

require (
	github.com/dave/jennifer v1.6.1
	github.com/rogpeppe/go-internal v1.14.1
	github.com/spf13/cobra v1.6.1
	golang.org/x/text v0.3.8
	golang.org/x/tools v0.37.0
	gopkg.in/yaml.v3 v3.0.1
	pgregory.net/rapid v1.3.0
)

require (
	github.com/inconshreveable/mousetrap v1.0.1 // indirect
	github.com/spf13/pflag v1.0.5 // indirect
	golang.org/x/mod v0.28.0 // indirect
	golang.org/x/sync v0.17.0 // indirect
	golang.org/x/sys v0.36.0 // indirect
)
