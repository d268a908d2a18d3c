package report

import (
	"cmp"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff"
)

// LinkStyle says which rows get a link.
type LinkStyle string

// The link styles.
const (
	LinkNone   LinkStyle = ""
	LinkGitHub LinkStyle = "github" // only modules under github.com/, as Kubernetes-style notes have it
	LinkAll    LinkStyle = "all"
)

// rowLink returns the page that shows a row: the comparison of its two versions,
// or the source of its one. It makes no request, and returns "" where opts
// allows no link.
func rowLink(row *moddiff.Row, opts Options) string {
	if opts.Links == LinkNone || opts.Links == LinkGitHub && !strings.HasPrefix(row.Path, "github.com/") {
		return ""
	}
	from, to := row.From.Version, row.To.Version
	newest := cmp.Or(to, from)
	repo, ok := locate(row.Path)
	switch {
	case ok && from != "" && to != "":
		return repo.compare(from, to)
	case ok:
		return repo.tree(newest)
	case opts.Private != nil && opts.Private(row.Path):
		return ""
	}
	return "https://pkg.go.dev/" + row.Path + "@" + newest
}

// repoPrefixes maps the start of a module path to its repository. A final "/" on both
// sides stands for one more element, which is the repository's name.
var repoPrefixes = [...]struct{ prefix, repo string }{
	{"cloud.google.com/go", "github.com/googleapis/google-cloud-go"},
	{"go.etcd.io/", "github.com/etcd-io/"},
	{"go.opentelemetry.io/auto", "github.com/open-telemetry/opentelemetry-go-instrumentation"},
	{"go.opentelemetry.io/collector", "github.com/open-telemetry/opentelemetry-collector"},
	{"go.opentelemetry.io/contrib", "github.com/open-telemetry/opentelemetry-go-contrib"},
	{"go.opentelemetry.io/otel", "github.com/open-telemetry/opentelemetry-go"},
	{"go.opentelemetry.io/proto", "github.com/open-telemetry/opentelemetry-proto-go"},
	{"go.uber.org/", "github.com/uber-go/"},
	{"golang.org/x/", "github.com/golang/"},
	{"google.golang.org/api", "github.com/googleapis/google-api-go-client"},
	{"google.golang.org/appengine", "github.com/golang/appengine"},
	{"google.golang.org/genproto", "github.com/googleapis/go-genproto"},
	{"google.golang.org/grpc", "github.com/grpc/grpc-go"},
	{"google.golang.org/protobuf", "github.com/protocolbuffers/protobuf-go"},
	{"k8s.io/", "github.com/kubernetes/"},
	{"sigs.k8s.io/", "github.com/kubernetes-sigs/"},
}

// A repository is where a module's source is hosted.
type repository struct {
	host, name string
	dir        string // the module's directory, without a final /vN
}

func locate(path string) (repository, bool) {
	path, _, ok := module.SplitPathVersion(path)
	if !ok {
		return repository{}, false
	}
	if name, ok := strings.CutPrefix(path, "gopkg.in/"); ok {
		if !strings.Contains(name, "/") {
			name = "go-" + name + "/" + name
		}
		path = "github.com/" + name
	}
	for _, known := range repoPrefixes {
		rest, ok := strings.CutPrefix(path, known.prefix)
		if ok && (rest == "" || rest[0] == '/' || strings.HasSuffix(known.prefix, "/")) {
			path = known.repo + rest
			break
		}
	}

	parts := strings.SplitN(path, "/", 4)
	if len(parts) < 3 {
		return repository{}, false
	}
	repo := repository{host: parts[0], name: parts[1] + "/" + strings.TrimSuffix(parts[2], ".git")}
	if len(parts) == 4 {
		repo.dir = parts[3]
	}
	switch repo.host {
	case "github.com", "bitbucket.org", "codeberg.org":
		return repo, true
	case "gitlab.com":
		// Groups nest, so only ".git" tells a subgroup from a directory.
		if name, dir, ok := strings.Cut(strings.TrimPrefix(path, "gitlab.com/")+"/", ".git/"); ok {
			repo.name = name
			repo.dir = strings.TrimSuffix(dir, "/")
			return repo, true
		}
		return repo, repo.dir == ""
	}
	return repository{}, false
}

// ref returns the tag or the commit of a version.
func (r repository) ref(version string) string {
	if rev := text.Revision(version); rev != "" {
		return text.Hash(rev)
	}
	tag := strings.TrimSuffix(version, "+incompatible")
	if r.dir != "" {
		tag = r.dir + "/" + tag
	}
	return tag
}

func (r repository) url() string { return "https://" + r.host + "/" + r.name }

func (r repository) tree(version string) string {
	page := "/tree/"
	switch {
	case r.host == "gitlab.com":
		page = "/-/tree/"
	case r.host == "bitbucket.org":
		page = "/src/"
	case r.host == "codeberg.org" && text.Revision(version) != "":
		page = "/src/commit/"
	case r.host == "codeberg.org":
		page = "/src/tag/"
	}
	return r.url() + page + r.ref(version)
}

func (r repository) compare(from, to string) string {
	switch r.host {
	case "gitlab.com":
		return r.url() + "/-/compare/" + r.ref(from) + "..." + r.ref(to)
	case "bitbucket.org":
		return r.url() + "/branches/compare/" + r.ref(to) + "%0D" + r.ref(from)
	}
	return r.url() + "/compare/" + r.ref(from) + "..." + r.ref(to)
}
