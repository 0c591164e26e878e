package timetext

import "bytes"

func (s *dateScanner) number(most int) (value, digits int) {
	for digits < most && digits < len(s.rest) && isDigit(s.rest[digits]) {
		value = value*10 + int(s.rest[digits]-'0')
		digits++
	}
	s.rest = s.rest[digits:]
	return value, digits
}

func (s *dateScanner) take(c byte) bool {
	found := len(s.rest) > 0 && s.rest[0] == c
	if found {
		s.rest = s.rest[1:]
	}
	return found
}

func (s *dateScanner) skip(set string) bool {
	before := len(s.rest)
	for i := 0; i < len(set) && len(s.rest) > 0 && !isDigit(s.rest[0]); i++ {
		if s.take(set[i]) {
			i = -1
		}
	}
	return len(s.rest) < before
}

// word takes a word in any case, and the spaces after it.
func (s *dateScanner) word(word string) bool {
	if len(s.rest) < len(word) || s.rest[0]|0x20 != word[0] || !bytes.EqualFold(s.rest[:len(word)], []byte(word)) {
		return false
	}
	s.rest = s.rest[len(word):]
	s.skip(" ")
	return true
}

// name takes one of the names or its first three or more letters, and returns its number from 1.
func (s *dateScanner) name(names []string) int {
	if letters := leadingLetters(s.rest); len(letters) >= 3 {
		for i, name := range names {
			if len(letters) <= len(name) && bytes.EqualFold(letters, []byte(name[:len(letters)])) {
				s.rest = s.rest[len(letters):]
				return i + 1
			}
		}
	}
	return 0
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func countDigits(text []byte) int       { return len(leading(text, isDigit)) }
func leadingLetters(text []byte) []byte { return leading(text, isLetter) }

func leading(text []byte, belongs func(byte) bool) []byte {
	for i, c := range text {
		if !belongs(c) {
			return text[:i]
		}
	}
	return text
}
