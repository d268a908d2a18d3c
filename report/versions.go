package report

import (
	"io"
	"slices"

	"github.com/moddiff/moddiff/moddiff"
)

// Versions is a table of dependencies against build lists.
type Versions struct {
	Scope    moddiff.Scope
	Columns  []Column
	Modules  []ModuleVersions // sorted by path
	Same     int              // how many modules were left out for being the same in all columns
	Warnings []moddiff.Warning
}

// A Column is one module of one repository at one revision.
type Column struct {
	Revision
	Repository string // "" for the repository here
	Path, Dir  string // of the main module
	Go         string // its go line
	Failure    string // why its build list is incomplete, or ""; untrusted text
}

// ModuleVersions is one dependency's row of [Versions].
type ModuleVersions struct {
	Path string // as go.mod files ask for it

	// Versions has for each column the version that is built, "" if the module is
	// absent, or [UnknownVersion]. Under a replacement by a fork or a directory
	// it is "VERSION => REPLACEMENT", as `go list -m all` prints it.
	Versions []string

	// Replacements has that REPLACEMENT by the index of the column, for the columns that have one.
	Replacements map[int]string
}

// UnknownVersion stands for a module that an incomplete build list lacks.
const UnknownVersion = "?"

func (v *Versions) complete() bool {
	return !slices.ContainsFunc(v.Columns, func(c Column) bool { return c.Failure != "" })
}

func (v *Versions) writeJSON(w io.Writer, opts Options) error {
	return writeJSON(w, opts, jsonVersions{
		Schema:   1,
		Scope:    v.Scope,
		Warnings: jsonWarnings(v.Warnings),
		Complete: v.complete(),
		Columns: each(v.Columns, func(c Column) jsonColumn {
			return jsonColumn{jsonRevision(c.Revision), c.Repository, c.Path, c.Dir, c.Go, c.Failure}
		}),
		Modules: each(v.Modules, func(m ModuleVersions) jsonModuleVersions {
			return jsonModuleVersions{Path: m.Path, Versions: m.Versions}
		}),
	})
}

type (
	jsonVersions struct {
		Schema   int                  `json:"schema"`
		Scope    moddiff.Scope        `json:"scope"`
		Complete bool                 `json:"complete"`
		Columns  []jsonColumn         `json:"columns"`
		Modules  []jsonModuleVersions `json:"modules"`
		Warnings []jsonWarning        `json:"warnings"`
	}
	jsonColumn struct {
		jsonRevision
		Repository string `json:"repository,omitempty"`
		Path       string `json:"path,omitempty"`
		Dir        string `json:"dir,omitempty"`
		Go         string `json:"go,omitempty"`
		Failure    string `json:"incomplete,omitempty"`
	}
	jsonModuleVersions struct {
		Path     string   `json:"path"`
		Versions []string `json:"versions"`
	}
)
