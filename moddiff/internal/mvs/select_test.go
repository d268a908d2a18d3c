package mvs

import (
	"strings"
	"testing"

	"golang.org/x/mod/module"
)

// A table is a Loader. Each entry reads "A1: B2 C1", where B2 is version v1.2.0
// of the module B. Two colons mark a pruned go.mod.
type table map[module.Version]Summary

func parseTable(text string) table {
	version := func(s string) module.Version {
		if len(s) == 1 {
			return module.Version{Path: s}
		}
		return module.Version{Path: s[:1], Version: "v1." + s[1:] + ".0"}
	}
	t := table{}
	for entry := range strings.SplitSeq(text, ";") {
		words := strings.Fields(entry)
		s := Summary{Pruned: strings.HasSuffix(words[0], "::")}
		for _, word := range words[1:] {
			s.Requires = append(s.Requires, version(word))
		}
		t[version(strings.TrimRight(words[0], ":"))] = s
	}
	return t
}

func (table) Expect(module.Version)                              {}
func (t table) Load(_ *Graph, m module.Version) (Summary, error) { return t[m], nil }

func TestSelect(t *testing.T) {
	for _, c := range []struct{ name, graph, want string }{
		{"edges of losers count", "M: A1 B1; A1: C3; B1: A2; A2: C1", "A2 B1 C3"},
		{"versions compare as numbers", "M: A9 B1; B1: A10", "A10 B1"},
		{"an unpruned main loads everything", "M: A1; A1:: B1; B1:: C1", "A1 B1 C1"},
		{"pruned requirements are only listed", "M:: A1; A1:: B1; B1:: C1", "A1 B1"},
		{"an unpruned closure includes pruned members", "M:: A1; A1: B1; B1:: C1; C1:: D1", "A1 B1 C1 D1"},
		{"reached both ways", "M:: A1 B1; A1:: C1; B1: A1; C1:: D1", "A1 B1 C1 D1"},
		{"raised requirements start afresh", "M:: A1 B1; A1:: C1; B1:: A2; A2:: D1", "A2 B1 D1"},
		{"duplicates collapse first", "M:: A1 A2 B1; A1:: B2", "A2 B1"},
		{"cycle through the main module", "M: A1; A1: M1; M1: B1 A1", "A1 B1"},
		{"a workspace keeps losers' edges", "M:: A1; N:: A2; A1:: B1; A2:: C1", "A2 B1 C1"},
		{"a workspace follows winners", "M:: A1; N:: B1; B1:: A2; A2:: C1; C1:: D1; D1:: E1", "A2 B1 C1 D1"},
	} {
		graph := parseTable(c.graph)
		main := graph[module.Version{Path: "M"}]
		g, err := Module("M", main, graph)
		if second, ok := graph[module.Version{Path: "N"}]; ok {
			g, err = Workspace(map[string]Summary{"M": main, "N": second}, graph)
		}
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, m := range g.BuildList() {
			got = append(got, m.Path+strings.Split(m.Version, ".")[1])
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
