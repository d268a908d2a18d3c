package synth

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// A History is the commits of a repository that is yet to be written.
// Its zero value is empty.
type History struct {
	stream  bytes.Buffer // for git fast-import
	commits int
}

// Files returns a side's go.mod and go.sum, for the directory that prefix names.
func (s Side) Files(prefix string) map[string]string {
	return map[string]string{prefix + "go.mod": s.GoMod, prefix + "go.sum": s.GoSum}
}

// Commit adds a commit to a branch, an hour after the last one.
func (h *History) Commit(branch, message string, files map[string]string) {
	h.commits++
	fmt.Fprintf(&h.stream, "commit refs/heads/%s\nmark :%d\ncommitter %s\n", branch, h.commits, h.signature())
	h.data(message)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&h.stream, "M 100644 inline %s\n", name)
		h.data(files[name])
	}
}

// Work adds n commits that leave the dependencies alone.
func (h *History) Work(branch string, n int) {
	for range n {
		name := fmt.Sprintf("pkg/p%d/f%d.go", h.commits%13, h.commits%7)
		h.Commit(branch, "Change "+name, map[string]string{name: fmt.Sprintf("package p // %d\n", h.commits)})
	}
}

// Branch starts a branch at the last commit.
func (h *History) Branch(name string) {
	fmt.Fprintf(&h.stream, "reset refs/heads/%s\nfrom :%d\n\n", name, h.commits)
}

// Tag gives the last commit an annotated tag.
func (h *History) Tag(name string) {
	fmt.Fprintf(&h.stream, "tag %s\nfrom :%d\ntagger %s\n", name, h.commits, h.signature())
	h.data(name)
}

func (h *History) signature() string {
	return fmt.Sprintf("test <test@example.com> %d +0000", 1500000000+h.commits*3600)
}

func (h *History) data(text string) { fmt.Fprintf(&h.stream, "data %d\n%s\n", len(text), text) }

// Write makes dir a repository with main checked out, packed as a clone is.
func (h *History) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"init", "-q", "-b", "main"},
		{"-c", "fastimport.unpackLimit=0", "fast-import", "--quiet"},
		{"pack-refs", "--all"},
		{"checkout", "-q", "-f", "main"},
	} {
		cmd := exec.Command("git", args...)
		cmd.Dir = dir
		cmd.Env = append(gittest.Env(), "PATH="+os.Getenv("PATH"))
		cmd.Stdin = bytes.NewReader(h.stream.Bytes())
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w\n%s", cmd, err, out)
		}
	}
	return nil
}

// TwoTags returns a history with the release's sides as v1.0.0 and v1.0.1.
func (r *Release) TwoTags() *History { return twoTags(r.From.Files(""), r.To.Files("")) }

func twoTags(from, to map[string]string) *History {
	h := new(History)
	h.Commit("main", "Start", from)
	h.Tag("v1.0.0")
	h.Commit("main", "Update dependencies", to)
	h.Tag("v1.0.1")
	return h
}
