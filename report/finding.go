package report

import (
	"slices"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/moddiff"
)

// A Checklist is the outcome of the release checklist.
type Checklist struct {
	Preset     string
	Rules      []Rule // every rule, also those that are off
	Findings   []Finding
	NotChecked []NotChecked
	Identical  bool // both ends of the range are the same files

	// LeavesOut is whether something differs, or may, that was not compared: a filter or
	// the scope hides it, or it is in a part of vendor/ that had to be skipped.
	LeavesOut bool
}

// A Rule is one item of a [Checklist].
type Rule struct {
	Name    string
	Summary string // what holds if it finds nothing
	Level   string // LevelError, LevelWarning or LevelOff

	Description string // what a finding means
	Help        string // what to do about one

	Standalone bool // it was applied to TO alone, so its result holds even if both ends are identical
}

// The levels of rules and findings.
const (
	LevelError   = "error"
	LevelWarning = "warning"
	LevelAllowed = "allowed"
	LevelOff     = "off"
)

// A Finding is one violation of a [Rule].
type Finding struct {
	Rule   string
	Level  string // LevelError, LevelWarning or LevelAllowed
	Module string
	ID     string // of the vulnerability that it is about, if any
	Pos    moddiff.Position

	What   span.Text   // one sentence, without its period
	Advice []span.Text // whole sentences: what follows from it, and what to do

	AllowedFor string // the reason that the config gives, at LevelAllowed

	// OpenBefore is whether it is about vulnerabilities that the range neither introduces nor begins to import.
	OpenBefore bool
}

// Text returns what was found and what to do, as one line without the position.
func (f Finding) Text() span.Text {
	return sentences(f.What, f.remarks())
}

// sentences returns what with a period, and then the remarks.
func sentences(what span.Text, remarks []span.Text) span.Text {
	return span.Join(" ", span.Format("%s.", what), span.Join(" ", remarks...))
}

// remarks returns the sentences that follow What.
func (f Finding) remarks() []span.Text {
	remarks := slices.Clone(f.Advice)
	if f.Level == LevelAllowed {
		remarks = append(remarks, span.Format("Allowed: %s", span.Foreign(f.AllowedFor)))
	}
	return remarks
}

// Fails reports whether the finding holds a release back.
func (f Finding) Fails(strict bool) bool {
	return f.Level == LevelError || strict && f.Level == LevelWarning
}

// NotChecked names a rule that was not evaluated, or not for every module.
type NotChecked struct {
	Rule string
	Need Need      // what the run was not allowed or asked to do, or "" if the cause is another
	Why  span.Text // in words
}

// Text returns why the rule was not checked.
func (n NotChecked) Text() span.Text { return n.Why }

// A Need is something without which a rule cannot be checked, and which the caller can choose to give.
type Need string

// The needs.
const (
	NeedNetwork    Need = "network"
	NeedVulns      Need = "vulns"      // the vulnerabilities
	NeedModules    Need = "modules"    // several main modules
	NeedInspection Need = "inspection" // of the modules that moved
	NeedImports    Need = "imports"    // to tell what is built
	NeedGraph      Need = "graph"      // the whole build list
)

// Text says that a rule has the need.
func (n Need) Text() span.Text {
	switch n {
	case NeedNetwork:
		return span.Words("needs the network")
	case NeedVulns:
		return span.Words("needs the vulnerabilities")
	case NeedModules:
		return span.Words("needs several modules")
	case NeedInspection:
		return span.Words("needs the modules to be inspected")
	case NeedImports:
		return span.Words("needs the imports")
	case NeedGraph:
		return span.Words("needs the whole build list")
	}
	return span.Format("needs %s", span.Name(string(n)))
}
