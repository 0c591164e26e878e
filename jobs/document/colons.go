package document

import "github.com/goccy/go-yaml/token"

// mostColons bounds the passes of the lexer, each of which shows one more colon in an item.
const mostColons = 8

// hideColons masks those inside an unquoted item of a list, as in {brokers: [localhost:9092]},
// at which the lexer would start a mapping. It reports whether there were any.
func (s *source) hideColons() (found bool) {
	var brackets []token.Type
	for _, t := range s.tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets = append(brackets, t.Type)
		case token.SequenceEndType, token.MappingEndType:
			brackets = brackets[:max(len(brackets)-1, 0)]
		case token.MappingValueType:
			at := s.spans[t]
			inList := len(brackets) > 0 && brackets[len(brackets)-1] == token.SequenceStartType
			if inList && at.end == at.start+1 && at.end < len(s.masked) && !isBlank(s.masked[at.end]) && s.masked[at.start-1] != '"' && s.masked[at.start-1] != '\'' {
				s.hide(at.end, mask{offset: at.start, text: ":"})
				found = true
			}
		}
	}
	return found
}
