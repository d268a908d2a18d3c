package modsource

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/web"
)

// Latest returns the version of a module whose go.mod holds its retractions and
// its deprecation, and that go.mod. It chooses as "go list -m -retracted
// path@latest" does. The choice can change, so it is never taken from a cache,
// and while offline only a file:// proxy can give it.
func (s *Source) Latest(ctx context.Context, path string) (version string, gomod []byte, err error) {
	found, err := s.published(ctx, path, nil)
	return found.latest, found.gomod, err
}

// A publication is a module's versions, and the go.mod of the latest.
type publication struct {
	tagged []string
	latest string
	gomod  []byte
}

// A directLister lists the tagged versions of a module that no proxy has.
type directLister func(ctx context.Context, r *route, latest module.Version) ([]string, error)

// published asks for a module's versions. listDirect may be nil, which saves a run of the go command.
func (s *Source) published(ctx context.Context, path string, listDirect directLister) (publication, error) {
	var found publication
	escaped, err := module.EscapePath(path)
	if err != nil {
		return found, err
	}
	route, err := s.routeTo(path)
	if err != nil {
		return found, err
	}
	got, answers, exhausted := route.walk(func(_ int, p *proxy) (reply, error) {
		latest, tagged, err := s.latestAt(ctx, p, path, escaped)
		found.tagged = tagged
		return reply{data: []byte(latest)}, err
	})
	found.latest = string(got.data)
	if found.latest != "" {
		found.gomod, err = s.GoMod(ctx, module.Version{Path: path, Version: found.latest}, "")
		return found, err
	}
	if exhausted && route.end != endOfList {
		found.latest, found.gomod, err = s.latestDirect(ctx, route, path)
		if err == nil && listDirect != nil {
			found.tagged, err = listDirect(ctx, route, module.Version{Path: path, Version: found.latest})
		}
		if err == nil {
			return found, nil
		}
		answers = append(answers, err)
	}
	if err := ctx.Err(); err != nil {
		return publication{}, err
	}
	return publication{}, summary(answers)
}

// latestDirect has the go command choose the version.
func (s *Source) latestDirect(ctx context.Context, r *route, path string) (string, []byte, error) {
	version, gomod, err := s.fromRouteEnd(ctx, r, path, "latest")
	if err != nil {
		return "", nil, err
	}
	want, err := newWanted(module.Version{Path: path, Version: version}, "")
	if err != nil {
		return "", nil, err
	}
	return version, gomod, s.verify(ctx, want, gomod, "the go command")
}

func (s *Source) latestAt(ctx context.Context, p *proxy, path, escaped string) (latest string, tagged []string, err error) {
	var pseudo []string
	_, err = s.get(ctx, p, request{file: escaped + "/@v/list", limit: web.MaxBody, check: func(data []byte) (_ bool, err error) {
		tagged, pseudo, err = parseList(path, data)
		return false, err
	}}, nil)
	if err != nil {
		return "", nil, err
	}
	if len(tagged) > 0 {
		latest, err = s.highest(ctx, path, tagged)
		return latest, tagged, err
	}

	var info struct{ Version string }
	_, err = s.get(ctx, p, request{file: escaped + "/@latest", limit: web.MaxBody, check: func(data []byte) (bool, error) {
		if json.Unmarshal(data, &info) != nil || !isVersionOf(path, info.Version) {
			return false, errors.New("the reply to @latest names no version of the module")
		}
		return true, nil
	}}, nil)
	if errors.Is(err, fs.ErrNotExist) && len(pseudo) > 0 {
		return slices.MaxFunc(pseudo, func(a, b string) int {
			timeA, _ := module.PseudoVersionTime(a)
			timeB, _ := module.PseudoVersionTime(b)
			return timeA.Compare(timeB)
		}), nil, nil
	}
	return info.Version, nil, err
}

// parseList reads a proxy's list of versions. The tagged ones are sorted.
func parseList(path string, data []byte) (tagged, pseudo []string, err error) {
	versions, others := 0, 0
	for line := range strings.Lines(string(data)) {
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		if !semver.IsValid(fields[0]) {
			others++
			continue
		}
		versions++
		switch v := fields[0]; {
		case !isVersionOf(path, v):
		case module.IsPseudoVersion(v):
			pseudo = append(pseudo, v)
		default:
			tagged = append(tagged, v)
		}
	}
	if isHTML(data) || others > 0 && versions == 0 {
		return nil, nil, errors.New("the reply is not a list of versions: does the server want a login?")
	}
	semver.Sort(tagged)
	return tagged, pseudo, nil
}

func isVersionOf(path, v string) bool {
	return module.CanonicalVersion(v) == v && module.Check(path, v) == nil
}

// highest prefers a release to a pre-release. It leaves out the +incompatible
// versions if the last one before them has a go.mod of its own.
func (s *Source) highest(ctx context.Context, path string, sorted []string) (string, error) {
	if i := slices.IndexFunc(sorted, func(v string) bool { return semver.Build(v) == "+incompatible" }); i > 0 {
		gomod, err := s.GoMod(ctx, module.Version{Path: path, Version: sorted[i-1]}, "")
		if err != nil {
			return "", fmt.Errorf("the go.mod of %s: %w", sorted[i-1], err)
		}
		if madeUp := "module " + modfile.AutoQuote(path) + "\n"; !bytes.Equal(gomod, []byte(madeUp)) {
			sorted = sorted[:i]
		}
	}
	for _, v := range slices.Backward(sorted) {
		if semver.Prerelease(v) == "" {
			return v, nil
		}
	}
	return sorted[len(sorted)-1], nil
}
