package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forgetest"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
	"github.com/moddiff/moddiff/internal/testkit/proxytest"
)

// An artifactRun is the run, or the pipeline, that uploaded an artifact.
type artifactRun struct{ event, branch, repository string }

var (
	pushRun    = artifactRun{"push", "main", forgetest.Project}
	pushToMain = []string{"GITHUB_EVENT_NAME=push", "GITHUB_REF=refs/heads/main"}
)

type storedArtifact struct {
	name, file   string
	data, zipped []byte
	run          artifactRun
}

// An artifactStore adds the artifacts of GitHub and of GitLab to a stand-in for a forge.
type artifactStore struct {
	tb        testing.TB
	api       string // the root, in place of the stand-in's
	downloads atomic.Int32

	mu        sync.Mutex
	artifacts []storedArtifact // an index is the ID of an artifact, and of its run
}

func newArtifactStore(tb testing.TB, forge *forgetest.Server) *artifactStore {
	s := &artifactStore{tb: tb}
	api, err := url.Parse(forge.API)
	gittest.Check(tb, err)
	mux := http.NewServeMux()
	mux.Handle("/", httputil.NewSingleHostReverseProxy(&url.URL{Scheme: api.Scheme, Host: api.Host}))
	handle := func(path, token string, handler http.HandlerFunc) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+token {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			handler(w, r)
		})
	}
	const actions = "/api/v3/repos/" + forgetest.Project + "/actions"
	handle(actions+"/artifacts", forgetest.JobToken, s.serveList)
	handle(actions+"/runs/{id}", forgetest.JobToken, s.serveRun)
	handle(actions+"/artifacts/{id}/zip", forgetest.JobToken, s.serveZip)
	handle("/api/v4/projects/99/jobs/artifacts/{branch}/raw/{file}", forgetest.UserToken, s.serveFileOfBranch)
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	s.api = server.URL + api.Path
	return s
}

// gitHubEnv returns the variables of a pull request's job that uses the action in that directory.
func (s *artifactStore) gitHubEnv(action string) []string {
	return []string{
		"GITHUB_API_URL=" + s.api,
		"GITHUB_REPOSITORY=" + forgetest.Project,
		"GITHUB_ACTION_PATH=" + action,
		"GITHUB_EVENT_NAME=pull_request",
		"GITHUB_REF=refs/pull/7/merge",
	}
}

// upload stores what a job left, as the artifact of a run.
func (s *artifactStore) upload(job *ciJob, run artifactRun) {
	s.tb.Helper()
	data, err := os.ReadFile(job.outputs["path"])
	if err != nil {
		s.tb.Fatalf("the job left no artifact: %v\n%s", err, job.log)
	}
	file := filepath.Base(job.outputs["path"])
	s.mu.Lock()
	defer s.mu.Unlock()
	s.artifacts = append(s.artifacts, storedArtifact{
		name:   job.outputs["artifact"],
		file:   file,
		data:   data,
		zipped: proxytest.Zip(proxytest.Files{file: string(data)}),
		run:    run,
	})
}

func (s *artifactStore) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.artifacts = nil
}

func (s *artifactStore) requested(r *http.Request) storedArtifact {
	id, _ := strconv.Atoi(r.PathValue("id"))
	return s.artifacts[id]
}

func (s *artifactStore) serveList(w http.ResponseWriter, r *http.Request) {
	const entry = `{"id": %[1]d, "expired": false, "created_at": "2025-01-01T00:00:%02[1]dZ",
		"workflow_run": {"id": %[1]d, "head_branch": %[2]q, "repository_id": 1, "head_repository_id": %[3]d}}`
	listed := []json.RawMessage{}
	for id, a := range s.artifacts {
		repositoryID := 1
		if a.run.repository != forgetest.Project {
			repositoryID = 2
		}
		if a.name == r.FormValue("name") {
			listed = append(listed, fmt.Appendf(nil, entry, id, a.run.branch, repositoryID))
		}
	}
	_ = json.NewEncoder(w).Encode(map[string][]json.RawMessage{"artifacts": listed})
}

func (s *artifactStore) serveRun(w http.ResponseWriter, r *http.Request) {
	run := s.requested(r).run
	fmt.Fprintf(w, `{"event": %q, "head_branch": %q, "head_repository": {"full_name": %q}}`, run.event, run.branch, run.repository)
}

func (s *artifactStore) serveZip(w http.ResponseWriter, r *http.Request) {
	s.downloads.Add(1)
	_, _ = w.Write(s.requested(r).zipped)
}

func (s *artifactStore) serveFileOfBranch(w http.ResponseWriter, r *http.Request) {
	for _, a := range slices.Backward(s.artifacts) {
		if a.run.branch == r.PathValue("branch") && a.file == r.PathValue("file") && r.FormValue("job") == "moddiff" {
			s.downloads.Add(1)
			_, _ = w.Write(a.data)
			return
		}
	}
	w.WriteHeader(http.StatusNotFound)
}
