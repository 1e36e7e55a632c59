package gopkg

import (
	"bytes"
	"go/importer"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

func TestALaterGoReleaseIsNamedAsTheCause(t *testing.T) {
	listed, err := packages.Load(&packages.Config{Mode: packages.NeedExportFile}, "errors")
	if err != nil {
		t.Fatal(err)
	}
	pkg := listed[0]
	compiled, err := os.ReadFile(pkg.ExportFile)
	if err != nil {
		t.Fatal(err)
	}
	// The number of the format follows this mark.
	const mark = "$$B\nu"
	compiled[bytes.Index(compiled, []byte(mark))+len(mark)] = 99
	pkg.ExportFile = filepath.Join(t.TempDir(), "errors.a")
	scratch.Write(t, pkg.ExportFile, compiled)

	im := &imports{listed: map[string]*packages.Package{pkg.ID: pkg}}
	im.Importer = importer.ForCompiler(token.NewFileSet(), "gc", im.exportData)
	if err := im.read(pkg, "go1.99"); err == nil || !strings.Contains(err.Error(), "go1.99, compiled for package errors; build it again") {
		t.Errorf("got %v", err)
	}
}
