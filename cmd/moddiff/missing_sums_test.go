package main

import (
	"slices"
	"strings"
	"testing"
)

// Each line of go.sum is left out in turn. It is a finding exactly if the go command then stops.
func TestALineThatGoSumLacksIsUntidy(t *testing.T) {
	a := newBumpedApp(t)
	stopped := 0
	for line := range strings.Lines(a.gosum) {
		a.repo.Commit("Lose a line", map[string]string{"go.sum": withoutLines(a.gosum, line)})
		_, listCode := a.run("go list -mod=readonly -m all")
		_, buildCode := a.run("go list -mod=readonly -deps .")
		needed := listCode != 0 || buildCode != 0
		if needed {
			stopped++
		}
		name, _, _ := strings.Cut(line, " h1:")
		finding := "go.sum lacks " + name + ", which the go command needs"

		out := a.exits(0, "moddiff check v1.0.0 HEAD --imports -o markdown")
		if strings.Contains(out, "go.sum lacks") != needed || strings.Contains(out, finding) != needed {
			t.Errorf("without %s, the go command stops: %t\n%s", name, needed, out)
		}
		// Only the code of lib tells that deep is built.
		certain := needed && name != "example.com/deep v1.0.0"
		if out := a.exits(0, "moddiff check v1.0.0 HEAD -o markdown"); strings.Contains(out, finding) != certain {
			t.Errorf("without %s or --imports, want a finding: %t\n%s", name, certain, out)
		}
		if out := a.exits(0, "moddiff v1.0.0 HEAD"); strings.Contains(out, "go.sum") {
			t.Errorf("the plain diff speaks of go.sum:\n%s", out)
		}
	}
	if stopped != 4 {
		t.Errorf("the go command needs %d lines, want the two of each selected version", stopped)
	}
	if out := a.exits(0, "moddiff check example.com/lib@v1.0.0 v1.1.0"); strings.Contains(out, "go.sum lacks") {
		t.Errorf("a published version has no go.sum to mend:\n%s", out)
	}
}

func TestAStaleLineOfGoSumReachesNoServer(t *testing.T) {
	a := newBumpedApp(t)
	const hash = "/go.mod h1:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=\n"
	var stale strings.Builder
	for _, path := range []string{"corp.example/secret", "corp.example/replaced"} {
		stale.WriteString(path + " v1.0.0" + hash + path + " v1.1.0" + hash)
	}
	a.repo.Commit("Keep old lines", map[string]string{
		"go.mod":       requiringLib("v1.1.0") + "require corp.example/replaced v1.0.0\nreplace corp.example/replaced => ./local\n",
		"go.sum":       a.gosum + stale.String(),
		"local/go.mod": "module corp.example/replaced\n",
	})
	a.exits(0, "moddiff v1.0.0 HEAD")
	isPrivate := func(request string) bool { return strings.Contains(request, "corp.example") }
	if asked := a.proxy.Requests(); len(asked) == 0 || slices.ContainsFunc(asked, isPrivate) || a.db.Requests() > 0 {
		t.Errorf("the proxy was asked for %q, and the database %d times", asked, a.db.Requests())
	}
}
