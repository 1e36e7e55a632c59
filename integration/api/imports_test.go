package api_test

import (
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// The top-level internal directory lies below the packages that use it. If it also imported
// one of them, neither could be read without the other. Test files may import anything.
func TestInternalImportsNothingThatImportsIt(t *testing.T) {
	const internal = fsmkit + "/internal/"
	loaded, err := packages.Load(&packages.Config{Dir: "../..", Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps}, "./internal/...")
	if err != nil || len(loaded) == 0 || packages.PrintErrors(loaded) > 0 {
		t.Fatal("loading the packages:", err)
	}
	for _, from := range loaded {
		for reached := range packages.Postorder([]*packages.Package{from}) {
			if strings.HasPrefix(reached.PkgPath, internal) {
				continue
			}
			for path := range reached.Imports {
				if strings.HasPrefix(path, internal) {
					t.Errorf("%s depends on %s, which imports %s", from.PkgPath, reached.PkgPath, path)
				}
			}
		}
	}
}
