package gitsrc

import (
	"cmp"
	"context"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/refs"
	"github.com/moddiff/moddiff/gitsrc/internal/remote"
	"github.com/moddiff/moddiff/gitsrc/internal/revision"
)

// remoteName looks on the remote for a name that a whole clone would have.
func (r *resolver) remoteName(ctx context.Context, name string) (object.ID, error) {
	o := r.origin()
	if r.layout != nil && (refs.IsRootName(name) || !isForgeRef(name) && !r.lacksRefs(ctx) || o.url == "" && !o.partial) {
		return "", r.unknown(nil)
	}
	names, refspec := o.refNames(name)
	id, err := firstRef(ctx, o, names)
	if id != "" {
		r.advertised = true
		return id, nil
	}
	// Fewer digits are more likely a typing error, for which no history is fetched.
	digits, _ := revision.Abbreviation(name)
	mayBeHash := len(digits) >= 7
	if mayBeHash {
		refspec = ""
	}
	if mayBeHash && err == nil {
		err = r.fetchAllHistory(ctx)
		if err == nil {
			if id, err := r.shortHash(name); id != "" || err != nil {
				return id, err
			}
		}
	}
	switch {
	case err == nil:
		return "", r.unknown(nil)
	case r.layout == nil:
		return "", err
	}
	advice := o.hint("", refspec)
	if refspec == "" && o.shallow {
		advice = o.historyHint()
	}
	return "", r.unknown(o.missingError("it", err, advice))
}

// isForgeRef reports whether name is one that no clone fetches by itself, such as refs/pull/1/head.
func isForgeRef(name string) bool {
	name, full := strings.CutPrefix(name, "refs/")
	switch kind, _, _ := strings.Cut(name, "/"); kind {
	case "pull", "merge-requests":
		return true
	case "heads", "tags", "remotes":
		return false
	}
	return full
}

// refNames returns what a name of the clone may be called on its remote, and a refspec for the likeliest.
func (o *origin) refNames(name string) (names []string, refspec string) {
	own := cmp.Or(o.name, "origin")
	short := strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "remotes/")
	if short == own || short == own+"/HEAD" || name == "HEAD" {
		return []string{"HEAD"}, "HEAD:refs/remotes/" + own + "/HEAD"
	}
	names = []string{"refs/tags/" + name, "refs/heads/" + name}
	if branch, ok := strings.CutPrefix(short, own+"/"); ok {
		return append(names, "refs/heads/"+branch), branch + ":refs/remotes/" + short
	}
	refspec = "tag " + name
	full := "refs/" + strings.TrimPrefix(name, "refs/")
	if isForgeRef(name) || strings.HasPrefix(full, "refs/tags/") || strings.HasPrefix(full, "refs/heads/") {
		names = append([]string{full}, names...)
		refspec = full + ":" + full
	} else if !strings.ContainsAny(name, "0123456789") {
		refspec = name + ":" + name
	}
	return names, refspec
}

// fetchAllHistory fetches the commits of every branch and tag, which are needed to resolve a short hash.
func (r *resolver) fetchAllHistory(ctx context.Context) error {
	o := r.origin()
	need := remote.Need{Kind: remote.History}
	for _, prefix := range []string{"refs/heads/", "refs/tags/"} {
		names, err := o.Names(ctx, prefix)
		if err != nil {
			return err
		}
		for _, name := range names {
			id, err := o.Lookup(ctx, prefix+name)
			if err != nil {
				return err
			}
			need.IDs = append(need.IDs, id)
		}
	}
	return o.withRemote(func(rem remote.Remote) error { return rem.Fetch(ctx, need) })
}
