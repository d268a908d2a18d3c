package gitsrc_test

import (
	"bufio"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"io"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/gitsrc/internal/gitserver"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// twoReleases makes a packed repository whose go.mod and go.sum have the size of a large project's.
func twoReleases(b *testing.B) *gittest.Repo {
	r := gittest.Init(b)
	for release := range 2 {
		var mod, sum strings.Builder
		for i := range 500 {
			line := fmt.Sprintf("example.com/lib%d v1.%d.0", i, release*(i%3/2))
			fmt.Fprintf(&sum, "%s/go.mod h1:%x=\n", line, sha1.Sum([]byte(line)))
			if i < 150 {
				fmt.Fprintln(&mod, "require", line)
			}
		}
		r.Commit("release", map[string]string{"go.mod": mod.String(), "go.sum": sum.String()})
		r.Git("tag", "-a", "-m", "release", fmt.Sprintf("v1.%d.0", release))
	}
	r.Git("gc", "-q")
	return r
}

// addBlobs adds a pack of n blobs, which it stores without compression for speed.
func addBlobs(b *testing.B, r *gittest.Repo, n int) {
	cmd := r.Command("index-pack", "--stdin")
	stdin, err := cmd.StdinPipe()
	check(b, err)
	check(b, cmd.Start())
	sum := sha1.New()
	w := bufio.NewWriter(io.MultiWriter(stdin, sum))
	_, _ = w.Write(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(n)))
	for i := range n {
		blob := fmt.Appendf(nil, "%08d", i)
		_, _ = w.Write(binary.BigEndian.AppendUint32(append([]byte("\x38\x78\x01\x01\x08\x00\xf7\xff"), blob...), adler32.Checksum(blob)))
	}
	check(b, w.Flush())
	_, _ = stdin.Write(sum.Sum(nil))
	check(b, stdin.Close())
	check(b, cmd.Wait())
}

func BenchmarkTwoTags(b *testing.B) {
	for _, size := range []struct{ objects, tags int }{{0, 0}, {1_000_000, 10_000}} {
		b.Run(fmt.Sprintf("objects=%d/tags=%d", size.objects, size.tags), func(b *testing.B) {
			r := twoReleases(b)
			if size.objects > 0 {
				addBlobs(b, r, size.objects)
				var stream strings.Builder
				for i := range size.tags {
					fmt.Fprintf(&stream, "reset refs/tags/v1.%d.%d\nfrom refs/heads/main^0\n", i%2, i+1)
				}
				fastImport(r, stream.String())
				r.Git("pack-refs", "--all")
			}
			b.ReportAllocs()
			for b.Loop() {
				repo, err := gitsrc.Open(b.Context(), r.Dir, isolated())
				check(b, err)
				readTwoTags(b, repo, "v1.0.0", "v1.1.0", "go.mod", "go.sum")
				check(b, repo.Close())
			}
		})
	}
}

func BenchmarkTwoRemoteTags(b *testing.B) {
	r := bulky(b, 200, 10, 30)
	server := gitserver.ServeHTTP(b, gitserver.Backend(b, r.Dir))
	for _, filter := range []string{"true", "false"} {
		b.Run("filter="+filter, func(b *testing.B) {
			r.Git("config", "uploadpack.allowFilter", filter)
			b.ReportAllocs()
			for b.Loop() {
				repo, err := gitsrc.OpenURL(b.Context(), server.URL, isolated())
				check(b, err)
				readTwoTags(b, repo, "v1.0.198", "v1.0.199", "go.mod")
				check(b, repo.Close())
			}
			b.ReportMetric(float64(server.Requests.Swap(0))/float64(b.N), "requests/op")
			b.ReportMetric(float64(server.Bytes.Swap(0))/float64(b.N), "fetched-B/op")
		})
	}
}
