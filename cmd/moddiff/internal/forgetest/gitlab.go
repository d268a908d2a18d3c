package forgetest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

// GitLabProjectID is the number of [Project] on the stand-in for GitLab.
const GitLabProjectID = "42"

// GitLab starts a stand-in for GitLab.
func GitLab(tb testing.TB) *Server {
	s := new(Server)
	mux := http.NewServeMux()
	handle := func(pattern string, handler func(w http.ResponseWriter, r *http.Request, login string)) {
		method, path, _ := strings.Cut(pattern, " ")
		mux.HandleFunc(method+" /api/v4"+path, func(w http.ResponseWriter, r *http.Request) {
			token := r.Header.Get("Private-Token")
			project := r.PathValue("project")
			login := map[string]string{UserToken: "maintainer", ReaderToken: "reader"}[token]
			switch {
			case login == "": // as for the job's token, which can do no more than read notes
				reply(w, http.StatusUnauthorized, object{"message": "401 Unauthorized"})
			case token == ReaderToken && method != http.MethodGet:
				reply(w, http.StatusForbidden, object{
					"error": "insufficient_scope", "scope": "api",
					"error_description": "The request requires higher privileges than provided by the access token.",
				})
			case project != "" && project != Project && project != GitLabProjectID:
				reply(w, http.StatusNotFound, object{"message": "404 Project Not Found"})
			case r.PathValue("id") != "" && s.find(r) < 0:
				reply(w, http.StatusNotFound, object{"message": "404 Not found"})
			default:
				handler(w, r, login)
			}
		})
	}
	// GitLab stores a note without the space at its end.
	write := func(w http.ResponseWriter, r *http.Request, login string) {
		if body := strings.TrimSpace(sentBody(r)); body != "" && utf8.RuneCountInString(body) <= 1_000_000 {
			s.writeComment(w, r, login, body, gitLabNote)
			return
		}
		problems := object{"note": []string{"is too long (maximum is 1000000 characters)"}}
		reply(w, http.StatusBadRequest, object{"message": problems})
	}

	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusNotFound, object{"error": "404 Not Found"})
	})
	handle("GET /user", func(w http.ResponseWriter, _ *http.Request, login string) {
		reply(w, http.StatusOK, object{"id": 1, "username": login})
	})
	request := fmt.Sprintf("/projects/{project}/merge_requests/%d", Number)
	handle("GET "+request, func(w http.ResponseWriter, _ *http.Request, _ string) {
		reply(w, http.StatusOK, object{
			"iid": Number, "sha": s.pull.head, "target_branch": s.pull.branch,
			"diff_refs": object{"base_sha": s.pull.base, "start_sha": s.pull.base, "head_sha": s.pull.head},
		})
	})
	handle("GET "+request+"/notes", func(w http.ResponseWriter, r *http.Request, _ string) {
		notes := slices.Clone(s.comments)
		if r.FormValue("sort") != "asc" {
			slices.Reverse(notes)
		}
		page, next := paginate(r, notes, 20, gitLabNote)
		w.Header().Set("X-Next-Page", "")
		if next != 0 {
			w.Header().Set("X-Next-Page", strconv.Itoa(next))
		}
		reply(w, http.StatusOK, page)
	})
	handle("POST "+request+"/notes", write)
	handle("PUT "+request+"/notes/{id}", write)
	handle("DELETE "+request+"/notes/{id}", s.deleteComment)
	s.start(tb, "/api/v4", mux)
	return s
}

func gitLabNote(c Comment) object {
	return object{"id": c.ID, "author": object{"username": c.Author}, "body": c.Body, "system": false}
}
