package command

// glob matches bytes against a Redis pattern. Only the latest star is ever
// retried, so the time is at most the product of the two lengths.
func glob(pattern, s []byte) bool {
	p, i := 0, 0
	afterStar, retryAt := -1, 0
	for i < len(s) {
		if p < len(pattern) && pattern[p] == '*' {
			if p++; p == len(pattern) {
				return true
			}
			afterStar, retryAt = p, i
			continue
		}
		if p < len(pattern) {
			if width, ok := matchByte(pattern[p:], s[i]); ok {
				p, i = p+width, i+1
				continue
			}
		}
		if afterStar < 0 {
			return false
		}
		retryAt++
		p, i = afterStar, retryAt
	}
	for p < len(pattern) && pattern[p] == '*' {
		p++
	}
	return p == len(pattern)
}

// matchByte tests b against the pattern's first element, and returns that element's width.
func matchByte(pattern []byte, b byte) (width int, ok bool) {
	switch {
	case pattern[0] == '?':
		return 1, true
	case pattern[0] == '\\' && len(pattern) > 1:
		return 2, pattern[1] == b
	case pattern[0] != '[':
		return 1, pattern[0] == b
	}
	negated := len(pattern) > 1 && pattern[1] == '^'
	p := 1
	if negated {
		p++
	}
	for ; p < len(pattern) && pattern[p] != ']'; p++ {
		low, high := pattern[p], pattern[p]
		if low == '\\' && p+1 < len(pattern) {
			p++
			low, high = pattern[p], pattern[p]
		} else if p+2 < len(pattern) && pattern[p+1] == '-' {
			p += 2
			low, high = min(low, pattern[p]), max(low, pattern[p])
		}
		ok = ok || low <= b && b <= high
	}
	return min(p+1, len(pattern)), ok != negated
}
