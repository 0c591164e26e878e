package keys

// Collide leaves four different codes, none of which settles a match.
func Collide(codes []Code) {
	for i, code := range codes {
		codes[i] = Code{(code.low ^ code.high) & 3, hashed}
	}
}
