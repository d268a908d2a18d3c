package forge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-github/v93/github"

	"github.com/moddiff/moddiff/cmd/moddiff/internal/forgetest"
	"github.com/moddiff/moddiff/internal/web"
)

// A bench is a client, and the stand-in that it talks to.
type bench struct {
	*forgetest.Server
	t      *testing.T
	kind   Kind
	token  string
	login  string
	update string // the method
	slept  []time.Duration
}

func newBench(t *testing.T, kind Kind) *bench {
	if kind == GitLab {
		return &bench{Server: forgetest.GitLab(t), t: t, kind: kind, token: forgetest.UserToken, login: "maintainer", update: "PUT"}
	}
	return &bench{Server: forgetest.GitHub(t), t: t, kind: kind, token: forgetest.JobToken, login: "github-actions[bot]", update: "PATCH"}
}

func onEachForge(t *testing.T, test func(*testing.T, *bench)) {
	for _, kind := range []Kind{GitHub, GitLab} {
		t.Run(kind.String(), func(t *testing.T) { test(t, newBench(t, kind)) })
	}
}

func (b *bench) client() *Client {
	b.t.Helper()
	job, err := Detect([]string{"MODDIFF_TOKEN=" + b.token}, Target{b.kind, b.API, forgetest.Project, forgetest.Number})
	if err != nil {
		b.t.Fatal(err)
	}
	c, err := job.Connect(web.New(web.Options{}).HTTP().Transport, func(time.Duration) {})
	if err != nil {
		b.t.Fatal(err)
	}
	c.sleep = func(_ context.Context, d time.Duration) error {
		b.slept = append(b.slept, d)
		return nil
	}
	return c
}

func marked(key, text string) Comment {
	return Comment{Marker: Marker(key), Body: Marker(key) + "\n" + text + "\n", Create: true}
}

// upsert checks the action and the writes that a comment leads to.
func (b *bench) upsert(w Comment, want Action, writes ...string) Outcome {
	b.t.Helper()
	outcome, err := b.client().Upsert(b.t.Context(), w)
	if err != nil {
		b.t.Fatal(err)
	}
	if got := b.Writes(); outcome.Action != want || !slices.Equal(got, writes) {
		b.t.Fatalf("action %d with writes %v, want %d with %v", outcome.Action, got, want, writes)
	}
	return outcome
}

// expect compares the comments with "author: last line" strings.
func (b *bench) expect(want ...string) {
	b.t.Helper()
	var got []string
	for _, c := range b.Comments() {
		body := strings.TrimSpace(c.Body)
		got = append(got, c.Author+": "+body[strings.LastIndex(body, "\n")+1:])
	}
	if diff := cmp.Diff(want, got); diff != "" {
		b.t.Errorf("comments (-want +got):\n%s", diff)
	}
}

func TestLifeOfAComment(t *testing.T) {
	onEachForge(t, func(_ *testing.T, b *bench) {
		quiet := marked("", "no drift")
		quiet.Create = false
		b.upsert(quiet, Absent)
		b.upsert(marked("", "one"), Created, "POST")
		b.upsert(marked("", "one"), Unchanged)
		b.upsert(marked("", "two"), Updated, b.update)
		b.upsert(quiet, Updated, b.update)
		b.upsert(quiet, Unchanged)
		b.expect(b.login + ": no drift")
	})
}

func TestKeysKeepACommentEach(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bench) {
		keys := []string{"", "api", "api2", "a b", "a%20b", "x --> <b>", "--", "ü\n"}
		var want []string
		for i, key := range keys {
			if m := Marker(key); strings.Count(m, "--") != 2 || strings.Count(m, ">") != 1 || strings.Contains(m, "\n") {
				t.Errorf("the marker %q is not one HTML comment", m)
			}
			b.upsert(marked(key, "old"), Created, "POST")
			want = append(want, fmt.Sprint(b.login, ": ", i))
		}
		for i, key := range keys {
			b.upsert(marked(key, fmt.Sprint(i)), Updated, b.update)
		}
		b.expect(want...)
	})
}

func TestCommentOnPageThree(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bench) {
		for i := range 330 {
			if i == 250 {
				b.Add(b.login, marked("", "old").Body)
			}
			b.Add("reviewer", "a remark")
		}
		b.upsert(marked("", "new"), Updated, b.update)
		if c := b.Comments()[250]; !strings.Contains(c.Body, "new") {
			t.Errorf("the comment is %q", c.Body)
		}
	})
}

