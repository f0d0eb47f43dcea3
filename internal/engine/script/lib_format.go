package script

import (
	"fmt"
	"strconv"
	"strings"
)

var luaQuoter = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", "\\\n", "\r", `\r`, "\x00", `\000`)

// directive is one conversion of C's printf.
type directive struct {
	spec             string // between the percent sign and the verb
	flags            string
	width, precision int // precision is -1 if absent
	verb             byte
}

func stringFormat(c call) int {
	format, arg := c.stringArg(1), 1
	var out []byte
	for {
		plain, rest, found := strings.Cut(format, "%")
		if out = c.append(out, plain); !found {
			return c.pushBytes(out)
		}
		if strings.HasPrefix(rest, "%") {
			out, format = append(out, '%'), rest[1:]
			continue
		}
		if arg++; arg > c.L.GetTop() {
			c.badArg(arg, "no value")
		}
		d := c.parseDirective(rest)
		out, format = c.appendFormatted(out, d, arg), rest[len(d.spec)+1:]
	}
}

func (c call) parseDirective(s string) directive {
	rest := strings.TrimLeft(s, "-+ #0")
	d := directive{flags: s[:len(s)-len(rest)], precision: -1}
	if len(d.flags) > 5 {
		c.fail("invalid format (repeated flags)")
	}
	digits := func() (n int) {
		for i := 0; rest != "" && isDigit(rest[0]); i, rest = i+1, rest[1:] {
			if i == 2 {
				c.fail("invalid format (width or precision too long)")
			}
			n = n*10 + int(rest[0]-'0')
		}
		return n
	}
	if d.width = digits(); strings.HasPrefix(rest, ".") {
		rest = rest[1:]
		d.precision = digits()
	}
	if rest == "" {
		c.fail("invalid option '%' to 'format'")
	}
	d.spec, d.verb = s[:len(s)-len(rest)], rest[0]
	return d
}

func (c call) appendFormatted(out []byte, d directive, arg int) []byte {
	switch d.verb {
	case 'c':
		return d.pad(out, string([]byte{byte(c.intArg(arg))}))
	case 'd', 'i':
		n := toInt64(c.numberArg(arg))
		if d.spec == "" {
			return strconv.AppendInt(out, n, 10)
		}
		return fmt.Appendf(out, "%"+d.spec+"d", n)
	case 'o', 'u', 'x', 'X':
		f := c.numberArg(arg)
		n := uint64(toInt64(f))
		if f >= 1<<63 && f < 1<<64 {
			n = uint64(f)
		}
		// C gives an unsigned number no sign, and zero no prefix.
		spec := strings.Map(func(flag rune) rune {
			if flag == '+' || flag == ' ' || flag == '#' && n == 0 {
				return -1
			}
			return flag
		}, d.spec)
		return fmt.Appendf(out, "%"+spec+strings.Replace(string(d.verb), "u", "d", 1), n)
	case 'e', 'E', 'f', 'g', 'G':
		n := c.numberArg(arg)
		if !isFinite(n) {
			return d.pad(out, d.nonFinite(n))
		}
		if d.precision < 0 {
			d.spec += ".6"
		}
		return fmt.Appendf(out, "%"+d.spec+string(d.verb), n)
	case 'q':
		s := c.stringArg(arg)
		c.reserve(4 * len(s))
		return c.append(out, `"`+luaQuoter.Replace(s)+`"`)
	case 's':
		s := c.stringArg(arg)
		if d.precision >= 0 {
			s = s[:min(d.precision, len(s))]
		}
		return d.pad(c.grow(out, len(s)), s)
	}
	c.fail("invalid option '%" + string([]byte{d.verb}) + "' to 'format'")
	return nil
}

func (d directive) nonFinite(n float64) string {
	text := string(appendNumber(nil, n))
	switch {
	case text[0] == '-':
	case strings.Contains(d.flags, "+"):
		text = "+" + text
	case strings.Contains(d.flags, " "):
		text = " " + text
	}
	if d.verb == 'E' || d.verb == 'G' {
		return strings.ToUpper(text)
	}
	return text
}

// pad counts bytes, where fmt would count runes.
func (d directive) pad(out []byte, s string) []byte {
	padding := strings.Repeat(" ", max(d.width-len(s), 0))
	if strings.Contains(d.flags, "-") {
		return append(append(out, s...), padding...)
	}
	return append(append(out, padding...), s...)
}
