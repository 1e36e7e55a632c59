package inspect

import "embed"

// Source has the files of this package, for the simulator. Only a program that uses it carries it.
//
//go:embed *.go
var Source embed.FS