func TestOthersCommentsAreLeftAlone(t *testing.T) {
	onEachForge(t, func(_ *testing.T, b *bench) {
		b.Add("reviewer", marked("", "a copy").Body)
		b.Add("github-actions", marked("", "a namesake").Body)
		b.Add(b.login, "> "+marked("", "a quotation").Body)
		b.upsert(Comment{Marker: Marker(""), Body: Marker("")}, Absent)
		b.upsert(marked("", "one"), Created, "POST")
		b.upsert(marked("", "two"), Updated, b.update)
		b.expect("reviewer: a copy", "github-actions: a namesake", b.login+": a quotation", b.login+": two")
	})
}

func TestUserTokenIsNotTheBot(t *testing.T) {
	b := newBench(t, GitHub)
	b.upsert(marked("", "bot's"), Created, "POST")
	b.token = forgetest.UserToken
	b.upsert(marked("", "one"), Created, "POST")
	b.upsert(marked("", "two"), Updated, "PATCH")
	b.expect("github-actions[bot]: bot's", "maintainer: two")
}

func TestBotsWriteNothingToLearnTheirNames(t *testing.T) {
	for token, login := range map[string]string{forgetest.AppToken: "deps[bot]", forgetest.JobToken: "github-actions[bot]"} {
		b := newBench(t, GitHub)
		b.token = token
		b.Add("other[bot]", marked("", "one").Body)
		b.upsert(Comment{Marker: Marker(""), Body: Marker("")}, Absent)
		b.Inject(forgetest.Fault{Method: "POST", Suffix: "/comments", Times: 1, Done: true})
		b.upsert(marked("", "one"), Created, "POST")
		b.upsert(marked("", "one"), Unchanged)
		b.Inject(forgetest.Fault{Method: "POST", Suffix: "/graphql", Times: 1, Status: 502})
		b.upsert(marked("", "two"), Updated, "PATCH")
		b.expect("other[bot]: one", login+": two")
	}
}

func TestAppTokenWithoutGraphQL(t *testing.T) {
	for _, fault := range []forgetest.Fault{{Status: 404}, {Status: 200, Body: `{"errors":[{"message":"no"}]}`}} {
		b := newBench(t, GitHub)
		b.token = forgetest.AppToken
		fault.Method, fault.Suffix, fault.Times = "POST", "/graphql", 100
		b.Inject(fault)
		b.Add("other[bot]", marked("", "a copy").Body)
		b.upsert(Comment{Marker: Marker(""), Body: Marker("")}, Absent)
		b.upsert(marked("", "one"), Created, "POST")
		outcome := b.upsert(marked("", "two"), Updated, "POST", "PATCH", "DELETE")
		if len(outcome.Warnings) != 1 || !strings.Contains(outcome.Warnings[0], "--author") {
			t.Errorf("warnings: %q", outcome.Warnings)
		}
		named := marked("", "three")
		named.Author = "deps[bot]"
		b.upsert(named, Updated, "PATCH")
		b.expect("other[bot]: a copy", "deps[bot]: three")
	}
}

func TestPagesWithoutLinks(t *testing.T) {
	for name, tt := range map[string]struct {
		size, requests int // size 0 gives all comments on every page
		counted        bool
	}{
		"full pages":          {size: 50, requests: 4},
		"small pages counted": {size: 30, requests: 5, counted: true},
		"no pages":            {requests: 2},
		"no pages counted":    {requests: 1, counted: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := marked("", "current")
			all := make([]github.IssueComment, 150)
			for i := range all {
				all[i].ID = new(int64(i))
			}
			all[149].User, all[149].Body, w.Author = &github.User{Login: new("robot")}, &w.Body, "robot"
			var requests atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				shown := all
				if n, _ := strconv.Atoi(r.FormValue("page")); tt.size > 0 {
					shown = all[min((n-1)*tt.size, len(all)):min(n*tt.size, len(all))]
				}
				if tt.counted {
					w.Header().Set("X-Total-Count", strconv.Itoa(len(all)))
				}
				_ = json.NewEncoder(w).Encode(shown) // the client would notice
			}))
			defer server.Close()
			b := &bench{Server: &forgetest.Server{API: server.URL}, t: t, kind: Gitea}
			b.upsert(w, Unchanged)
			if got := int(requests.Load()); got != tt.requests {
				t.Errorf("%d requests, want %d", got, tt.requests)
			}
		})
	}
}

func TestDuplicatesFromARaceGo(t *testing.T) {
	onEachForge(t, func(_ *testing.T, b *bench) {
		b.Add(b.login, marked("", "first").Body)
		b.Add(b.login, marked("", "second").Body)
		b.upsert(marked("", "new"), Updated, b.update, "DELETE")
		b.expect(b.login + ": new")
	})
}

