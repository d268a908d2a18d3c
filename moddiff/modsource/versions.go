package modsource

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/moddiff/moddiff/internal/web"
)

// Versions is what is published of a module. Callers must not change it.
type Versions struct {
	Tagged []string // the lowest first; with pre-releases, retracted and +incompatible ones
	Latest string   // as from [Source.Latest]; a pseudo-version if nothing is tagged

	retractions []*modfile.Retract
}

// Retracted reports whether the module's authors have retracted a version.
func (v *Versions) Retracted(version string) bool {
	return slices.ContainsFunc(v.retractions, func(r *modfile.Retract) bool {
		return semver.Compare(r.Low, version) <= 0 && semver.Compare(version, r.High) <= 0
	})
}

// Versions returns a module's published versions and their retractions. A source asks
// once for each module. Like [Source.Latest], it takes nothing from earlier runs.
func (s *Source) Versions(ctx context.Context, path string) (*Versions, error) {
	return s.versions.Get(ctx, path, func() (*Versions, error) {
		found, err := s.published(ctx, path, s.taggedDirect)
		if err != nil {
			return nil, err
		}
		f, err := modfile.ParseLax(path+"@"+found.latest+"/go.mod", found.gomod, nil)
		if err != nil {
			return nil, err
		}
		return &Versions{Tagged: found.tagged, Latest: found.latest, retractions: f.Retract}, nil
	})
}

// taggedDirect has the go command list a module's versions.
func (s *Source) taggedDirect(ctx context.Context, r *route, m module.Version) ([]string, error) {
	var listed struct{ Versions []string }
	if err := s.listDirect(ctx, r, &listed, "-versions", "-retracted", m.String()); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(listed.Versions, func(v string) bool { return !isVersionOf(m.Path, v) }), nil
}

// listDirect decodes the output of "go list -m -json" into result.
func (s *Source) listDirect(ctx context.Context, r *route, result any, args ...string) error {
	return s.atRouteEnd(ctx, r, func(ctx context.Context) error {
		args = slices.Concat([]string{"list", "-m", "-json"}, args)
		out, err := s.runGo(ctx, []string{"GOPROXY=direct", "GOSUMDB=off"}, args...)
		if err != nil {
			return err
		}
		return json.Unmarshal(out, result)
	})
}

// Time returns when a version was committed, or the zero time if its proxy does not say.
func (s *Source) Time(ctx context.Context, m module.Version) (time.Time, error) {
	if module.IsPseudoVersion(m.Version) {
		return module.PseudoVersionTime(m.Version)
	}
	escapedPath, pathErr := module.EscapePath(m.Path)
	escapedVersion, versionErr := module.EscapeVersion(m.Version)
	route, routeErr := s.routeTo(m.Path)
	if err := errors.Join(pathErr, versionErr, routeErr); err != nil {
		return time.Time{}, err
	}
	var info struct{ Time time.Time }
	decode := func(data []byte) (bool, error) {
		if json.Unmarshal(data, &info) != nil {
			return false, fmt.Errorf("the reply does not describe %s", m.Version)
		}
		return true, nil
	}
	ask := request{file: escapedPath + "/@v/" + escapedVersion + ".info", limit: web.MaxBody, check: decode}
	got, answers, exhausted := route.walk(func(_ int, p *proxy) (reply, error) { return s.get(ctx, p, ask, nil) })
	if got.data != nil {
		return info.Time, nil
	}
	if exhausted && route.end != endOfList {
		err := s.listDirect(ctx, route, &info, m.String())
		if err == nil {
			return info.Time, nil
		}
		answers = append(answers, err)
	}
	return time.Time{}, summary(answers)
}
