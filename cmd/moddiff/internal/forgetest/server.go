// Package forgetest gives tests forges on loopback: a real Gitea, and stand-ins
// for GitHub and GitLab that follow those forges' API documentation.
package forgetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// The one pull request that a [Server] has.
const (
	Project = "acme/app"
	Number  = 7
)

// The tokens that a [Server] accepts.
const (
	UserToken   = "user-secret"   // of the user "maintainer"
	ReaderToken = "reader-secret" // may not write
	JobToken    = "job-secret"    // the one that the forge's CI hands out
	AppToken    = "app-secret"    // on GitHub, of the installation of the app "deps"
)

// A Comment is one on the pull request.
type Comment struct {
	ID           int
	Author, Body string
}

// A Server stands in for a forge.
type Server struct {
	API string // the root

	mu       sync.Mutex
	pull     pull
	open     []Open
	comments []Comment
	lastID   int
	writes   []string
	faults   []*Fault
}

type pull struct{ branch, base, head string }

// A Fault spoils requests.
type Fault struct {
	Method string
	Suffix string // of the path
	Times  int

	Status int // 0 closes the connection instead
	Header map[string]string
	Body   string
	Done   bool // the request takes effect all the same
}

// SetPull sets what the API says about the pull request's commits.
func (s *Server) SetPull(branch, base, head string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pull = pull{branch, base, head}
}

// An Open is an entry of GitHub's list of open pull requests.
type Open struct {
	Number       int
	Repo, Branch string // of the head
}

// SetOpen sets that list. All its entries have the commits of [Server.SetPull].
func (s *Server) SetOpen(open ...Open) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open = open
}

// Add puts a comment on the pull request.
func (s *Server) Add(author, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(author, body)
}

// Comments returns the comments, oldest first.
func (s *Server) Comments() []Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.comments)
}

// Writes returns the methods of the requests other than GET and GraphQL queries since the last call.
func (s *Server) Writes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := s.writes
	s.writes = nil
	return writes
}

// Inject makes the next matching requests fail.
func (s *Server) Inject(f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &f)
}

func (s *Server) start(tb testing.TB, root string, routes http.Handler) {
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if r.Method != http.MethodGet && !strings.HasSuffix(r.URL.Path, "/graphql") {
			s.writes = append(s.writes, r.Method)
		}
		i := slices.IndexFunc(s.faults, func(f *Fault) bool {
			return f.Times > 0 && f.Method == r.Method && strings.HasSuffix(r.URL.Path, f.Suffix)
		})
		if i < 0 {
			routes.ServeHTTP(w, r)
			return
		}
		f := s.faults[i]
		f.Times--
		if f.Done {
			routes.ServeHTTP(httptest.NewRecorder(), r)
		}
		if f.Status == 0 {
			panic(http.ErrAbortHandler)
		}
		for name, value := range f.Header {
			w.Header().Set(name, value)
		}
		w.WriteHeader(f.Status)
		fmt.Fprint(w, f.Body)
	}))
	tb.Cleanup(srv.Close)
	s.API = srv.URL + root
}

func (s *Server) add(author, body string) Comment {
	s.lastID++
	s.comments = append(s.comments, Comment{s.lastID, author, body})
	return s.comments[len(s.comments)-1]
}

// find returns the index of the comment that the path names, or -1.
func (s *Server) find(r *http.Request) int {
	return slices.IndexFunc(s.comments, func(c Comment) bool { return strconv.Itoa(c.ID) == r.PathValue("id") })
}

// paginate returns the page that the request asks for, and the next one's number or 0.
func paginate(r *http.Request, comments []Comment, size int, encode func(Comment) object) (page []object, next int) {
	if n, err := strconv.Atoi(r.FormValue("per_page")); err == nil {
		size = min(n, 100)
	}
	n, _ := strconv.Atoi(r.FormValue("page"))
	n = max(n, 1)
	page = []object{}
	for _, c := range comments[min((n-1)*size, len(comments)):min(n*size, len(comments))] {
		page = append(page, encode(c))
	}
	if n*size < len(comments) {
		next = n + 1
	}
	return page, next
}

type object = map[string]any

func reply[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // a client that has gone is the test's to notice
}

// sentBody returns "" for a request that is not a JSON object with a body.
func sentBody(r *http.Request) string {
	var sent struct{ Body string }
	if r.Header.Get("Content-Type") != "application/json" || json.NewDecoder(r.Body).Decode(&sent) != nil {
		return ""
	}
	return sent.Body
}

// writeComment edits the comment that the path names, or else adds one.
func (s *Server) writeComment(w http.ResponseWriter, r *http.Request, login, body string, encode func(Comment) object) {
	if i := s.find(r); i >= 0 {
		s.comments[i].Body = body
		reply(w, http.StatusOK, encode(s.comments[i]))
		return
	}
	reply(w, http.StatusCreated, encode(s.add(login, body)))
}

func (s *Server) deleteComment(w http.ResponseWriter, r *http.Request, _ string) {
	i := s.find(r)
	s.comments = slices.Delete(s.comments, i, i+1)
	w.WriteHeader(http.StatusNoContent)
}