func TestLostReply(t *testing.T) {
	for name, fault := range map[string]forgetest.Fault{
		"closed":      {},
		"bad gateway": {Status: 502, Body: "<html>Bad Gateway</html>"},
		"cut short":   {Status: 201, Header: map[string]string{"Content-Length": "100"}, Body: `{"id":`},
		"empty":       {Status: 201},
	} {
		t.Run(name, func(t *testing.T) {
			onEachForge(t, func(_ *testing.T, b *bench) {
				fault.Method, fault.Times, fault.Done = "POST", 1, true
				b.Inject(fault)
				b.upsert(marked("", "arrived"), Created, "POST")

				fault.Done = false
				b.Inject(fault)
				b.upsert(marked("k", "did not arrive"), Created, "POST", "POST")

				fault.Method, fault.Done = b.update, true
				b.Inject(fault)
				b.upsert(marked("", "updated"), Updated, b.update)
				b.expect(b.login+": updated", b.login+": did not arrive")
			})
		})
	}
}

func TestRateLimitsAreWaitedFor(t *testing.T) {
	now := time.Unix(1_700_000_000, 0).UTC()
	date := now.Format(http.TimeFormat)
	for name, fault := range map[string]forgetest.Fault{
		"429":       {Status: 429, Header: map[string]string{"Retry-After": "7"}, Body: "Retry later"},
		"429, date": {Status: 429, Header: map[string]string{"Date": date, "Retry-After": now.Add(7 * time.Second).Format(http.TimeFormat)}},
		"secondary": {Status: 403, Header: map[string]string{"Retry-After": "7"}, Body: `{"message":"You have exceeded a secondary rate limit."}`},
		"primary":   {Status: 403, Header: map[string]string{"Date": date, "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1700000007"}},
	} {
		t.Run(name, func(t *testing.T) {
			onEachForge(t, func(t *testing.T, b *bench) {
				for _, at := range [][2]string{{"GET", "/user"}, {"GET", "s"}, {"POST", ""}} {
					fault.Method, fault.Suffix, fault.Times = at[0], at[1], 1
					b.Inject(fault)
				}
				b.upsert(marked("", "one"), Created, "POST", "POST")
				b.expect(b.login + ": one")
				if want := slices.Repeat([]time.Duration{7 * time.Second}, 3); !slices.Equal(b.slept, want) {
					t.Errorf("slept %v, want %v", b.slept, want)
				}
			})
		})
	}
}

func TestRateLimitWithoutAHeader(t *testing.T) {
	const secondary = `{"message":"You have exceeded a secondary rate limit."}`
	for _, fault := range []forgetest.Fault{{Status: 403, Body: secondary}, {Status: 429, Body: secondary}, {Status: 429}} {
		b := newBench(t, GitHub)
		fault.Method, fault.Times, fault.Header = "POST", 1, map[string]string{"X-RateLimit-Remaining": "4000"}
		b.Inject(fault)
		b.upsert(marked("", "one"), Created, "POST", "POST")
		if !slices.Equal(b.slept, []time.Duration{time.Minute}) {
			t.Errorf("after a %d: slept %v, want a minute", fault.Status, b.slept)
		}
	}
}

func TestOlderPushWritesNothing(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bench) {
		at := func(head string) Comment {
			c := marked("", head)
			c.Head = head
			return c
		}
		b.SetPull("main", "base", "new")
		b.upsert(at("old"), Outdated)
		b.upsert(at("new"), Created, "POST")
		b.upsert(at("old"), Outdated)

		// The push comes while the job waits.
		b.Inject(forgetest.Fault{Method: b.update, Times: 1, Status: 502})
		c, changed := b.client(), at("new")
		changed.Body += "more\n"
		c.sleep = func(context.Context, time.Duration) error {
			b.SetPull("main", "base", "newer")
			return nil
		}
		if outcome, err := c.Upsert(t.Context(), changed); err != nil || outcome.Action != Outdated {
			t.Errorf("got %+v, %v", outcome, err)
		}
		b.expect(b.login + ": new")
		b.Writes()

		b.Inject(forgetest.Fault{Method: "GET", Suffix: "/7", Times: 1, Status: 403})
		if outcome := b.upsert(at("newer"), Updated, b.update); len(outcome.Warnings) != 1 {
			t.Errorf("a token that may not read the pull request: warnings %q", outcome.Warnings)
		}
	})
}

