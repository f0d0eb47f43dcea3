package web_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/storetest"
	"github.com/vennkit/venn/tagging/segment/query"
	"github.com/vennkit/venn/web"
)

func TestImportAndExportRoutes(t *testing.T) {
	s := newSite(t)
	const file = "Nr;Email;Tags\n1;ann@example.com;gold\n2;bo@example.com;unsubscribed\n"
	preview := decode[venn.ImportPreview](t, s.send(token, "POST /imports/users?preview=true", file).body)
	if got := fmt.Sprint(preview.Files[0].Unused, preview.Files[0].Sample[0]); got != "[Nr] [1 ann@example.com gold]" {
		t.Errorf("the preview has %s", got)
	}
	s.play([]step{
		{"POST /imports/users?dryrun=true", file, 400, `no parameter "dryrun"`},
		{"POST /imports/people", file, 404, "the kinds are"},
		{"POST /imports/users?name=shop.csv", file + "3;nobody;\n", 400, `shop.csv, line 4: column "Email"`},
		{"POST /imports/users?dry_run=true", file, 200, ""},
		{"GET /query/count?q=all()", "", 200, `{"count":0}`},
		{"POST /imports/users?id_column=Nr", file, 200, ""},
		{"GET /query/export?q=all()&mailing=true&format=jsonl", "", 200, `{"id":"1","email":"ann@example.com","tags":["gold"]}`},
		{"GET /query/export?q=glod", "", 400, `did you mean "gold"`},
		{"GET /query/export?q=gold&format=pdf", "", 400, "unknown format"},
		{"GET /query/export?q=gold&mailng=true", "", 400, "no parameter"},
	})
	if got := s.send(readToken, "POST /imports/users", file); got.status != http.StatusForbidden {
		t.Errorf("the read token imports with status %d", got.status)
	}
	got := s.send(readToken, "GET /query/export?q=gold", "")
	if got.header.Get("Content-Disposition") != "attachment; filename=audience.csv" || got.body != "id,email,name,tags\n1,ann@example.com,,gold\n" {
		t.Errorf("the download is %v %q", got.header, got.body)
	}
}

func TestAFormOfFilesIsImportedWithProgress(t *testing.T) {
	s := newSite(t)
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, content := range []string{"email,tag\nann@example.com,tea\n", "id,email\n1,ann@example.com\n"} {
		part, _ := form.CreateFormFile("file", "users.csv") // a buffer does not fail
		fmt.Fprint(part, content)
	}
	_ = form.Close()
	upload := func(content []byte) answer {
		request := s.request(token, "POST", "/api/v1/imports/users", bytes.NewReader(content))
		request.Header.Set("Content-Type", form.FormDataContentType())
		request.Header.Set("Accept", "application/x-ndjson")
		return s.do(request)
	}
	if got := upload(body.Bytes()[:body.Len()-len(form.Boundary())]); got.status != http.StatusBadRequest {
		t.Errorf("a form that breaks off gives %d %s", got.status, got.body)
	}
	lines := strings.Split(strings.TrimSpace(upload(body.Bytes()).body), "\n")
	last := decode[struct{ Report venn.ImportReport }](t, lines[len(lines)-1])
	if !strings.HasPrefix(lines[0], `{"progress"`) || last.Report.Rows != 2 || last.Report.NewUsers != 1 {
		t.Errorf("the reply is %s", lines)
	}
}

func TestOddTagsGoFromFileToQueryPageAndFile(t *testing.T) {
	storetest.EachTarget(t, func(t *testing.T, target storetest.Target) {
		s := siteWith(t, target, web.Options{})
		for tag, inPage := range map[string]string{"c++/cli": "c&#43;&#43;/cli", "b&b": "b&amp;b", "x{y}": "x{y}", "and": ">and<", "50%": "50%"} {
			s.play([]step{
				{"POST /imports/users?replace=true", "user,tag\nk," + strings.ToUpper(tag), 200, ""},
				{"GET /tags/" + url.PathEscape(tag) + "/users", "", 200, `{"items":["k"],"next":null,"total":1}`},
				{"GET /query/export?format=jsonl&q=" + url.QueryEscape(query.Quote(tag)), "", 200, `{"id":"k","tags":["` + tag + `"]}`},
			})
			if got := s.do(s.request(token, "GET", "/users/k", nil)); !strings.Contains(got.body, inPage) {
				t.Errorf("the user's page lacks %s: %d", inPage, got.status)
			}
		}
	})
}

// sabotage runs once, when a reply is first written.
type sabotage struct {
	http.ResponseWriter
	strike func()
}

func (s sabotage) Write(p []byte) (int, error) {
	s.strike()
	return s.ResponseWriter.Write(p)
}

func TestABrokenDownloadDoesNotLookComplete(t *testing.T) {
	s := newSite(t)
	var file strings.Builder
	file.WriteString("user\n")
	for i := range 40_000 {
		fmt.Fprintf(&file, "%040d\n", i)
	}
	s.play([]step{{"POST /imports/users", file.String(), 200, ""}})

	closeStore := sync.OnceFunc(func() { _ = s.app.Close() })
	failing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Config.Handler.ServeHTTP(sabotage{w, closeStore}, r)
	}))
	defer failing.Close()
	request := s.request(token, "GET", "/api/v1/query/export?q=all()&format=ids", nil)
	request.URL.Host = failing.Listener.Addr().String()
	response, err := failing.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if n, err := io.Copy(io.Discard, response.Body); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("the download ended with %v after %d bytes", err, n)
	}
}
