package report

import (
	"strings"
	"testing"

	"github.com/moddiff/moddiff/moddiff"
)

func TestLink(t *testing.T) {
	const pseudo = "v0.0.0-20200101000000-0123456789ab"
	opts := Options{Links: LinkAll, Private: func(path string) bool { return strings.Contains(path, "secret") }}
	for _, c := range [][4]string{
		{"github.com/a/b/sub/v2", "", "v2.1.0", "github.com/a/b/tree/sub/v2.1.0"},
		{"github.com/a/b/sub", pseudo, "v1.0.0", "github.com/a/b/compare/0123456...sub/v1.0.0"},
		{"github.com/a/b", "v2.0.0+incompatible", "", "github.com/a/b/tree/v2.0.0"},
		{"github.com/a/secret", "", "v1.0.0", "github.com/a/secret/tree/v1.0.0"},
		{"cloud.google.com/go", "", "v0.1.0", "github.com/googleapis/google-cloud-go/tree/v0.1.0"},
		{"cloud.google.com/go/storage", "", "v1.0.0", "github.com/googleapis/google-cloud-go/tree/storage/v1.0.0"},
		{"k8s.io/klog/v2", "", "v2.1.0", "github.com/kubernetes/klog/tree/v2.1.0"},
		{"sigs.k8s.io/kustomize/api", "", "v0.1.0", "github.com/kubernetes-sigs/kustomize/tree/api/v0.1.0"},
		{"golang.org/x/tools/gopls", "", "v0.1.0", "github.com/golang/tools/tree/gopls/v0.1.0"},
		{"google.golang.org/genproto/googleapis/rpc", "", pseudo, "github.com/googleapis/go-genproto/tree/0123456"},
		{"google.golang.org/apiary", "", "v1.0.0", "pkg.go.dev/google.golang.org/apiary@v1.0.0"},
		{"go.opentelemetry.io/otel/sdk/metric", "", "v1.0.0", "github.com/open-telemetry/opentelemetry-go/tree/sdk/metric/v1.0.0"},
		{"go.etcd.io/etcd/client/pkg/v3", "", "v3.5.0", "github.com/etcd-io/etcd/tree/client/pkg/v3.5.0"},
		{"go.uber.org/zap", "", "v1.0.0", "github.com/uber-go/zap/tree/v1.0.0"},
		{"gopkg.in/yaml.v3", "", "v3.0.1", "github.com/go-yaml/yaml/tree/v3.0.1"},
		{"gopkg.in/evanphx/json-patch.v4", "", "v4.12.0", "github.com/evanphx/json-patch/tree/v4.12.0"},
		{"gitlab.com/a/b", "v1.0.0", "v1.1.0", "gitlab.com/a/b/-/compare/v1.0.0...v1.1.0"},
		{"gitlab.com/a/b/c.git/d", "", "v1.0.0", "gitlab.com/a/b/c/-/tree/d/v1.0.0"},
		{"gitlab.com/a/b/c", "", "v1.0.0", "pkg.go.dev/gitlab.com/a/b/c@v1.0.0"},
		{"bitbucket.org/a/b", "", pseudo, "bitbucket.org/a/b/src/0123456"},
		{"bitbucket.org/a/b", "v1.0.0", "v1.1.0", "bitbucket.org/a/b/branches/compare/v1.1.0%0Dv1.0.0"},
		{"codeberg.org/a/b", "", "v1.0.0", "codeberg.org/a/b/src/tag/v1.0.0"},
		{"codeberg.org/a/b", "", pseudo, "codeberg.org/a/b/src/commit/0123456"},
		{"example.com/x", "v1.0.0", pseudo, "pkg.go.dev/example.com/x@" + pseudo},
		{"example.com/secret", "", "v1.0.0", ""},
	} {
		row := &moddiff.Row{Path: c[0], From: moddiff.Side{Version: c[1]}, To: moddiff.Side{Version: c[2]}}
		if got := strings.TrimPrefix(rowLink(row, opts), "https://"); got != c[3] {
			t.Errorf("%s: got %s, want %s", c[:3], got, c[3])
		}
	}
}
