package compare

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/modfind"
	"github.com/moddiff/moddiff/internal/goenv"
	"github.com/moddiff/moddiff/internal/text"
)

// goSetting returns one of Go's settings, as go env would.
func (e *Engine) goSetting(key string) string { return goenv.New(e.config.Environ).Get(key) }

// goFlag returns the last value that GOFLAGS gives a flag of the go command.
func (e *Engine) goFlag(name string) (value string, ok bool) {
	for _, word := range slices.Backward(goenv.SplitQuoted(e.goSetting("GOFLAGS"))) {
		if value, ok := strings.CutPrefix(strings.TrimLeft(word, "-"), name+"="); ok {
			return value, true
		}
	}
	return "", false
}

// modMode returns the -mod of GOFLAGS, or "".
func (e *Engine) modMode() string {
	mode, _ := e.goFlag("mod")
	return mode
}

// unreadSettings returns a clause for each of Go's settings that has go build read files which
// stand in for a side's own. They are of this machine, so what they were at a revision is not known.
func (e *Engine) unreadSettings(s side) (clauses []string) {
	repo := s.source.repository()
	if repo == nil {
		return nil
	}
	add := func(setting, file string) {
		clauses = append(clauses, setting+" names "+text.Name(file)+", which is not read")
	}
	if file, _ := e.goFlag("modfile"); file != "" && filepath.Clean(file) != "go.mod" {
		add("the -modfile of GOFLAGS", file)
	}
	if file, _ := e.goFlag("overlay"); file != "" {
		add("the -overlay of GOFLAGS", file)
	}
	switch file := e.goSetting("GOWORK"); file {
	case "", "auto", "off":
	default:
		dir := cmp.Or(modfind.Nearest(s.place.Dir, "go.work", s.source.tree.FS), ".")
		if filepath.Clean(file) != filepath.Join(repo.git.WorkTree(), filepath.FromSlash(dir), "go.work") {
			add("GOWORK", filepath.Base(file))
		}
	}
	return clauses
}
