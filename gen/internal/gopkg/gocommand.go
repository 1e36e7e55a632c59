package gopkg

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// A goCommand asks the go command about one directory.
type goCommand struct {
	Options
	// absDir is Dir in full, and workDir that or the nearest directory above it
	// that exists.
	absDir, workDir string
	goarch          string
	// release is the go command's own, such as go1.26.
	release string
	flags   []string
}

func newGoCommand(options Options) (*goCommand, error) {
	abs, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, err
	}
	c := &goCommand{Options: options, absDir: abs, workDir: abs}
	for !isDirectory(c.workDir) && c.workDir != filepath.Dir(c.workDir) {
		c.workDir = filepath.Dir(c.workDir)
	}
	const settings = `{{context.GOARCH}} {{index context.ReleaseTags (len (slice context.ReleaseTags 1))}} {{join context.BuildTags " "}}`
	cmd := exec.Command("go", "list", "-find", "-f", settings, "unsafe")
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = c.workDir, &stderr
	out, err := cmd.Output()
	words := strings.Fields(string(out))
	if err != nil || len(words) < 2 {
		return nil, fmt.Errorf("running the go command: %w\n%s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	c.goarch, c.release = words[0], words[1]
	if len(options.Tags) > 0 {
		// The flag replaces the tags in GOFLAGS, so those are repeated.
		c.flags = []string{"-tags=" + strings.Join(append(words[2:], options.Tags...), ",")}
	}
	return c, nil
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (c *goCommand) config(mode packages.LoadMode) *packages.Config {
	return &packages.Config{Dir: c.workDir, Mode: mode, BuildFlags: c.flags}
}

// A listing is what the go command says of the directory. Its paths start with Dir.
type listing struct {
	// built has the files in this build. others has the tests, and the files for
	// other systems and tags.
	built, others []string
	// forbidden says why the package may not import a path, such as an internal one.
	forbidden map[string]error
}

func (c *goCommand) listDirectory() (listing, error) {
	config := c.config(packages.NeedName | packages.NeedFiles)
	config.Tests, config.Overlay = true, c.withoutReplaced()
	// The go command reports only a package's first forbidden import. So each path
	// is tried by an imaginary package of its own, below ours and with its rights.
	dirs, tries := []string{c.absDir}, map[string]string{}
	for i, path := range c.Imports {
		dir := filepath.Join(c.absDir, fmt.Sprint("fsmgen-import-", i))
		config.Overlay[filepath.Join(dir, "p.go")] = fmt.Appendf(nil, "package p\nimport _ %q\n", path)
		dirs, tries[dir] = append(dirs, dir), path
	}
	listed, err := c.list(config, dirs)
	if err != nil {
		return listing{}, err
	}
	found := listing{forbidden: map[string]error{}}
	for _, pkg := range listed {
		switch path, tried := tries[pkg.Dir]; {
		case tried && len(pkg.Errors) > 0:
			found.forbidden[path] = errors.New(oneLine(pkg.Errors[0].Msg))
		case pkg.Dir == c.absDir && pkg.ID == pkg.PkgPath && !strings.HasSuffix(pkg.ID, ".test"):
			found.built = c.ownFiles(pkg.GoFiles)
			found.others = append(found.others, pkg.IgnoredFiles...)
		default:
			found.others = append(found.others, pkg.GoFiles...)
		}
	}
	found.others = slices.DeleteFunc(c.ownFiles(found.others), func(path string) bool { return slices.Contains(found.built, path) })
	return found, nil
}

// listAfterCgo returns the files of this build as the compiler gets them, with
// Go types in place of C's.
func (c *goCommand) listAfterCgo() ([]string, error) {
	config := c.config(packages.NeedName | packages.NeedFiles | packages.NeedCompiledGoFiles)
	config.Overlay = c.withoutReplaced()
	listed, err := c.list(config, []string{c.absDir})
	if err != nil {
		return nil, err
	}
	return listed[0].CompiledGoFiles, nil
}

// withoutReplaced is an overlay that takes the files about to be replaced out of
// the build. It also makes the directory exist.
func (c *goCommand) withoutReplaced() map[string][]byte {
	overlay := map[string][]byte{}
	for _, name := range c.Replaced {
		overlay[filepath.Join(c.absDir, name)] = []byte("//go:build fsmgen && !fsmgen\n\npackage p\n")
	}
	return overlay
}

// list loads the packages in dirs, of which ours is the first.
func (c *goCommand) list(config *packages.Config, dirs []string) ([]*packages.Package, error) {
	patterns := make([]string, len(dirs))
	for i, dir := range dirs {
		patterns[i] = "./" + filepath.ToSlash(strings.TrimLeft(strings.TrimPrefix(dir, c.workDir), string(filepath.Separator)))
	}
	isOurs := func(pkg *packages.Package) bool { return pkg.Dir == c.absDir }
	listed, err := packages.Load(config, patterns...)
	if err != nil || !slices.ContainsFunc(listed, isOurs) {
		// With modules on, the go command lists no directory that is outside them.
		config.Env = append(os.Environ(), "GO111MODULE=off")
		listed, err = packages.Load(config, patterns...)
	}
	if err == nil && !slices.ContainsFunc(listed, isOurs) {
		err = errors.New("the go command does not take it for a package")
	}
	if err != nil {
		return nil, fmt.Errorf("listing the files in %s: %w", c.Dir, err)
	}
	return listed, nil
}

// ownFiles returns the paths that are Go files in the directory and will stay.
func (c *goCommand) ownFiles(paths []string) []string {
	var own []string
	for _, path := range paths {
		if name := filepath.Base(path); filepath.Dir(path) == c.absDir && filepath.Ext(name) == ".go" && !slices.Contains(c.Replaced, name) {
			own = append(own, filepath.Join(c.Dir, name))
		}
	}
	slices.Sort(own)
	return slices.Compact(own)
}

func oneLine(message string) string { return strings.Join(strings.Fields(message), " ") }
