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
	StateGo  string // the go line to write first, if go.mod has none
	Requires []module.Version
	Replaces []Replace

	// MayBeOverruled is whether a sibling in a directory may require more than Requires
	// by the time that the commands run. Then go get would drop that sibling to get less.
	MayBeOverruled bool

	// Unused has those of Requires that provide no package, and that tidying would take back.
	Unused []module.Version

	Followers  []Place // the modules that the edits leave untidy, in the order to tidy them
	Workspaces []Workspace
}

// A Place is where a module is.
type Place struct {
	Dir         string
	Vendored    bool
	InWorkspace bool // the go command finds a go.work from there

	// NeedsWorkspace is whether it imports what only go.work provides. It cannot be tidied, which ignores go.work.
	NeedsWorkspace bool
}

// A Workspace is a go.work that governs a module which is edited.
type Workspace struct {
	Dir      string
	GoRises  bool // a member's go line rises above its own
	Vendored bool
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
	if e.StateGo != "" {
		s.run(e.Module.Dir, "go", "mod", "edit", "-go="+e.StateGo)
	}
	for _, r := range e.Replaces {
		file := "mod"
		if r.InGoWork {
			file = "work"
		}
		s.run(r.Dir, "go", file, "edit", "-replace="+r.Old.String()+"="+r.New.String())
	}
	if e.MayBeOverruled {
		s.require(e.Module.Dir, e.Requires)
	} else {
		s.get(e.Module.Dir, e.Requires)
	}
	s.tidy(e.Module)
	s.get(e.Module.Dir, e.Unused)
	s.vendor(e.Module)
	for _, follower := range e.Followers {
		s.tidy(follower)
		s.vendor(follower)
	}
	for _, w := range e.Workspaces {
		if w.GoRises {
			s.run(w.Dir, "go", "work", "use") // which never lowers the line
		}
		if w.Vendored {
			s.run(w.Dir, "go", "work", "vendor")
		}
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
		quoted[i] = text.ShellWord(word)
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

func (s *script) require(dir string, modules []module.Version) {
	words := []string{"go", "mod", "edit"}
	for _, m := range modules {
		words = append(words, "-require="+m.String())
	}
	s.run(dir, words...)
}

func (s *script) tidy(p Place) {
	if !p.NeedsWorkspace {
		s.run(p.Dir, "go", "mod", "tidy")
	}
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
		lines = append(lines, "(cd "+text.ShellWord(dir)+" && "+strings.Join(run.commands, " && ")+")")
	}
	return lines, nil
}
