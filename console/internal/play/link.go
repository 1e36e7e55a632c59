package play

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/gen"
)

// entryPoint makes a test binary of the package into the program. Only a test can be added
// to any package, also to main. The imports have names that no package would declare.
const entryPoint = `package %[1]s

import (
	fsmplay_os "os"
	fsmplay_testing "testing"

	fsmplay_inspect %[3]q
)

func TestMain(*fsmplay_testing.M) {
	fsmplay_inspect.Main(%[2]sMachine.Plain(), fsmplay_os.Args[1])
}
`

// inspectDir is the directory below the package where the go command sees package inspect.
// It is copied there, since the user's module may not import it.
const inspectDir = "fsmplay_inspect"

// link compiles the package as it would be with a generated file, and adds what it imports to watched.
func (c compiler) link(ctx context.Context, generated gen.File, n names, watched sources) (program, error) {
	dir, err := filepath.Abs(c.options.Dir)
	if err != nil {
		return "", err
	}
	files, err := startingFiles(dir)
	if err != nil {
		return "", err
	}
	files[filepath.Join(dir, filepath.Base(generated.Path))] = generated.Content
	overlay, err := c.writeOverlay(files)
	if err != nil {
		return "", err
	}
	importPath, err := c.list(ctx, overlay, watched)
	if err != nil {
		return "", err
	}
	files[filepath.Join(dir, "fsmplay_test.go")] = fmt.Appendf(nil, entryPoint, n.Package, n.Type, importPath+"/"+inspectDir)
	if overlay, err = c.writeOverlay(files); err != nil {
		return "", err
	}
	home, err := os.MkdirTemp(c.temp, "program")
	if err != nil {
		return "", err
	}
	p := program(filepath.Join(home, "play.exe"))
	if _, err := c.goCommand(ctx, "test", overlay, "-c", "-vet=off", "-ldflags=-s -w", "-o", string(p)); err != nil {
		p.remove()
		return "", err
	}
	return p, nil
}

// startingFiles returns by path the files of package inspect, and nil for each of the user's tests in dir.
func startingFiles(dir string) (map[string][]byte, error) {
	files := map[string][]byte{}
	own, err := os.ReadDir(dir)
	for _, entry := range own {
		if strings.HasSuffix(entry.Name(), "_test.go") {
			files[filepath.Join(dir, entry.Name())] = nil
		}
	}
	copied, _ := fs.ReadDir(inspect.Source, ".") // they are embedded
	for _, entry := range copied {
		if entry.Name() != "source.go" {
			files[filepath.Join(dir, inspectDir, entry.Name())], _ = inspect.Source.ReadFile(entry.Name())
		}
	}
	return files, err
}

// writeOverlay returns a file for the go command's -overlay, which shows it files as given and hides the nil ones.
func (c compiler) writeOverlay(files map[string][]byte) (string, error) {
	replace := map[string]string{}
	for path, content := range files {
		if content == nil {
			replace[path] = ""
			continue
		}
		replace[path] = filepath.Join(c.temp, fmt.Sprint(len(replace), ".go"))
		if err := os.WriteFile(replace[path], content, 0o600); err != nil {
			return "", err
		}
	}
	text, _ := json.Marshal(map[string]map[string]string{"Replace": replace})
	overlay := filepath.Join(c.temp, "overlay.json")
	return overlay, os.WriteFile(overlay, text, 0o600)
}

// list returns the package's import path. It adds to watched the user's own packages that it imports.
func (c compiler) list(ctx context.Context, overlay string, watched sources) (importPath string, err error) {
	out, err := c.goCommand(ctx, "list", overlay, "-e", "-deps", "-json=Dir,ImportPath,Module")
	for in := json.NewDecoder(bytes.NewReader(out)); err == nil && in.More(); {
		var pkg struct {
			Dir, ImportPath string
			Module          struct {
				Main  bool
				GoMod string
			}
		}
		err = in.Decode(&pkg)
		if pkg.Module.Main {
			watched.add(pkg.Dir, pkg.Module.GoMod)
		}
		importPath = pkg.ImportPath // the package comes after its imports
	}
	return importPath, err
}

func (c compiler) goCommand(ctx context.Context, verb, overlay string, flags ...string) ([]byte, error) {
	if c.options.Tags != "" {
		flags = append(flags, "-tags="+c.options.Tags)
	}
	cmd := exec.CommandContext(ctx, "go", append([]string{verb, "-overlay=" + overlay}, flags...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = c.options.Dir, &stderr
	// What an interrupted command leaves behind is then removed with the rest.
	cmd.Env = append(cmd.Environ(), "GOTMPDIR="+c.temp)
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w\n%s", verb, err, inspect.Shorten(stderr.String(), longestOutput))
	}
	return out, nil
}
