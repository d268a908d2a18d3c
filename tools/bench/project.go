package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/testkit/proxytest"
	"github.com/moddiff/moddiff/internal/testkit/synth"
)

// A project is a repository with code, and all that its revisions depend on.
type project struct {
	name, repo     string
	from, to, next string // tags; next is to with one more module bumped
	proxy          fs.FS
}

// project returns Helm if MODDIFF_HELM names a clone of it, and else a generated project of its size.
func (b *bench) project() (*project, error) {
	if helm := os.Getenv("MODDIFF_HELM"); helm != "" {
		return b.helm(helm)
	}
	generated := synth.NewProject(synth.HelmSize)
	repo, err := b.repository(generated.History())
	if err != nil {
		return nil, err
	}
	p := &project{name: "a generated project", repo: repo, from: "v1.0.0", to: "v1.0.1", proxy: generated.Proxy}
	return p, b.bump(p, generated.Typical)
}

// helm serves the dependencies from the user's module cache, since the benchmark downloads nothing.
func (b *bench) helm(clone string) (*project, error) {
	modCache, err := exec.Command(b.goCommand, "env", "GOMODCACHE").Output()
	if err != nil {
		return nil, fmt.Errorf("go env GOMODCACHE: %w", err)
	}
	p := &project{name: "Helm", repo: b.fresh(), from: "v3.16.4", to: "v3.17.0"}
	p.proxy = os.DirFS(filepath.Join(strings.TrimSpace(string(modCache)), "cache", "download"))
	if err := b.runGit("", "clone", "-q", "--branch", p.to, clone, p.repo); err != nil {
		return nil, err
	}
	if err := b.bump(p, "github.com/containerd/containerd"); err != nil {
		return nil, fmt.Errorf("%w\nRun \"go mod download\" in %s, at %s and at %s", err, clone, p.from, p.to)
	}
	return p, nil
}

// bump publishes a module's code, with a line more in some files, under a later version, and tags a commit that requires it.
func (b *bench) bump(p *project, path string) error {
	goModName, goSumName := filepath.Join(p.repo, "go.mod"), filepath.Join(p.repo, "go.sum")
	gomod, err := os.ReadFile(goModName)
	if err != nil {
		return err
	}
	gosum, err := os.ReadFile(goSumName)
	if err != nil {
		return err
	}
	parsed, err := modfile.Parse(goModName, gomod, nil)
	if err != nil {
		return err
	}
	old := module.Version{Path: path}
	for _, r := range parsed.Require {
		if r.Mod.Path == path {
			old = r.Mod
		}
	}
	files, err := unpack(p.proxy, old)
	if err != nil {
		return err
	}
	for i, name := range slices.Sorted(maps.Keys(files)) {
		if i%10 == 0 && strings.HasSuffix(name, ".go") {
			files[name] += "\n// Bumped.\n"
		}
	}
	version := semver.MajorMinor(old.Version) + ".999"
	release := proxytest.NewRelease(path+"@"+version, files)
	added := fstest.MapFS{}
	release.AddTo(added)
	p.proxy = overlay{added, p.proxy}
	p.next = "bumped"
	return errors.Join(
		os.WriteFile(goModName, bytes.Replace(gomod, []byte(path+" "+old.Version), []byte(path+" "+version), 1), 0o666),
		os.WriteFile(goSumName, append(gosum, release.GoSum()...), 0o666),
		b.runGit(p.repo, "commit", "-qam", "Bump "+path),
		b.runGit(p.repo, "tag", p.next),
	)
}

// unpack returns the files of a module whose path needs no escaping.
func unpack(proxy fs.FS, m module.Version) (proxytest.Files, error) {
	data, err := fs.ReadFile(proxy, m.Path+"/@v/"+m.Version+".zip")
	if err != nil {
		return nil, err
	}
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	files := proxytest.Files{}
	for _, f := range z.File {
		text, err := fs.ReadFile(z, f.Name)
		if err != nil {
			return nil, err
		}
		files[strings.TrimPrefix(f.Name, m.String()+"/")] = string(text)
	}
	return files, nil
}

func (b *bench) runGit(dir string, args ...string) error {
	_, err := measure([]step{{Args: append([]string{b.git}, args...), Dir: dir, Env: b.environ("off", "", "")}})
	return err
}

// An overlay has the files of top, and else those of bottom.
type overlay struct{ top, bottom fs.FS }

func (o overlay) Open(name string) (fs.File, error) {
	if f, err := o.top.Open(name); err == nil {
		return f, nil
	}
	return o.bottom.Open(name)
}
