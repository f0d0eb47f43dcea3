package script

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"
)

var jsonPunctuation = [256]string{
	'{': "T_OBJ_BEGIN", '}': "T_OBJ_END", '[': "T_ARR_BEGIN", ']': "T_ARR_END", ':': "T_COLON", ',': "T_COMMA",
}

// jsonDecoder reads one token ahead.
type jsonDecoder struct {
	call
	text     string
	at       int
	tokenAt  int
	token    string // its name in cjson's errors, or what is wrong with it
	constant lua.LValue
}

func jsonDecode(c call) int {
	c.onlyArg()
	d := jsonDecoder{call: c, text: c.stringArg(1)}
	d.advance()
	value := d.value(1)
	d.expect("T_END", "the end")
	return c.push(value)
}

func (d *jsonDecoder) unexpected(want string) {
	d.fail(fmt.Sprintf("Expected %s but found %s at character %d", want, d.token, d.tokenAt+1))
}

func (d *jsonDecoder) accept(token string) bool {
	if d.token != token {
		return false
	}
	d.advance()
	return true
}

func (d *jsonDecoder) expect(token, want string) {
	if !d.accept(token) {
		d.unexpected(want)
	}
}

func (d *jsonDecoder) value(depth int) lua.LValue {
	if value := d.constant; value != nil {
		d.advance()
		return value
	}
	if depth > maxJSONDepth {
		d.fail(fmt.Sprintf("Found too many nested data structures (%d) at character %d", depth, d.at))
	}
	if d.accept("T_ARR_BEGIN") {
		t := newTable(nil)
		for n := 1; !d.accept("T_ARR_END"); n++ {
			if n > 1 {
				d.expect("T_COMMA", "comma or array end")
			}
			d.setInt(t, n, d.value(depth+1))
		}
		return t
	}
	d.expect("T_OBJ_BEGIN", "value")
	t := d.L.CreateTable(0, 4)
	for n := 1; !d.accept("T_OBJ_END"); n++ {
		if n > 1 {
			d.expect("T_COMMA", "comma or object end")
		}
		key := d.constant
		d.expect("T_STRING", "object key string")
		d.expect("T_COLON", "colon")
		t.RawSet(key, d.value(depth+1))
	}
	return t
}

func (d *jsonDecoder) advance() {
	rest := strings.TrimLeft(d.text[d.at:], " \t\r\n")
	d.spend(4 + (len(d.text)-len(rest)-d.at)/bytesPerFuel)
	d.at = len(d.text) - len(rest)
	d.tokenAt, d.constant = d.at, nil
	size := 0
	switch {
	case rest == "":
		d.token = "T_END"
	case jsonPunctuation[rest[0]] != "":
		d.token, size = jsonPunctuation[rest[0]], 1
	case rest[0] == '"':
		d.readString()
	case strings.HasPrefix(rest, "true"):
		d.token, d.constant, size = "T_BOOLEAN", lua.LTrue, 4
	case strings.HasPrefix(rest, "false"):
		d.token, d.constant, size = "T_BOOLEAN", lua.LFalse, 5
	case strings.HasPrefix(rest, "null"):
		d.token, d.constant, size = "T_NULL", jsonNull, 4
	default:
		if size = strings.IndexAny(rest, " \t\r\n,:]}[{\""); size < 0 {
			size = len(rest)
		}
		if n, ok := parseNumber(rest[:size]); ok && rest[0] != '.' {
			d.token, d.constant = "T_NUMBER", d.num(n)
		} else if d.token = "invalid token"; rest[0] == '-' || rest[0] == '+' {
			d.token = "invalid number"
		}
	}
	d.at += size
}

func (d *jsonDecoder) readString() {
	var out []byte
	for d.at++; ; {
		rest := d.text[d.at:]
		i := strings.IndexAny(rest, "\"\\\x00")
		if i < 0 {
			i = len(rest)
		}
		d.at += i
		switch {
		case i == len(rest) || rest[i] == 0:
			d.token, d.tokenAt = "unexpected end of string", d.at
			return
		case rest[i] == '"':
			text := rest[:i]
			if d.spend(i / bytesPerFuel); out != nil {
				text = asString(d.append(out, text))
			}
			d.token, d.constant, d.at = "T_STRING", d.str(text), d.at+1
			return
		}
		r, size := jsonEscape(rest[i:])
		if size == 0 {
			if d.token, d.tokenAt = "invalid escape code", d.at; strings.HasPrefix(rest[i:], `\u`) {
				d.token = "invalid unicode escape code"
			}
			return
		}
		out, d.at = utf8.AppendRune(d.append(out, rest[:i]), r), d.at+size
	}
}

// jsonEscape reads the escape that starts s. size is 0 if it is invalid.
func jsonEscape(s string) (r rune, size int) {
	if len(s) > 1 {
		if i := strings.IndexByte(jsonEscapes, s[1]); i >= 0 {
			return rune(jsonSpecials[i]), 2
		}
	}
	r, ok := codeUnit(s)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	low, _ := codeUnit(s[6:])
	if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
		return 0, 0
	}
	return r, 12
}

func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(n), err == nil
}
