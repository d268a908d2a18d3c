package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/moddiff/moddiff/gitsrc/internal/process"
	"github.com/moddiff/moddiff/gitsrc/internal/wildmatch"
)

const (
	maxIncludeDepth = 10 // as in git
	maxFileSize     = 16 << 20
)

// ReadFiles reads the files that exist, without what they include.
func ReadFiles(names ...string) (*Config, error) {
	c := &Config{}
	for _, name := range names {
		entries, err := readFile(name)
		if err != nil {
			return nil, err
		}
		c.entries = append(c.entries, entries...)
	}
	return c, nil
}

// Parse reads the text of one file, without what it includes.
func Parse(data []byte) (*Config, error) {
	entries, err := parse(string(data))
	return &Config{entries}, err
}

func readFile(name string) ([]entry, error) {
	f, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s: larger than the limit of 16 MiB", name)
	}
	entries, err := parse(string(data))
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	return entries, nil
}

// A Repository is what settings depend on. Its zero value stands for no repository.
type Repository struct {
	Files   []string // its own settings
	GitDirs []string // its git directory, by each name that it has
	Branch  string
}

// Load reads the settings of the system, the user, the repository and the environment.
func Load(env process.Env, repo Repository) (*Config, error) {
	l := &loader{env: env, repo: repo}
	if err := l.load(); err != nil {
		return nil, err
	}
	if l.wantsURLs {
		// A condition on remote URLs also sees those that are set after it.
		again := &loader{env: env, repo: repo}
		for _, url := range l.config.Subsections("remote", "url") {
			again.urls = append(again.urls, url)
		}
		return &again.config, again.load()
	}
	return &l.config, nil
}

type loader struct {
	env       process.Env
	repo      Repository
	urls      []string
	wantsURLs bool
	config    Config
}

func (l *loader) load() error {
	for _, name := range l.sharedFiles() {
		// Like git, skip the files of a home directory that is someone else's.
		if err := l.include(name, false, 0); err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	for _, name := range l.repo.Files {
		if err := l.include(name, true, 0); err != nil {
			return err
		}
	}
	var entries []entry
	count, _ := strconv.Atoi(l.env.Get("GIT_CONFIG_COUNT"))
	for i := range count {
		key, ok := l.env.Lookup("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		if !ok {
			return fmt.Errorf("GIT_CONFIG_COUNT is %d, but GIT_CONFIG_KEY_%d is not set", count, i)
		}
		entries = append(entries, entry{key: canonicalKey(key), value: l.env.Get("GIT_CONFIG_VALUE_" + strconv.Itoa(i))})
	}
	return l.add(append(entries, parseParameters(l.env.Get("GIT_CONFIG_PARAMETERS"))...), "", false, 0)
}

func (l *loader) sharedFiles() []string {
	var names []string
	if !IsTrue(l.env.Get("GIT_CONFIG_NOSYSTEM")) {
		names = append(names, cmp.Or(l.env.Get("GIT_CONFIG_SYSTEM"), l.systemFile()))
	}
	if global, ok := l.env.Lookup("GIT_CONFIG_GLOBAL"); ok {
		return append(names, global)
	}
	home := l.env.Home()
	if xdg := l.env.Get("XDG_CONFIG_HOME"); xdg != "" {
		names = append(names, filepath.Join(xdg, "git", "config"))
	} else if home != "" {
		names = append(names, filepath.Join(home, ".config", "git", "config"))
	}
	if home != "" {
		names = append(names, filepath.Join(home, ".gitconfig"))
	}
	return names
}

// systemFile returns the settings that came with git. On Windows and macOS
// they lie beside the program, and name the system's credential helper.
func (l *loader) systemFile() string {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		candidates := []string{"/Library/Developer/CommandLineTools/usr/share/git-core/gitconfig"}
		if root := l.env.GitRoot(); root != "" {
			candidates = slices.Insert(candidates, 0, filepath.Join(root, "etc", "gitconfig"))
		}
		for _, name := range candidates {
			if _, err := os.Stat(name); err == nil {
				return name
			}
		}
	}
	return "/etc/gitconfig"
}

func (l *loader) include(name string, local bool, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s: git's settings include each other more than %d deep", name, maxIncludeDepth)
	}
	entries, err := readFile(name)
	if err != nil {
		return err
	}
	return l.add(entries, filepath.Dir(name), local, depth)
}

// add appends the entries of a file in dir, each include followed by what it includes.
func (l *loader) add(entries []entry, dir string, local bool, depth int) error {
	for _, e := range entries {
		e.local = local
		l.config.entries = append(l.config.entries, e)
		condition, conditional := subsection(e.key, "includeif", "path")
		if e.value == "" || e.key != "include.path" && (!conditional || !l.holds(condition, dir)) {
			continue
		}
		name := l.env.ExpandHome(e.value)
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		if err := l.include(name, local, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) holds(condition, dir string) bool {
	kind, pattern, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	switch kind {
	case "gitdir", "gitdir/i":
		pattern = l.env.ExpandHome(pattern)
		if rest, ok := strings.CutPrefix(pattern, "./"); ok {
			pattern = filepath.ToSlash(dir) + "/" + rest
		} else if !filepath.IsAbs(pattern) && !strings.HasPrefix(pattern, "/") {
			pattern = "**/" + pattern
		}
		return slices.ContainsFunc(l.repo.GitDirs, func(gitDir string) bool {
			gitDir = filepath.ToSlash(gitDir)
			return wildmatch.Match(pattern, gitDir) ||
				kind == "gitdir/i" && wildmatch.Match(strings.ToLower(pattern), strings.ToLower(gitDir))
		})
	case "onbranch":
		return l.repo.Branch != "" && wildmatch.Match(pattern, l.repo.Branch)
	case "hasconfig":
		pattern, ok := strings.CutPrefix(pattern, "remote.*.url:")
		l.wantsURLs = true
		return ok && slices.ContainsFunc(l.urls, func(url string) bool { return wildmatch.Match(pattern, url) })
	}
	return false
}
