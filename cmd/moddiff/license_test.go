package main

import (
	"os"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/moddiff/moddiff/internal/testkit/licensetest"
)

func scriptLicense(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: license NAME FILE...")
	}
	text, err := licensetest.Read(args[0])
	ts.Check(err)
	for _, name := range args[1:] {
		rest, _ := os.ReadFile(ts.MkAbs(name)) // it need not exist
		ts.Check(os.WriteFile(ts.MkAbs(name), append([]byte(text), rest...), 0o666))
	}
}
