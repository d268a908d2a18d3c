package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/text"
)

// Edits are what one step changes. Directories have slashes, and start from where the commands are run.
type Edits struct {
	Module   Place
	Requires []module.Version
	Replaces []Replace

	// Unused has those of Requires that provide no package, and that tidying would take back.
	Unused []module.Version

	Dependents     []Place // the modules that build Module from its directory, and so have to follow it
	VendoredWorkIn string  // the directory of a go.work that has a vendor directory, or ""
}

// A Place is where a module is.
type Place struct {
	Dir         string
	Vendored    bool
	InWorkspace bool // the go command finds a go.work from there
}

// A Replace is a replace line with a new version on its right.
type Replace struct {
	Dir      string
	InGoWork bool
	Old, New module.Version
}

// Commands returns lines for sh that make the edits, and leave go.sum and vendor/ in order. None changes the
// shell's directory.
func (e Edits) Commands() ([]string, error) {
	if err := e.check(); err != nil {
		return nil, err
	}
	var s script
	for _, r := range e.Replaces {
		file := "mod"
		if r.InGoWork {
			file = "work"
		}
		s.run(r.Dir, "go", file, "edit", "-replace="+r.Old.String()+"="+r.New.String())
	}
	s.get(e.Module.Dir, e.Requires)
	s.run(e.Module.Dir, "go", "mod", "tidy")
	s.get(e.Module.Dir, e.Unused)
	s.vendor(e.Module)
	for _, dependent := range e.Dependents {
		s.run(dependent.Dir, "go", "mod", "tidy")
		s.vendor(dependent)
	}
	if e.VendoredWorkIn != "" {
		s.run(e.VendoredWorkIn, "go", "work", "vendor")
	}
	return s.lines()
}

// check keeps a name from a repository or a database from being taken for a flag or a query.
func (e Edits) check() error {
	modules := slices.Clone(e.Requires)
	for _, r := range e.Replaces {
		modules = append(modules, r.New)
		if err := module.CheckImportPath(r.Old.Path); err != nil {
			return text.Errorf("cannot write a command: %w", err)
		}
	}
	for _, m := range modules {
		if err := module.Check(m.Path, m.Version); err != nil {
			return text.Errorf("cannot write a command: %w", err)
		}
	}
	return nil
}

// A script is commands, in runs that share a directory.
type script []commandRun

type commandRun struct {
	dir      string
	commands []string
}

func (s *script) run(dir string, words ...string) {
	dir = cmp.Or(dir, ".")
	if len(*s) == 0 || (*s)[len(*s)-1].dir != dir {
		*s = append(*s, commandRun{dir: dir})
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	last := &(*s)[len(*s)-1]
	last.commands = append(last.commands, strings.Join(quoted, " "))
}

func (s *script) get(dir string, modules []module.Version) {
	if len(modules) == 0 {
		return
	}
	words := []string{"go", "get"}
	for _, m := range modules {
		words = append(words, m.String())
	}
	s.run(dir, words...)
}

func (s *script) vendor(p Place) {
	switch {
	case !p.Vendored:
	case p.InWorkspace: // where go mod vendor refuses to run
		s.run(p.Dir, "GOWORK=off", "go", "mod", "vendor")
	default:
		s.run(p.Dir, "go", "mod", "vendor")
	}
}

func (s script) lines() (lines []string, _ error) {
	for _, run := range s {
		if run.dir == "." {
			lines = append(lines, run.commands...)
			continue
		}
		if text.Defuse(text.Line(run.dir)) != run.dir { // it would be shown as another name
			return nil, text.Errorf("cannot write a command for the directory %q", run.dir).
				Advise("Run moddiff in it.")
		}
		dir := run.dir
		isExplicit := path.IsAbs(dir) || dir == ".." || strings.HasPrefix(dir, "../")
		if !isExplicit {
			dir = "./" + dir // neither a flag nor for CDPATH
		}
		lines = append(lines, "(cd "+quote(dir)+" && "+strings.Join(run.commands, " && ")+")")
	}
	return lines, nil
}

// quote returns a word as sh takes it.
func quote(word string) string {
	const plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789@+=:,./_-"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
