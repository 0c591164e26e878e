package jobs

import "github.com/tidemark/tidemark/internal/memory"

// byteSize is a setting such as 512MB or 2GiB.
type byteSize struct{ bytes int64 }

func (s *byteSize) UnmarshalText(text []byte) (err error) {
	const least = 1e6
	s.bytes, err = memory.ParseSize(string(text), least)
	return err
}
