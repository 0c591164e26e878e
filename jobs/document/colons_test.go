package document

import "testing"

func TestAColonWithinAnItemIsText(t *testing.T) {
	for plain, quoted := range map[string]string{
		"{brokers: [localhost:9092, 10.0.0.1:9093]}": `{brokers: ["localhost:9092", "10.0.0.1:9093"]}`,
		"{at: [09:30:00], address: localhost:9999}":  `{at: ["09:30:00"], address: "localhost:9999"}`,
		`{list: [a: 1, "b":2]}`:                      `{list: [{a: 1}, {b: 2}]}`,
	} {
		if got, want := read(plain), read(quoted); got != want {
			t.Errorf("%s is read as %s, not %s", plain, got, want)
		}
	}
}
