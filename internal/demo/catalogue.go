package demo

// An interest is a tag that customers have, and the products that go with it.
type interest struct {
	tag      string
	products []string
}

var interests = []interest{
	{"tea", []string{"Earl Grey, loose leaf", "Assam breakfast blend", "Cast-iron teapot", "Smoked lapsang", "Brass tea strainer", "First-flush Darjeeling"}},
	{"green tea", []string{"Ceremonial matcha", "Bamboo whisk", "Sencha, spring harvest", "Jasmine pearls", "Porcelain gaiwan"}},
	{"coffee", []string{"Ethiopian filter roast", "House blend beans", "Gooseneck kettle", "Pour-over dripper", "Cold brew bottle", "Hand grinder"}},
	{"espresso", []string{"Espresso roast, 1 kg", "Walnut tamper", "Stovetop moka pot", "Milk jug", "Demitasse cups"}},
	{"baking", []string{"Proving basket", "Sourdough starter kit", "Vanilla bean paste", "Springform tin", "Beech rolling pin", "Digital scales"}},
	{"chocolate", []string{"Sea salt dark bar", "Drinking chocolate", "Hazelnut pralines", "Cocoa nibs", "Truffle tasting box"}},
	{"cookware", []string{"Enamel casserole", "Carbon steel pan", "Chef’s knife", "End-grain board", "Copper saucepan"}},
	{"spices", []string{"Smoked paprika", "Granite mortar", "Saffron threads", "Chai masala", "Pepper mill"}},
	{"gardening", []string{"Windowsill herb kit", "Copper watering can", "Tomato seed collection", "Pruning snips"}},
	{"books", []string{"A year of bread", "The tea atlas", "Weeknight curries", "Notes on coffee"}},
	{"ceramics", []string{"Speckled mug", "Ramen bowls", "Stoneware jug", "Butter dish"}},
	{"gifts", []string{"Breakfast hamper", "Beeswax candles", "Linen apron", "Gift card"}},
}

// A persona is a kind of customer. Its odds say how likely each tag is, which gives the tags their structure.
type persona struct {
	share float64
	odds  map[string]float64
}

var personas = []persona{
	{.30, map[string]float64{"tea": .92, "green tea": .45, "books": .35, "ceramics": .4, "gardening": .25, "coffee": .2, "tea club": .33, "newsletter": .55, "gold": .3}},
	{.28, map[string]float64{"coffee": .94, "espresso": .55, "chocolate": .3, "ceramics": .18, "tea": .22, "subscriber": .35, "mobile app": .5, "newsletter": .25, "gold": .27}},
	{.18, map[string]float64{"baking": .9, "chocolate": .55, "cookware": .4, "books": .3, "tea": .35, "coffee": .3, "newsletter": .5, "gold": .15}},
	{.13, map[string]float64{"cookware": .85, "spices": .8, "gardening": .4, "books": .3, "coffee": .4, "mobile app": .25, "newsletter": .3, "gold": .2}},
	{.11, map[string]float64{"gifts": .9, "chocolate": .45, "ceramics": .3, "tea": .2, "sale shopper": .6, "unsubscribed": .22}},
}

// anyone holds the odds of tags that a persona does not mention.
var anyone = map[string]float64{"unsubscribed": .05, "sale shopper": .12, "mobile app": .12, "newsletter": .1, "gold": .04}

const strayInterest = .04

var (
	countries = []string{"uk", "uk", "uk", "uk", "germany", "germany", "france", "france", "ireland", "netherlands", "spain", "sweden"}

	givenNames = []string{
		"Ada", "Amara", "Anders", "Aoife", "Arjun", "Bea", "Carlos", "Chloe", "Dara", "Elif", "Emil", "Farah", "Finn", "Greta", "Hana", "Hugo",
		"Imani", "Ines", "Ivo", "Jonas", "Kai", "Lena", "Leo", "Maeve", "Malik", "Mei", "Nadia", "Nils", "Olga", "Omar", "Priya", "Rafael",
		"Rosa", "Sam", "Sofia", "Tariq", "Theo", "Uma", "Vera", "Yuki", "Zara", "Zoe",
	}
	familyNames = []string{
		"Abara", "Andersen", "Bakker", "Bauer", "Byrne", "Castro", "Chen", "Costa", "Dubois", "Evans", "Fischer", "Garcia", "Haddad", "Hughes",
		"Ito", "Jansen", "Kaya", "Khan", "Kowalski", "Laurent", "Lindqvist", "Mensah", "Moreau", "Murphy", "Novak", "Okafor", "Patel", "Reyes",
		"Rossi", "Sato", "Silva", "Singh", "Walsh", "Weber", "Wright", "Young",
	}
)
