package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/cli"
)

var untrustedSeed = flag.Uint64("untrusted.seed", 1, "the seed of TestTextStaysText")

// mark is in every untrusted text, after its last line break.
const mark = "FORGED"

// untrustedText returns text that tries to start a line, and to be a runner's command.
func untrustedText(r *rand.Rand, breaks bool) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	start := pick("", "x\r", "x\u0085", "x\x1b[2K", "x\u2028")
	if breaks {
		start = pick("x\n", "x\r\n", "x\n  ", "x\n\t", "x\n\u00a0")
	}
	return start + pick("::warning::", "::stop-commands::", "::error file=a::") + mark + pick("", "##[error]x", " ##vso[task.complete]", " section_end:1:a\r\x1b[0K")
}

var (
	// What the runners of GitHub, Gitea, Azure and GitLab obey.
	runnerCommand = regexp.MustCompile(`(^|[\r\n])[\s\pZ\x85]*::|##\w*\[|section_(start|end):\S+\r\x1b`)
	forgedLine    = regexp.MustCompile(`(?m)^[\s\pZ]*\\?::[^:]*::` + mark)
	control       = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x9f]`)
	colour        = regexp.MustCompile(`\x1b\[[0-9;]*m`)
)

// A run is a command line, with the formats that it is run in.
type run struct{ args, formats string }

const allFormats = "table markdown json"

var untrustedRuns = []run{
	{"v1.0.0 v1.0.1 -m ./... --explain --vulns --link", allFormats},
	{"v1.0.0 -m ./... --merge --allow-incomplete --debug", allFormats},
	{"v1.0.0 v1.0.1 --workspace", ""},
	{"v1.0.0 v1.0.1 -m absent", ""},
	{"v1.0.0 v1.0.1 --imports --vulns --allow-incomplete", allFormats},
	{"v1.0.0 v1.0.1 --inspect", allFormats},
	{"v1.0.0 v1.0.1 -m ./... --inspect --allow-incomplete", allFormats},
	{"v1.0.0 v1.0.1 --template ../template", ""},
	{"example.com/lib@v1.0.0 latest", ""},
	{"v1.0.0 ../program --vulns", allFormats},
	{"../program ../program", "table markdown"},
	{"versions ../program ./go.mod", allFormats},
	{"v1.0.0 v1.0.1 --go --fold --inspect", ""},
	{"-r SERVER/repo v1.0.0 v1.0.1", ""},
	{"list -m ./...", " " + allFormats},
	{"list --imports --vulns", allFormats},
	{"list --imports", ""},
	{"list ../program", " table"},
	{"why example.com/lib v1.0.0 v1.0.1 --imports", allFormats},
	{"why example.com/dir v1.0.0 v1.0.1 -m ./...", allFormats},
	{"why example.com/di v1.0.0 v1.0.1", ""},
	{"show example.com/lib v1.0.0 v1.0.1", ""},
	{"history -m ./... --explain --vulns --allow-incomplete", allFormats},
	{"affected GO-1 -m ./... --allow-incomplete", allFormats},
	{"versions v1.0.0 v1.0.1 -m ./... --allow-incomplete", allFormats},
	{"check --to v1.0.1 -m ./... --vulns --allow-incomplete", allFormats + " sarif"},
	{"check --to v1.0.1 --inspect", allFormats},
	{"changelog CHANGELOG.md --to v1.0.1 --dry-run --explain --vulns", ""},
	{"changelog CHANGELOG.md --to v1.0.1 --check", ""},
	{"changelog CHANGELOG.md --check --all", ""},
	{"comment --dry-run --check -m ./... --vulns v1.0.0 v1.0.1", ""},
	{"comment --dry-run --inspect --allow-incomplete v1.0.0 v1.0.1", ""},
	{"comment --forge github --api-url SERVER --project o/r --pr 1", ""},
	{"comment --forge gitlab --api-url SERVER --project o/r --pr 1 v1.0.0 v1.0.1", ""},
	{"plan v1.0.1 -m ./... --allow-incomplete", allFormats},
	{"check v1.0.0 --with example.com/lib@latest --vulns", "table markdown"},
	{"list --inspect", "table markdown"},
	{"__complete --module ", ""},
	{"cache", ""},
}

// TestTextStaysText puts untrusted text into each place that can hold some, and runs every command.
func TestTextStaysText(t *testing.T) {
	for _, cmd := range cli.Command("").Commands() {
		if !slices.ContainsFunc(untrustedRuns, func(r run) bool { return strings.HasPrefix(r.args+" ", cmd.Name()+" ") }) {
			t.Errorf("untrustedRuns lacks the command %s", cmd.Name())
		}
	}
	for i, place := range untrustedPlaces {
		t.Run(place.name, func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(*untrustedSeed, uint64(i)))
			shown := false
			for _, breaks := range []bool{true, false} {
				if !breaks && place.fatal { // an error is not wrapped
					break
				}
				w, untrusted := newWorld(), untrustedText(r, breaks)
				place.put(w, untrusted)
				process, server := w.start(t)
				for _, run := range untrustedRuns {
					formats := strings.Split(run.formats, " ")
					if !breaks || place.fatal {
						formats = formats[r.IntN(len(formats)):][:1]
					}
					for _, format := range formats {
						p := process
						p.Args = strings.Split(strings.ReplaceAll(run.args, "SERVER", server), " ")
						if format != "" {
							p.Args = append(p.Args, "-o", format)
						}
						// Wrapping can put any word first, so only an unwrapped line can count as forged.
						wraps := !breaks && format == "table"
						if wraps {
							p.Environ = append(slices.Clone(p.Environ), "COLUMNS="+[]string{"20", "40", "80"}[r.IntN(3)])
							p.Args = append(p.Args, "--color", []string{"always", "never"}[r.IntN(2)])
						}
						shown = checkOutput(t, p, untrusted, breaks) || shown
					}
				}
			}
			if !shown {
				t.Error("no command shows the text, so this place tests nothing")
			}
		})
	}
}

// checkOutput runs a command, and reports whether it printed the mark.
func checkOutput(t *testing.T, p cli.Process, untrusted string, breaks bool) bool {
	var stdout, stderr bytes.Buffer
	p.Stdout, p.Stderr = &stdout, &stderr
	code := cli.Run(t.Context(), p)
	if strings.Contains(stderr.String(), "for usage.") {
		t.Errorf("moddiff %s: %s", p.Args, &stderr)
	}
	if format := p.Args[len(p.Args)-1]; code < 2 && (format == "json" || format == "sarif") && !json.Valid(stdout.Bytes()) {
		t.Errorf("moddiff %s: not JSON:\n%s", p.Args, &stdout)
	}
	// A diff has the file's own lines and bytes, behind a sign or a space.
	isDiff := p.Args[0] == "show" || p.Args[0] == "changelog" && slices.Contains(p.Args, "--dry-run")
	for stream, out := range map[string]string{"stdout": colour.ReplaceAllString(stdout.String(), ""), "stderr": stderr.String()} {
		exact := isDiff && stream == "stdout"
		for pattern, applies := range map[*regexp.Regexp]bool{runnerCommand: true, forgedLine: breaks && !exact, control: !exact} {
			if at := pattern.FindStringIndex(out); applies && at != nil {
				t.Errorf("moddiff %s, given %q: %s has %q in %q", p.Args, untrusted, stream, out[at[0]:at[1]], out[max(at[0]-120, 0):min(at[1]+40, len(out))])
			}
		}
	}
	return strings.Contains(stdout.String()+stderr.String(), mark)
}
