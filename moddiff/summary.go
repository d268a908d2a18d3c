package moddiff

import (
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/goversion"
	"github.com/moddiff/moddiff/moddiff/internal/mvs"
)

// A summary is what selection needs of a dependency's go.mod.
type summary struct {
	path   string // as it declares
	goLine string
	mvs.Summary
}

func parseSummary(data []byte) (*summary, error) {
	if s, ok := scanPlainSummary(string(data)); ok {
		if len(data) > 1024+256*len(s.Requires) { // mostly comments, which the strings would keep in memory
			s.path, s.goLine = strings.Clone(s.path), strings.Clone(s.goLine)
			for i, m := range s.Requires {
				s.Requires[i] = module.Version{Path: strings.Clone(m.Path), Version: strings.Clone(m.Version)}
			}
		}
		return s, nil
	}
	return parseAnySummary(data)
}

func parseAnySummary(data []byte) (*summary, error) {
	f, err := modfile.ParseLax("go.mod", data, nil)
	if err != nil {
		return nil, err
	}
	s := &summary{Summary: mvs.Summary{Pruned: f.Go != nil && goversion.PrunesGraph(f.Go.Version)}}
	if f.Go != nil {
		s.goLine = f.Go.Version
	}
	if f.Module != nil {
		s.path = f.Module.Mod.Path
	}
	for _, r := range f.Require {
		s.Requires = append(s.Requires, r.Mod)
	}
	return s, nil
}

// scanPlainSummary reads a go.mod of the shape that the go command writes, and
// gives up on anything else: quotes, brackets, a version to be corrected, an
// error. It exists because modfile's syntax trees took a third of the time of a
// run from Go's cache. FuzzPlainSummary checks it against modfile.
func scanPlainSummary(data string) (*summary, bool) {
	s := new(summary)
	var block, goLine string
	for line := range strings.Lines(data) {
		var buffer [6]string
		words, ok := plainWords(line, buffer[:0])
		if !ok {
			return nil, false
		}
		n := len(words)
		verb := block
		switch {
		case n == 0:
			continue
		case n == 1 && words[0] == ")" && block != "":
			block = ""
			continue
		case n == 2 && words[1] == "(" && block == "" && (words[0] == "require" || isMainOnly(words[0])):
			block = words[0]
			continue
		case block == "":
			verb, words = words[0], words[1:]
		}
		if len(words) == 0 || strings.ContainsAny(line[:commentStart(line)], "()") {
			return nil, false
		}

		switch {
		case verb == "require" && len(words) == 2 && isPlainRequirement(words[0], words[1]):
			s.Requires = append(s.Requires, module.Version{Path: words[0], Version: words[1]})
		case verb == "module" && len(words) == 1 && s.path == "":
			s.path = words[0]
		case verb == "go" && len(words) == 1 && goLine == "" && modfile.GoVersionRE.MatchString(words[0]):
			goLine = words[0]
		case !isMainOnly(verb):
			return nil, false
		}
	}
	s.goLine = goLine
	s.Pruned = goversion.PrunesGraph(goLine)
	return s, block == ""
}

func isMainOnly(verb string) bool {
	return verb == "replace" || verb == "exclude" || verb == "toolchain" || verb == "tool" || verb == "godebug"
}

func commentStart(line string) int {
	if i := strings.Index(line, "//"); i >= 0 {
		return i
	}
	return len(line)
}

// plainWords splits a line before its comment, if it has only characters
// that modfile's lexer takes as part of a word, and parentheses.
func plainWords(line string, words []string) ([]string, bool) {
	line = line[:commentStart(line)]
	start := 0
	for i := range len(line) + 1 {
		switch {
		case i == len(line) || line[i] == ' ' || line[i] == '\t' || line[i] == '\r' || line[i] == '\n':
			if start < i {
				words = append(words, line[start:i])
			}
			start = i + 1
		case line[i]|0x20 >= 'a' && line[i]|0x20 <= 'z', line[i] >= '-' && line[i] <= '9':
		case strings.IndexByte("_~+=>()", line[i]) < 0:
			return nil, false
		}
	}
	return words, true
}

func isPlainRequirement(path, v string) bool {
	_, major, ok := module.SplitPathVersion(path)
	return ok && module.CanonicalVersion(v) == v && module.CheckPathMajor(v, major) == nil
}
