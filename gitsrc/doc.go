// Package gitsrc reads git repositories without a checkout: it resolves revisions,
// gives each as an [io/fs.FS], lists tags and releases, and walks history.
//
// It never writes to a repository, and needs no installed git for an ordinary one. What a
// shallow or partial clone lacks is fetched from the clone's remote and kept until [Repo.Close].
// What is unavailable is an error: a missing object is never reported as a missing file,
// nor a shallow history as a complete one.
//
// Commits are named by their full hashes in lower case, as [Repo.Resolve] returns them.
package gitsrc
