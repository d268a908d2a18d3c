package synth

import (
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

// Section returns the changelog section for two sides without replacements.
// It shares no code with the product, whose output it is there to check.
func Section(from, to Side) string {
	before, after := versions(from.List), versions(to.List)
	var added, changed, removed []string
	for path, version := range after {
		switch old, ok := before[path]; {
		case !ok:
			added = append(added, "- "+path+": "+version+"\n")
		case old != version:
			changed = append(changed, "- "+path+": "+old+" → "+version+"\n")
		}
	}
	for path := range before {
		if _, ok := after[path]; !ok {
			removed = append(removed, "- "+path+": "+before[path]+"\n")
		}
	}
	return "## Dependencies\n" + part("Added", added) + part("Changed", changed) + part("Removed", removed)
}

func part(title string, rows []string) string {
	if len(rows) == 0 {
		rows = []string{"_Nothing has changed._\n"}
	}
	slices.Sort(rows)
	return "\n### " + title + "\n" + strings.Join(rows, "")
}

func versions(list string) map[string]string {
	shown := map[string]string{}
	for line := range strings.Lines(list) {
		if path, version, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			if hash, err := module.PseudoVersionRev(version); err == nil {
				version = hash[:7]
			}
			shown[path] = version
		}
	}
	return shown
}
