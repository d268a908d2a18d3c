package moddiff

import "golang.org/x/mod/module"

// markUncertain sets Uncertain on the rows that an unavailable go.mod may explain.
//
// Such a file can add any module and raise any version. A row stands anyway if
// go.mod's own lines make it: each incomplete side lists the version that it
// selects, and the line or its replacement differs between the sides.
func (d *Drift) markUncertain(from, to *BuildList) {
	if len(d.Missing) == 0 {
		return
	}
	type entry struct {
		listed  string
		replace module.Version
	}
	lookup := func(l *BuildList) func(path string) (e entry, known bool) {
		listed := map[string]string{}
		for _, r := range l.Requires {
			listed[r.Path] = r.Version
		}
		return func(path string) (entry, bool) {
			m, ok := l.Lookup(path)
			return entry{listed[path], m.Replace}, len(l.Missing) == 0 || ok && listed[path] == m.Version
		}
	}
	before, after := lookup(from), lookup(to)
	for _, row := range d.Rows() {
		a, knownBefore := before(row.Required())
		b, knownAfter := after(row.Required())
		row.Uncertain = !knownBefore || !knownAfter || a == b
	}
}
