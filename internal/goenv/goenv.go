// Package goenv reads the settings of the go command without starting it,
// which would cost as much as a whole run of moddiff.
package goenv

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/moddiff/moddiff/internal/environ"
	"github.com/moddiff/moddiff/internal/textfile"
)

// Settings are Go's settings. Each file is read once, when first needed.
type Settings struct {
	env             []string
	user, installed func() map[string]string
}

// New returns the settings that the go command would have under env.
func New(env []string) *Settings {
	s := &Settings{env: env}
	s.user = sync.OnceValue(func() map[string]string { return read(s.userFile()) })
	s.installed = sync.OnceValue(func() map[string]string { return read(s.installedFile()) })
	return s
}

// Get returns a setting from the environment, or else from the file that
// "go env -w" writes, or else from go.env in the Go installation.
func (s *Settings) Get(key string) string {
	if value := environ.Get(s.env, key); value != "" {
		return value
	}
	if value, ok := s.user()[key]; ok {
		return value
	}
	return s.installed()[key]
}

// Default returns a setting from go.env in the Go installation, whatever overrides it.
func (s *Settings) Default(key string) string { return s.installed()[key] }

// ModCache returns Go's module cache, or "" if the settings give it no absolute path.
func (s *Settings) ModCache() string {
	dir := s.Get("GOMODCACHE")
	if dir == "" {
		gopath := filepath.Join(environ.Home(s.env), "go")
		if list := filepath.SplitList(s.Get("GOPATH")); len(list) > 0 {
			gopath = list[0]
		}
		dir = filepath.Join(gopath, "pkg", "mod")
	}
	if !filepath.IsAbs(dir) {
		return ""
	}
	return dir
}

// Private returns the patterns of GONOPROXY or GONOSUMDB, which default to GOPRIVATE.
func (s *Settings) Private(key string) string {
	if patterns := s.Get(key); patterns != "" {
		return patterns
	}
	return s.Get("GOPRIVATE")
}

func (s *Settings) userFile() string {
	file := environ.Get(s.env, "GOENV")
	dir := environ.ConfigDir(s.env)
	switch {
	case file == "off" || file == "" && dir == "":
		return ""
	case file != "":
		return file
	default:
		return filepath.Join(dir, "go", "env")
	}
}

// installedFile does not fall back on the GOROOT that moddiff was built with:
// on another machine, anyone may own that path.
func (s *Settings) installedFile() string {
	for _, root := range []string{environ.Get(s.env, "GOROOT"), s.user()["GOROOT"]} {
		if root != "" {
			return filepath.Join(root, "go.env")
		}
	}
	program, err := environ.LookPath(s.env, "go")
	if err != nil {
		return ""
	}
	target, _ := filepath.EvalSymlinks(program)
	for _, program := range []string{program, target} {
		for _, up := range []string{"../..", "../../.."} { // bin/go, or bin/GOOS_GOARCH/go
			file := filepath.Join(program, up, "go.env")
			if _, err := os.Stat(file); err == nil && program != "" {
				return file
			}
		}
	}
	return ""
}

// read treats an unreadable file as empty, as the go command does.
func read(name string) map[string]string {
	data, _ := os.ReadFile(name)
	return parse(string(data))
}

// parse also accepts a BOM and CRLF. With those, the go command would miss a
// GOPRIVATE that its author meant, and a private path would reach a proxy.
func parse(data string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(string(textfile.Decode([]byte(data)))) {
		key, value, ok := strings.Cut(strings.TrimSpace(line), "=")
		if ok && key != "" && 'A' <= key[0] && key[0] <= 'Z' {
			values[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return values
}
