package gitsrc

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// A Branch is a branch of the repository, or of one of its remotes.
type Branch struct {
	Remote string // "" for the repository's own
	Name   string // such as "release-1.4"
}

// String returns the name that "git branch --all" has for it, without "remotes/".
func (b Branch) String() string {
	if b.Remote == "" {
		return b.Name
	}
	return b.Remote + "/" + b.Name
}

// Branches returns the repository's own branches, and then the remote-tracking ones. For a shallow or
// single-branch clone they include those of its remote. It is an error if those are unavailable.
func (r *Repo) Branches(ctx context.Context) ([]Branch, error) {
	const heads = "refs/heads/"
	o := r.origin()
	if r.layout == nil {
		names, err := o.Names(ctx, heads)
		return branchesOf("", names), err
	}
	local, err := r.refs.Names(ctx, heads)
	if err != nil {
		return nil, err
	}
	tracking, err := r.refs.Names(ctx, "refs/remotes/")
	if err != nil {
		return nil, err
	}
	if (o.shallow || o.singleBranch) && o.url != "" {
		names, err := o.Names(ctx, heads)
		if err != nil {
			return nil, o.missingError("the full list of branches", err, o.hint("", "'+refs/heads/*:refs/remotes/"+o.name+"/*'"))
		}
		for _, name := range names {
			tracking = append(tracking, cmp.Or(o.name, "origin")+"/"+name)
		}
	}
	slices.Sort(tracking)

	branches := branchesOf("", local)
	for _, full := range slices.Compact(tracking) {
		if remote, name, ok := strings.Cut(full, "/"); ok && name != "HEAD" {
			branches = append(branches, Branch{remote, name})
		}
	}
	return branches, nil
}

func branchesOf(remote string, names []string) (branches []Branch) {
	for _, name := range names {
		branches = append(branches, Branch{remote, name})
	}
	return branches
}
