package program

import (
	"cmp"
	"debug/macho"
	"fmt"
	"go/version"
	"io"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/moddiff"
)

// readUniversal reads each program of a macOS universal file, of which package buildinfo reads only the first.
func readUniversal(file io.ReaderAt, fat *macho.FatFile) (*Program, error) {
	var parts []*Program
	var unread []string
	var firstErr error
	for _, arch := range fat.Arches {
		p, err := readOne(io.NewSectionReader(file, int64(arch.Offset), int64(arch.Size)))
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			unread = append(unread, fmt.Sprintf("that for %s is %v", strings.TrimPrefix(arch.Cpu.String(), "Cpu"), err))
			continue
		}
		parts = append(parts, p)
	}
	if len(parts) == 0 {
		return nil, firstErr
	}
	whole := join(parts)
	whole.Differences = slices.Concat(unread, differences(parts))
	return whole, nil
}

// join returns a program with the modules of all parts. Where they disagree, it has the oldest version, and the oldest Go.
func join(parts []*Program) *Program {
	whole := *parts[0]
	whole.Parts = parts
	whole.Sums = map[string]string{}
	modules := map[string]moddiff.Module{}
	for _, p := range parts {
		if version.Compare(p.Go, whole.Go) < 0 {
			whole.Go = p.Go
		}
		for _, m := range p.Modules {
			if kept, ok := modules[m.Path]; !ok || semver.Compare(builtVersion(m), builtVersion(kept)) < 0 {
				modules[m.Path], whole.Sums[m.Path] = m, p.Sums[m.Path]
			}
		}
	}
	whole.Sums[whole.Main.Path] = parts[0].Sums[whole.Main.Path]
	whole.Modules = slices.SortedFunc(maps.Values(modules), byPath)
	return &whole
}

func builtVersion(m moddiff.Module) string { return cmp.Or(m.Replace.Version, m.Version) }

// differences names what the parts do not agree on, apart from how each was set up for its platform.
func differences(parts []*Program) (all []string) {
	compare := func(what string, of func(*Program) string) {
		if !slices.ContainsFunc(parts, func(p *Program) bool { return of(p) != of(parts[0]) }) {
			return
		}
		var values []string
		for i, p := range parts {
			values = append(values, cmp.Or(of(p), "none")+" for "+cmp.Or(p.Platform, fmt.Sprint("program ", i+1)))
		}
		all = append(all, what+" is "+strings.Join(values, ", but "))
	}
	compare("the main package", func(p *Program) string { return strings.TrimSpace(p.Package + " " + p.Release.Version) })
	compare("the commit", func(p *Program) string { return p.Commit })
	compare("Go", func(p *Program) string { return p.Go })

	entries := map[string]map[*Program]moddiff.Module{}
	for _, p := range parts {
		for _, m := range p.Modules {
			if entries[m.Path] == nil {
				entries[m.Path] = map[*Program]moddiff.Module{}
			}
			entries[m.Path][p] = m
		}
	}
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		before := len(all)
		compare(path, func(p *Program) string {
			return strings.TrimPrefix(entries[path][p].String(), path+" ")
		})
		if len(all) == before {
			compare("the hash of "+path, func(p *Program) string { return p.Sums[path] })
		}
	}
	return all
}

// Platforms returns each GOOS/GOARCH that the file has a program for, or none if one is not recorded.
func (p *Program) Platforms() (all []string) {
	parts := p.Parts
	if len(parts) == 0 {
		parts = []*Program{p}
	}
	for _, part := range parts {
		if part.Platform == "" {
			return nil
		}
		if !slices.Contains(all, part.Platform) {
			all = append(all, part.Platform)
		}
	}
	return all
}
