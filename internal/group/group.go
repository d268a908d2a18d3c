// Package group joins the messages and causes of modules that move together,
// for the formats that people read.
package group

import (
	"fmt"
	"slices"
	"strings"
)

// least is the smallest group. Two lines read as well as a line about two.
const least = 3

// family returns who publishes a module: its host or, on a forge, its owner.
func family(path string) string {
	host, rest, _ := strings.Cut(path, "/")
	if slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org"}, host) {
		owner, _, _ := strings.Cut(rest, "/")
		return host + "/" + owner
	}
	return host
}

// by joins the items that have the same key, if there are enough of them, at the
// place of the first. Every other item is a group of its own, as is one with the zero key.
func by[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	var zero K
	keys, members := make([]K, len(items)), map[K][]T{}
	for i, item := range items {
		keys[i] = key(item)
		members[keys[i]] = append(members[keys[i]], item)
	}
	for i, k := range keys {
		switch all, pending := members[k]; {
		case !pending:
		case k == zero || len(all) < least:
			groups = append(groups, items[i:i+1:i+1])
		default:
			groups = append(groups, all)
			delete(members, k)
		}
	}
	return groups
}

// some names the first few paths, and counts the rest.
func some(paths []string, most int) string {
	if len(paths) <= most+1 {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
}
