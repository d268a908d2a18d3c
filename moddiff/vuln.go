package moddiff

import (
	"slices"
	"strings"
)

// A Vuln is an entry of a vulnerability database that a drift fixes or
// introduces. Its summary and aliases are untrusted text.
type Vuln struct {
	ID      string
	Fixed   bool   // otherwise introduced
	Module  string // a row's path, "stdlib" or "toolchain"; or, if Own, one of the project's modules
	Own     bool   // it is in the project's own code, by the version that was released
	Aliases []string
	Summary string
	URL     string // of its page, or ""

	Via     Move     // what fixed or introduced it
	StillIn []string // if fixed: the other modules that it still covers on the newer side
	FixedIn string   // if introduced: the next version of Module without it, or ""

	Packages []VulnPackage // those of Module that it names for the affected version; none means all
	Imported *bool         // whether one of them is built on the side that has it; nil if that is not known
	Tags     []string      // if it is imported only with other build tags than the chosen ones: those that decide
	GoSource GoSource      // for Go itself: what names the Go that it was judged by
}

// A VulnPackage is a package that an entry names. Its text is untrusted.
type VulnPackage struct {
	Path         string
	GOOS, GOARCH []string // where it is affected; none means all
}

// Affects reports whether the package is affected on a GOOS/GOARCH.
func (p VulnPackage) Affects(platform string) bool {
	goos, goarch, _ := strings.Cut(platform, "/")
	onOS := len(p.GOOS) == 0 || slices.Contains(p.GOOS, goos)
	onArch := len(p.GOARCH) == 0 || slices.Contains(p.GOARCH, goarch)
	return onOS && onArch
}

// GOOS returns the sorted systems to which the entry is limited. None means all.
func (v Vuln) GOOS() []string {
	return v.limits(func(p VulnPackage) []string { return p.GOOS })
}

// GOARCH returns the sorted architectures to which the entry is limited. None means all.
func (v Vuln) GOARCH() []string {
	return v.limits(func(p VulnPackage) []string { return p.GOARCH })
}

func (v Vuln) limits(of func(VulnPackage) []string) []string {
	var all []string
	for _, p := range v.Packages {
		if len(of(p)) == 0 {
			return nil
		}
		all = append(all, of(p)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Move is the kind of change that fixes or introduces a [Vuln].
type Move string

// The kinds of move.
const (
	MoveUpgrade   Move = "upgrade"
	MoveDowngrade Move = "downgrade"
	MoveAddition  Move = "addition"
	MoveRemoval   Move = "removal"
	MoveGo        Move = "go" // of the Go that builds the module
)

// A GoRelease is the Go that counts as building a module, for the vulnerabilities of Go itself.
type GoRelease struct {
	Version string // such as "1.24.9" or "1.25rc1"; "" if it is not known
	Source  GoSource
	Pos     Position // of the file that names it, if one does
}

// GoSource is what names a [GoRelease].
type GoSource string

// The sources. The first that names a Go counts, but the go line overrules a lower one.
const (
	GoFromProgram       GoSource = "program"   // a compiled program records it
	GoFromRequest       GoSource = "requested" // the caller chose it
	GoFromConfig        GoSource = "config"    // the key build.go of a config
	GoFromVersionFile   GoSource = "go-version-file"
	GoFromToolchainLine GoSource = "toolchain-line"
	GoFromGoLine        GoSource = "go-line"
)

// IsMinimum reports whether the source is a line of go.mod, which any later Go satisfies too.
func (s GoSource) IsMinimum() bool { return s == GoFromGoLine || s == GoFromToolchainLine }

// WarnGoVersion is the warning that a Go which was stated, or a file which may state one, was skipped.
const WarnGoVersion WarningCode = "go-version"
