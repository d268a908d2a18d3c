package compare_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/compare"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// The time for each tag should not grow with their number. They are in a packed-refs
// file that is not sorted, as scripts write it, where each lookup would read all of them.
func BenchmarkHistoryOfTagsOnOneCommit(b *testing.B) {
	for _, tags := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(tags), func(b *testing.B) {
			repo := gittest.Init(b)
			commit := repo.Commit("First", map[string]string{"go.mod": "module example.com/app\ngo 1.22\n"})
			var packed strings.Builder
			for i := range tags {
				fmt.Fprintf(&packed, "%s refs/tags/v1.0.%d\n", commit, i)
			}
			repo.Write(map[string]string{".git/packed-refs": packed.String()})
			for b.Loop() {
				engine := compare.New(compare.Config{Environ: gittest.Env(), Offline: true})
				history, err := engine.Repository(repo.Dir).History(b.Context(), "*", compare.Options{})
				gittest.Check(b, err)
				if len(history.Releases) != tags {
					b.Fatalf("%d releases", len(history.Releases))
				}
				engine.Close()
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*tags), "µs/tag")
		})
	}
}
