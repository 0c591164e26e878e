package document

import "testing"

func TestAPasswordThatNeedsQuotesIsNotShown(t *testing.T) {
	check(t, [][2]string{{"a: 1\npassword: !hunter2", `{a=‹1› password=<2:11: YAML gives a leading ! a meaning of its own; quote the whole value: "********">}`}})
}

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
