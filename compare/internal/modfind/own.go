package modfind

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/text"
)

// IsOwn reports whether a module in a directory of the repository is the project's own, and no copy of another
// project's: it is a member of go.work, or its path lies under the root module's, less any /vN. Where there is
// no root module, the module that uses it stands for one. To be required at a placeholder is the third sign.
func IsOwn(fsys fs.FS, m, user Module) bool {
	root, _ := PathOf(fsys, ".")
	if m.isUnder(root) || m.isBeside(user) || root == "" && m.isUnder(user.Path) {
		return true
	}
	for _, dir := range []string{m.Dir, path.Clean(user.Dir)} {
		if work := Nearest(dir, "go.work", fsys); work != "" && slices.Contains(Members(fsys, work), m.Dir) {
			return true
		}
	}
	return false
}

// IsPlaceholder reports whether a version is one that people write where only the replacement matters.
func IsPlaceholder(version string) bool {
	revision := text.Revision(version)
	return version == "v0.0.0" || version == "v0.0.0-0" || revision != "" && strings.Trim(revision, "0") == ""
}

func (m Module) isUnder(modulePath string) bool {
	return modulePath != "" && strings.HasPrefix(m.Path+"/", WithoutMajor(modulePath)+"/")
}

// isBeside reports whether the paths of two modules are their directories after one prefix.
func (m Module) isBeside(other Module) bool {
	repository, ok := strings.CutSuffix(WithoutMajor(other.Path), "/"+other.Dir)
	return ok && WithoutMajor(m.Path) == path.Join(repository, m.Dir)
}

// WithoutMajor returns a module's path less any /vN.
func WithoutMajor(modulePath string) string {
	prefix, _, _ := module.SplitPathVersion(modulePath)
	return prefix
}
