package forgetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"
)

// GitHub starts a stand-in for GitHub Enterprise Server, whose API differs from
// that of github.com only in its root.
func GitHub(tb testing.TB) *Server {
	s := new(Server)
	mux := http.NewServeMux()
	fail := func(w http.ResponseWriter, status int, message string) {
		reply(w, status, object{
			"message":           message,
			"documentation_url": "https://docs.github.com/rest",
			"status":            fmt.Sprint(status),
		})
	}
	const notForIntegrations = "Resource not accessible by integration"
	handle := func(pattern string, handler func(w http.ResponseWriter, r *http.Request, login string)) {
		method, path, _ := strings.Cut(pattern, " ")
		mux.HandleFunc(method+" /api/v3"+path, func(w http.ResponseWriter, r *http.Request) {
			token, login := gitHubCaller(r)
			w.Header().Set("X-RateLimit-Remaining", "4999")
			switch {
			case login == "":
				fail(w, http.StatusUnauthorized, "Bad credentials")
			case token == ReaderToken && method != http.MethodGet:
				fail(w, http.StatusForbidden, notForIntegrations)
			case r.PathValue("id") != "" && s.find(r) < 0:
				fail(w, http.StatusNotFound, "Not Found")
			default:
				handler(w, r, login)
			}
		})
	}
	write := func(w http.ResponseWriter, r *http.Request, login string) {
		if body := sentBody(r); body != "" && utf8.RuneCountInString(body) <= 65536 {
			s.writeComment(w, r, login, body, gitHubComment)
			return
		}
		reply(w, http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{
			{
				"resource": "IssueComment",
				"code":     "unprocessable",
				"field":    "data",
				"message":  "Body is too long (maximum is 65536 characters)",
			},
		}})
	}

	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { fail(w, http.StatusNotFound, "Not Found") })
	handle("GET /user", func(w http.ResponseWriter, _ *http.Request, login string) {
		if strings.HasSuffix(login, "[bot]") {
			fail(w, http.StatusForbidden, notForIntegrations)
			return
		}
		reply(w, http.StatusOK, gitHubUser(login))
	})
	mux.HandleFunc("POST /api/graphql", func(w http.ResponseWriter, r *http.Request) {
		var sent struct{ Query string }
		if json.NewDecoder(r.Body).Decode(&sent) != nil || strings.ReplaceAll(sent.Query, " ", "") != "{viewer{login}}" {
			reply(w, http.StatusOK, object{"errors": []object{{"message": "Parse error"}}})
			return
		}
		_, login := gitHubCaller(r)
		reply(w, http.StatusOK, object{"data": object{"viewer": object{"login": login}}})
	})
	handle(fmt.Sprintf("GET /repos/%s/pulls/%d", Project, Number), func(w http.ResponseWriter, _ *http.Request, _ string) {
		reply(w, http.StatusOK, object{
			"number": Number,
			"base":   object{"ref": s.pull.branch, "sha": s.pull.base},
			"head":   object{"sha": s.pull.head},
		})
	})
	handle("GET /repos/"+Project+"/pulls", func(w http.ResponseWriter, r *http.Request, _ string) {
		listed := []object{}
		for _, p := range s.open {
			if owner, _, _ := strings.Cut(p.Repo, "/"); r.FormValue("head") == "" || r.FormValue("head") == owner+":"+p.Branch {
				listed = append(listed, object{
					"number": p.Number, "head": object{"ref": p.Branch, "sha": s.pull.head, "repo": object{"full_name": p.Repo}},
					"base": object{"ref": s.pull.branch, "sha": s.pull.base, "repo": object{"full_name": Project}},
				})
			}
		}
		reply(w, http.StatusOK, listed)
	})
	comments := fmt.Sprintf("/repos/%s/issues/%d/comments", Project, Number)
	handle("GET "+comments, func(w http.ResponseWriter, r *http.Request, _ string) {
		page, next := paginate(r, s.comments, 30, gitHubComment)
		if next != 0 {
			link := fmt.Sprintf("%s/repositories/1/issues/%d/comments?per_page=%s&page=", s.API, Number, r.FormValue("per_page"))
			w.Header().Set("Link", fmt.Sprintf(`<%s1>; rel="first", <%s%d>; rel="next"`, link, link, next))
		}
		reply(w, http.StatusOK, page)
	})
	handle("POST "+comments, write)
	// Whoever may write to a repository may also edit other people's comments.
	handle("PATCH /repos/"+Project+"/issues/comments/{id}", write)
	handle("DELETE /repos/"+Project+"/issues/comments/{id}", s.deleteComment)
	s.start(tb, "/api/v3", mux)
	return s
}

func gitHubCaller(r *http.Request) (token, login string) {
	token = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	return token, map[string]string{
		UserToken: "maintainer", AppToken: "deps[bot]", JobToken: "github-actions[bot]", ReaderToken: "github-actions[bot]",
	}[token]
}

func gitHubUser(login string) object {
	if strings.HasSuffix(login, "[bot]") {
		return object{"login": login, "type": "Bot"}
	}
	return object{"login": login, "type": "User"}
}

func gitHubComment(c Comment) object {
	return object{
		"id": c.ID, "user": gitHubUser(c.Author), "body": c.Body,
		"html_url": fmt.Sprintf("https://forge.example/%s/pull/%d#issuecomment-%d", Project, Number, c.ID),
	}
}
