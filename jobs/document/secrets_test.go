package document

import "testing"

func TestShownLinesHideSecrets(t *testing.T) {
	for line, want := range map[string]string{
		`{url: "postgres://me:é@b@host/db", table: t}`: `{url: "postgres://me:***@host/db", table: t}`,
		`{password: "a, b", table: t}`:                 `{password: ******, table: t}`,
		`url: https://host/hook?k=1`:                   `url: https://host*********`,
		`Authorization: Bearer abc`:                    `Authorization: **********`,
		`password: ${PASSWORD}`:                        `password: ${PASSWORD}`,
	} {
		if got := string(hideSecrets([]rune(line))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
