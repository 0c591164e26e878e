package dashboard

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

func request(method, path, etag string) *httptest.ResponseRecorder {
	answer, r := httptest.NewRecorder(), httptest.NewRequest(method, path, nil)
	r.Header.Set("If-None-Match", etag)
	Handler().ServeHTTP(answer, r)
	return answer
}

func TestEveryFileIsServedTypedAndUnderThePolicy(t *testing.T) {
	forbidden := regexp.MustCompile(`(inner|outer|Adjacent)HTML|document\.write|\beval\(|https?://\S*`)
	err := fs.WalkDir(static, "static", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		path = strings.TrimPrefix(path, "static")
		answer := request(http.MethodGet, path, "")
		if header := answer.Header(); answer.Code != http.StatusOK || header.Get("Content-Type") == "" || header.Get("Content-Security-Policy") != policy {
			t.Errorf("%s is served with %d and %v", path, answer.Code, header)
		}
		if again := request(http.MethodGet, path, answer.Header().Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("%s is sent again, with %d", path, again.Code)
		}
		for _, found := range forbidden.FindAllString(answer.Body.String(), -1) {
			if !strings.HasPrefix(found, "http://www.w3.org/2000/svg") {
				t.Errorf("%s has %s", path, found)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyFilesAreServed(t *testing.T) {
	for call, want := range map[string]int{
		"GET /": http.StatusOK, "POST /": http.StatusMethodNotAllowed,
		"GET /js": http.StatusNotFound, "GET /js/": http.StatusNotFound, "GET /../dashboard.go": http.StatusNotFound,
	} {
		method, path, _ := strings.Cut(call, " ")
		if got := request(method, path, "").Code; got != want {
			t.Errorf("%s answered %d, not %d", call, got, want)
		}
	}
}
