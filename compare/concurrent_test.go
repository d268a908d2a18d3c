package compare_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/report"
)

func shopRange(t *testing.T) (*compare.Engine, compare.Range) {
	engine := compare.New(compare.Config{Environ: os.Environ(), Offline: true})
	t.Cleanup(engine.Close)
	rng, err := engine.Repository(".").Range(t.Context(), compare.RangeSpec{To: "v1.0.1"}, compare.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return engine, rng
}

func document(t *testing.T, engine *compare.Engine, rng compare.Range, opts compare.Options) string {
	var b strings.Builder
	result, err := engine.Compare(t.Context(), rng, opts)
	if err == nil {
		err = report.Write(&b, report.FormatJSON, result.Report, report.Options{})
	}
	if err != nil {
		t.Errorf("%+v: %v", opts, err)
	}
	return b.String()
}

func TestCallsWithDifferentOptionsRunAtOnce(t *testing.T) {
	options := []compare.Options{
		{}, {Scope: moddiff.ScopeGoMod}, {Causes: true}, {Commits: true}, {Why: "example.com/trace"},
		{Exclude: []string{"example.com/router"}}, {Omit: []report.List{report.Added}}, {Check: new(compare.Check)},
	}
	alone, distinct := make([]string, len(options)), map[string]bool{}
	for i, opts := range options {
		engine, rng := shopRange(t)
		alone[i] = document(t, engine, rng, opts)
		distinct[alone[i]] = true
	}
	if len(distinct) != len(options) {
		t.Fatalf("%d sets of options give only %d reports", len(options), len(distinct))
	}

	engine, rng := shopRange(t)
	var wg sync.WaitGroup
	for n := range 8 * len(options) {
		wg.Go(func() {
			i := n % len(options)
			if got := document(t, engine, rng, options[i]); got != alone[i] {
				t.Errorf("%+v beside other calls:\n%s\nalone:\n%s", options[i], got, alone[i])
			}
		})
	}
	wg.Wait()
	if got := engine.Downloads(); got != 2 {
		t.Errorf("%d go.mod files were read, want each of router's two once", got)
	}
}

func TestCancelledCallLeavesNoTrace(t *testing.T) {
	engine, rng := shopRange(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 20 { // a cancelled call may or may not get as far as the resolver
		if _, err := engine.Compare(ctx, rng, compare.Options{}); !errors.Is(err, context.Canceled) {
			t.Fatalf("a cancelled call gives %v", err)
		}
	}
	if got := document(t, engine, rng, compare.Options{}); !strings.Contains(got, "example.com/metrics") {
		t.Errorf("the next call lacks a row:\n%s", got)
	}
}
