package orders

import "testing"

func TestNamesOfOneCurrencyJoin(t *testing.T) {
	for _, c := range []struct{ a, b, want Currency }{
		{"", "GBP", "GBP"}, {"£", "GBP", "GBP"}, {"$", "CAD", "CAD"}, {"US$", "USD", "USD"}, {"$", "US$", "US$"},
		{"R$", "BRL", "BRL"}, {"kr", "SEK", "SEK"}, {"zł", "PLN", "PLN"}, {"￥", "JPY", "JPY"},
		{"GBP", "JPY", ""}, {"USD", "CAD", ""}, {"£", "$", ""}, {"€", "USD", ""}, {"US$", "CAD", ""}, {"R$", "USD", ""},
	} {
		for _, pair := range [][2]Currency{{c.a, c.b}, {c.b, c.a}} {
			if got, ok := pair[0].Join(pair[1]); ok != (c.want != "") || ok && got != c.want {
				t.Errorf("%q joined as %q, %v; want %q", pair, got, ok, c.want)
			}
		}
	}
}
