// Package revision parses the revision syntax of gitrevisions(7).
// go-git's parser is internal to it, and ignores the parts of a revision that it does not understand.
package revision

import (
	"errors"
	"strconv"
	"strings"
)

var (
	// ErrNeedsGit marks syntax that is left to the installed git: reflogs, upstreams and searches.
	ErrNeedsGit = errors.New("reflog, upstream and message-search revisions need git")
	// ErrPath marks REV:PATH.
	ErrPath = errors.New("it names a path, not a commit")
	// ErrSyntax marks text that is not a revision.
	ErrSyntax = errors.New("its syntax is not that of a revision")
)

// A Revision is a name, and the steps that follow it.
type Revision struct {
	Name  string // a reference, a hash or the output of "git describe"
	Steps []Step
}

// An Op is a kind of step.
type Op int

// The steps that a revision can take.
const (
	Parent   Op = iota // ^N, where ^0 is the commit itself
	Ancestor           // ~N
	Peel               // ^{Type}, where Type may be empty
)

// A Step is one suffix of a revision.
type Step struct {
	Op   Op
	N    int
	Type string
}

// Parse splits a revision.
func Parse(s string) (Revision, error) {
	switch {
	case strings.HasPrefix(s, ":/") || strings.Contains(s, "@{") || strings.Contains(s, "^{/"):
		return Revision{}, ErrNeedsGit
	case strings.Contains(s, ":"):
		return Revision{}, ErrPath
	}
	end := strings.IndexAny(s+"^", "^~")
	r := Revision{Name: s[:end]}
	switch r.Name {
	case "":
		return Revision{}, ErrSyntax
	case "@":
		r.Name = "HEAD"
	}
	for rest := s[end:]; rest != ""; {
		step, after, ok := cutStep(rest)
		if !ok {
			return Revision{}, ErrSyntax
		}
		r.Steps = append(r.Steps, step)
		rest = after
	}
	return r, nil
}

func cutStep(s string) (step Step, rest string, ok bool) {
	if inner, ok := strings.CutPrefix(s, "^{"); ok {
		step.Op = Peel
		step.Type, rest, ok = strings.Cut(inner, "}")
		switch step.Type {
		case "", "object", "tag", "commit", "tree", "blob":
			return step, rest, ok
		}
		return step, "", false
	}
	switch s[0] {
	case '^':
		step.Op = Parent
	case '~':
		step.Op = Ancestor
	default:
		return step, "", false
	}
	step.N = 1
	rest = strings.TrimLeft(s[1:], "0123456789")
	if digits := s[1 : len(s)-len(rest)]; digits != "" {
		n, err := strconv.ParseInt(digits, 10, 32)
		step.N = int(n)
		return step, rest, err == nil
	}
	return step, rest, true
}

// RefNames returns the references that a name may mean, in git's order of preference.
func RefNames(name string) []string {
	return []string{name, "refs/" + name, "refs/tags/" + name, "refs/heads/" + name,
		"refs/remotes/" + name, "refs/remotes/" + name + "/HEAD"}
}

// Abbreviation returns the lower-case digits of a name that
// is a short hash, or ends in one as "v1.2.0-3-gabcdef0" does.
func Abbreviation(name string) (string, bool) {
	if i := strings.LastIndex(name, "-g"); i > 0 {
		name = name[i+2:]
	}
	if len(name) < 4 || len(name) > 64 || strings.Trim(name, "0123456789abcdefABCDEF") != "" {
		return "", false
	}
	return strings.ToLower(name), true
}