func TestOnlyARefusedWriteIsARefusal(t *testing.T) {
	for _, tt := range []struct {
		name, token string
		fault       forgetest.Fault
		text        string
		want        string
		refused     bool
	}{
		{name: "read-only token", token: forgetest.ReaderToken, want: "403 Forbidden: ", refused: true},
		{name: "wrong token", token: "wrong", want: "401 Unauthorized"},
		{name: "401 on the write", fault: forgetest.Fault{Method: "POST", Status: 401}, want: "wrong or expired"},
		{name: "403 on the list", fault: forgetest.Fault{Method: "GET", Suffix: "s", Status: 403}, want: "403 Forbidden"},
		{name: "404", fault: forgetest.Fault{Method: "POST", Status: 404}, want: "Check --api-url"},
		{name: "500", fault: forgetest.Fault{Method: "POST", Status: 500}, want: "500 Internal Server Error"},
		{name: "429 without end", fault: forgetest.Fault{Method: "POST", Status: 429}, want: "rate limit"},
		{name: "403 of a rate limit", want: "in a few minutes",
			fault: forgetest.Fault{Method: "POST", Status: 403, Body: `{"message":"You have exceeded a secondary rate limit."}`}},
		{name: "an hour's wait", want: "again in 1h0m0s",
			fault: forgetest.Fault{Method: "POST", Status: 403, Header: map[string]string{"Retry-After": "3600"}}},
		{name: "too long", text: strings.Repeat("x", 1_000_000), want: "too long"},
		{name: "a login page", fault: forgetest.Fault{Method: "GET", Status: 200, Body: "<html>"}, want: "not JSON"},
		{name: "no list", fault: forgetest.Fault{Method: "GET", Suffix: "s", Status: 200, Body: "{}"}, want: "cannot unmarshal"},
		{name: "pages in a circle", want: "does not end",
			fault: forgetest.Fault{Method: "GET", Suffix: "s", Status: 200, Body: "[]", Header: map[string]string{"Link": `</x?page=2>; rel="next"`}}},
		{name: "a write turned into a read", want: "was not followed",
			fault: forgetest.Fault{Method: "POST", Status: 301, Header: map[string]string{"Location": "?moved"}}},
		{name: "an echo of the token", token: forgetest.UserToken, want: "*** is \ufffd[31mbad",
			fault: forgetest.Fault{Method: "POST", Status: 400, Body: `{"message":"` + forgetest.UserToken + ` is \u001b[31mbad"}`}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			onEachForge(t, func(t *testing.T, b *bench) {
				if tt.token != "" {
					b.token = tt.token
				}
				fault := tt.fault
				fault.Times = 100
				b.Inject(fault)
				_, err := b.client().Upsert(t.Context(), marked("", tt.text))
				if _, refused := errors.AsType[*RefusedError](err); err == nil || refused != tt.refused || !strings.Contains(err.Error(), tt.want) {
					t.Errorf("got %v (a refusal: %t), want %q (%t)", err, refused, tt.want, tt.refused)
				}
				b.expect()
			})
		})
	}
}

func TestTokenStaysWithTheAPI(t *testing.T) {
	var visits atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	defer elsewhere.Close()
	onEachForge(t, func(t *testing.T, b *bench) {
		b.Inject(forgetest.Fault{Method: "POST", Times: 1, Status: 307, Header: map[string]string{"Location": elsewhere.URL}})
		if _, err := b.client().Upsert(t.Context(), marked("", "one")); err == nil || !strings.Contains(err.Error(), elsewhere.URL) {
			t.Errorf("after a redirect to another server: %v", err)
		}
		b.Writes()

		b.Inject(forgetest.Fault{Method: "GET", Suffix: "s", Times: 1, Status: 200, Body: "[]",
			Header: map[string]string{"Link": "<" + elsewhere.URL + `/?page=2>; rel="next"`}})
		b.Inject(forgetest.Fault{Method: "POST", Times: 1, Status: 307, Header: map[string]string{"Location": "?renamed"}})
		b.upsert(marked("", "one"), Created, "POST", "POST")
		b.expect(b.login + ": one")
	})
	if n := visits.Load(); n > 0 {
		t.Errorf("another server got %d requests", n)
	}
}

func TestWaitEndsWithTheContext(t *testing.T) {
	b := newBench(t, GitHub)
	b.Inject(forgetest.Fault{Method: "GET", Times: 1, Status: 429, Header: map[string]string{"Retry-After": "80"}})
	ctx, cancel := context.WithCancel(t.Context())
	c := b.client()
	c.sleep = func(ctx context.Context, d time.Duration) error {
		cancel()
		return web.Sleep(ctx, d)
	}
	if _, err := c.Upsert(ctx, marked("", "one")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPull(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bench) {
		b.SetPull("main", "b", "h")
		want := Pull{Head: "h", Branch: "main", Base: "b"}
		if b.kind == GitLab {
			want.MergeBase = "b"
		}
		if got, err := b.client().Pull(t.Context()); got != want || err != nil {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	})
}
