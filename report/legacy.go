package report

import (
	"bytes"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/doc"
	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/vulntext"
	"github.com/moddiff/moddiff/moddiff"
)

// This file serves the writers that build no document yet.

type markdown struct {
	bytes.Buffer
	opts Options
}

func (m *markdown) line(parts ...string) {
	for _, part := range parts {
		m.WriteString(part)
	}
	m.WriteByte('\n')
}

func (m *markdown) heading(level int, title string) {
	if m.Len() > 0 {
		m.line()
	}
	m.line(strings.Repeat("#", min(level, 6)), " ", title)
}

func (g *grid) vuln(st style, prefix string, v moddiff.Vuln) {
	title := prefix + v.ID + " in " + v.Module
	if status := vulntext.Status(v, text.Line); status != "" {
		title += "; " + status
	}
	g.paragraph("  ", st, text.Line(title))
	about := v.Summary
	if len(v.Aliases) > 0 {
		about += " (" + strings.Join(v.Aliases, ", ") + ")"
	}
	if about != "" {
		g.paragraph("    ", plain, text.Line(about))
	}
}

func capitalized(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

func (m *markdown) vuln(v moddiff.Vuln) string {
	return strings.TrimSpace(doc.Markdown{}.Render(doc.Paragraph{Text: m.opts.vulnLine(v)}))
}

func goCaveat(releases ...moddiff.GoRelease) string {
	if caveat := goCaveatText(releases...); !caveat.IsZero() {
		return " " + caveat.String()
	}
	return ""
}

const (
	unknownUse    = "unknown"
	minimumCaveat = " " + minimumSentence
)

func namePrograms(programs []string, name func(string) string) string {
	const most = 6
	names := each(slices.Clip(programs)[:min(len(programs), most)], func(dir string) string {
		if dir == "." {
			return "the main package at the root"
		}
		return name(dir)
	})
	if rest := len(programs) - most; rest > 0 {
		names = append(names, span.Format("and %s more", span.Int(rest)).String())
	}
	return strings.Join(names, ", ")
}

func ownerOf(path string) string {
	host, rest, _ := strings.Cut(path, "/")
	if slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org"}, host) {
		owner, _, _ := strings.Cut(rest, "/")
		return host + "/" + owner
	}
	return host
}

// by joins the items that have the same key, if there are enough of them, at the
// place of the first. Every other item is a group of its own, as is one with the zero key.
func groupAlike[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	var zero K
	keys, members := make([]K, len(items)), map[K][]T{}
	for i, item := range items {
		keys[i] = key(item)
		members[keys[i]] = append(members[keys[i]], item)
	}
	for i, k := range keys {
		switch all, pending := members[k]; {
		case !pending:
		case k == zero || len(all) < 3:
			groups = append(groups, items[i:i+1:i+1])
		default:
			groups = append(groups, all)
			delete(members, k)
		}
	}
	return groups
}

// markdownWords writes paths, versions and names of platforms as they are, unless they hold anything else.
func markdownWords(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./+-_~, "
	if strings.Trim(s, plain) != "" || strings.Contains(s, "www.") {
		return text.Code(s)
	}
	return s
}
