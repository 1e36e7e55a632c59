package emit

import (
	"cmp"
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/gen/internal/names"
)

// The files of the program that fsmgen prove builds are never written out, so their imports can
// have names that no package would declare.
const (
	playerPath = names.FSMTest + "/proveimpl"
	playerName = "_player_"
)

// Player returns a test file that makes the machine known to package proveimpl.
func Player(u Unit) ([]byte, error) {
	e := newEmitter(u)
	e.file.ImportAlias(playerPath, playerName)
	claims := jen.Index().Qual(playerPath, "Claim").Values(e.claimEntries()...)
	e.file.Func().Id("init").Params().Block(
		jen.Qual(playerPath, "Add").Call(jen.Id(e.n.Definition), e.constructor(), cmp.Or(e.unsettledConstructor(), e.constructor()), claims))
	return e.render()
}

// PlayerMain returns the test file that has package proveimpl serve, in place of any test.
func PlayerMain(pkg string) []byte {
	const file = "package %s\n\nimport (\n\t_testing_ \"testing\"\n\n\t%s %q\n)\n\nfunc TestMain(*_testing_.M) { %[2]s.Serve() }\n"
	return fmt.Appendf(nil, file, pkg, playerName, playerPath)
}
