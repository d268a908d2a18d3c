package compare

import (
	"path"
	"slices"
)

// isMovedBy reports whether the requirements of another module of the project count for what s builds.
func (s side) isMovedBy(other side) bool {
	return s.place != other.place && (s.sharesWorkspace(other) || s.buildsFromDirectory(other))
}

func (s side) sharesWorkspace(other side) bool {
	return s.workspace != nil && other.workspace != nil && s.workspace.place == other.workspace.place
}

// buildsFromDirectory reports whether a replace gives s the code and the requirements of another module of the project.
func (s side) buildsFromDirectory(other side) bool {
	m, _ := s.list.Lookup(other.list.Path)
	isDirectory := m.Replace.Path != "" && m.Replace.Version == ""
	return isDirectory && path.Join(s.place.Dir, m.Replace.Path) == other.place.Dir
}

// buildsMutually reports whether two modules build each other from their directories.
func (s side) buildsMutually(other side) bool {
	return s.buildsFromDirectory(other) && other.buildsFromDirectory(s)
}

// dependentsFirst puts a module before those that it builds from their directories,
// whose bumps would do a part of its steps, and leave less to fix than these say.
func dependentsFirst(sides []side) []side {
	needs := map[string]int{} // a build list has all that its members' have, so a dependent counts more
	for _, s := range sides {
		for _, other := range sides {
			if s.buildsFromDirectory(other) {
				needs[s.place.Dir]++
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(sides), func(a, b side) int {
		return needs[b.place.Dir] - needs[a.place.Dir]
	})
}
