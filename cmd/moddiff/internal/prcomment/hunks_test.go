package prcomment

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/moddiff"
)

// fileOf returns a file with so many hunks of about 200 bytes, each of which says "in NAME".
func fileOf(name string, priority moddiff.Priority, hunks int) moddiff.FileDiff {
	hunk := fmt.Sprintf("@@ -1,0 +1 @@\n+in %s %s\n", name, strings.Repeat("x", 180))
	return moddiff.FileDiff{Name: name, Package: name, Priority: priority, Added: hunks, Hunks: strings.Repeat(hunk, hunks)}
}

func bumpOf(path string, files ...moddiff.FileDiff) *moddiff.Row {
	return builtBump(path, &moddiff.Inspection{
		To:          moddiff.Origin{Path: path},
		BuiltBefore: true,
		Packages:    1,
		Changed:     []string{path},
		Files:       files,
	})
}

func TestHunksGetRoomInOrder(t *testing.T) {
	tested := builtBump("example.com/t", &moddiff.Inspection{TestFiles: []moddiff.FileDiff{fileOf("tests", moddiff.PriorityTest, 40)}})
	r := inspectedReport(
		bumpOf("example.com/a", fileOf("generated", moddiff.PriorityGenerated, 40), fileOf("built", moddiff.PriorityBuilt, 40)),
		bumpOf("example.com/b", fileOf("imported", moddiff.PriorityImported, 40), fileOf("fixed", moddiff.PriorityBuilt, 40)),
		tested,
	)
	r.Modules[0].Vulns = []moddiff.Vuln{{ID: "GO-1", Fixed: true, Packages: []moddiff.VulnPackage{{Path: "fixed"}}}}
	order := []string{"fixed", "imported", "built", "tests", "generated"}
	for limit := 5000; limit < 50_000; limit += 2500 {
		body := Body(r, Options{Limit: limit})
		lacks := false
		for _, name := range order {
			shown := strings.Count(body, "+in "+name)
			if lacks && shown > 0 {
				t.Errorf("within %d bytes, %s is shown though a file before it is cut", limit, name)
			}
			if shown < 40 && !strings.Contains(body, fmt.Sprintf("  %s: %d ", name, 40-shown)) {
				t.Errorf("within %d bytes, %s is cut unsaid", limit, name)
			}
			lacks = lacks || shown < 40
		}
		if len(body) > limit || lacks && len(body) < limit-1000 || lacks != strings.Contains(body, "for lack of room") {
			t.Errorf("within %d bytes, got %d:\n%s", limit, len(body), body)
		}
	}
}

func TestModulesShareTheRoom(t *testing.T) {
	body := Body(inspectedReport(
		bumpOf("example.com/a", fileOf("large", moddiff.PriorityBuilt, 2000)),
		bumpOf("example.com/b", fileOf("medium", moddiff.PriorityBuilt, 500)),
		bumpOf("example.com/c", fileOf("small", moddiff.PriorityBuilt, 5)),
	), Options{Limit: 65535})
	large, medium, small := strings.Count(body, "+in large"), strings.Count(body, "+in medium"), strings.Count(body, "+in small")
	if small != 5 || min(large, medium) < 140 {
		t.Errorf("got %d, %d and %d hunks", large, medium, small)
	}
	if want := fmt.Sprintf("Left out: %d lines to read in 1 built file", 500-medium); !strings.Contains(body, want) {
		t.Errorf("the comment lacks %q", want)
	}
}

func TestWhatIsLeftOutAgreesWithTheLinesToRead(t *testing.T) {
	commented := fileOf("commented", moddiff.PriorityBuilt, 3)
	commented.Hunks += "@@ -9,0 +9,900 @@\n" + strings.Repeat("+// A long comment.\n", 898) + "+a()\n+b()\n"
	commented.Added += 900
	commented.CommentHunks = []int{0}
	commented.CommentLines = 899
	commented.CommentLinesByHunk = []int{0, 0, 898}
	dropped := moddiff.FileDiff{Name: "dropped", Added: 70, CommentLines: 30}
	binary := moddiff.FileDiff{Name: "blob", Omitted: moddiff.OmittedBinary}
	added := bumpOf("example.com/new", moddiff.FileDiff{Name: "new.go", New: true, Added: 5})
	added.Inspection.BuiltBefore = false
	added.In = []string{"it's here"}

	body := Body(inspectedReport(bumpOf("example.com/a", commented, dropped, binary), added), Options{Limit: 8000})
	for _, want := range []string{
		"(44 to read)",
		"Left out: 1 built file that cannot be shown; 42 lines to read in 2 built files, for lack of room",
		"commented: 2 lines to read, and 1 hunk of comments and layout\n",
		"dropped: 40 lines to read\n",
		`Left out: 1 file, as only one side builds the module; ` + "`moddiff show example.com/new BASE...HEAD -m 'it'\\''s here'`",
	} {
		if !strings.Contains(body, want) {
			t.Errorf("the comment lacks %q:\n%s", want, body)
		}
	}
	if strings.Index(body, "- `example.com/new`") > strings.Index(body, "diff --git") {
		t.Errorf("a diff comes before the line of a module:\n%s", body)
	}
}
