package report_test

import (
	"log"
	"os"

	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

func ExampleMarkdown() {
	drift := moddiff.Compare(
		&moddiff.BuildList{Modules: []moddiff.Module{{Path: "github.com/spf13/cobra", Version: "v1.8.0"}}},
		&moddiff.BuildList{Modules: []moddiff.Module{{Path: "github.com/spf13/cobra", Version: "v1.8.1"}}},
	)
	r := &report.Report{Modules: []*moddiff.Drift{drift}}
	if err := report.Markdown(os.Stdout, r, report.Options{Links: report.LinkGitHub}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ## Dependencies
	//
	// ### Added
	// _Nothing has changed._
	//
	// ### Changed
	// - github.com/spf13/cobra: [v1.8.0 → v1.8.1](https://github.com/spf13/cobra/compare/v1.8.0...v1.8.1)
	//
	// ### Removed
	// _Nothing has changed._
}

func ExampleWrite() {
	drift := moddiff.Compare(
		&moddiff.BuildList{Path: "example.com/app"},
		&moddiff.BuildList{
			Path:    "example.com/app",
			Modules: []moddiff.Module{{Path: "github.com/spf13/cobra", Version: "v1.8.1", Relation: moddiff.Direct}},
		},
	)
	r := &report.Report{
		From:    report.Revision{Name: "v1.0.0"},
		To:      report.Revision{Name: "v1.1.0"},
		Modules: []*moddiff.Drift{drift},
	}
	if err := report.Write(os.Stdout, report.FormatTable, r, report.Options{Width: 80}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// example.com/app v1.0.0 → v1.1.0: 1 added, 0 changed, 0 removed
	//
	// MODULE                  FROM  TO      CHANGE  RELATION
	// github.com/spf13/cobra  -     v1.8.1  added   direct
}
