package interp

// functionDoc documents one built-in function, for help, completion and the manual.
type functionDoc struct {
	signature string
	summary   string
	// example is an expression. The manual shows its value in the example world.
	example string
}

// functionGroup is the functions of one topic.
type functionGroup struct {
	title     string
	functions []functionDoc
}

// functionReference documents every built-in function. A test checks that none is missing.
var functionReference = []functionGroup{{"Entities", []functionDoc{
	{"alive(e)", "whether an entity exists", "alive(@orc.ai.target)"},
	{"components(e)", "the names of an entity's components", "components(@hero)"},
	{"defined(PATH)", "whether the world has a definition of a component or field", "defined(health.hp)"},
	{"descendants(e, PATH)", "the entities whose field PATH refers to e, directly or through a chain of such entities", "descendants(@hero, ai.target)"},
	{"entities([COND])", "the entities that match, by id", "entities(blocks)"},
	{"entity(id)", "the entity whose id has that number", "entity(2)"},
	{"has(COMPONENT)", "whether a component is present, whatever its value", "has(@orc.ai)"},
	{"id(e)", "the number in an entity's id", "id(@orc)"},
	{"name(e)", "an entity's name, or nil", "name(@2)"},
	{"named(text)", "the entity with that name, or nil. @(text) is the same, but fails for an unknown name", `named("o" + "rc")`},
	{
		"nearest(P, POINT [where COND])",
		"the entity whose position P is closest to POINT, or nil if there is none. On a tie, the lowest id wins",
		"nearest(position, @hero.position where blocks)",
	},
	{"refs(e)", "the entities that an entity's components refer to", "refs(@orc)"},
}}, {"Aggregates", []functionDoc{
	{"avg(E [where COND])", "the mean of E over the entities, or the mean of a list. E is a number or a vector. The mean of nothing is nil", "avg(position where blocks)"},
	{"count([COND])", "how many entities match. count(list, COND) counts the items of a list", "count(health.hp < 20)"},
	{"max(E [where COND])", "the greatest value of E over the entities. It also takes a list, or several values", "max(health.hp where blocks)"},
	{"min(E [where COND])", "the least value of E over the entities. It also takes a list, or several values", "min(@orc.health.hp, 5)"},
	{"sum(E [where COND])", "the total of E over the entities, or the total of a list. E is a number or a vector", "sum(health.hp where !ai)"},
	{"mean(list)", "the mean of a list", "mean([1, 2, 6])"},
	{"median(list)", "the middle value of a list", "median([1, 2, 6])"},
}}, {"Vectors", []functionDoc{
	{"distance(a, b)", "the distance between two points", "distance(@orc.position, @door.position)"},
	{"dot(a, b)", "the dot product", "dot(@orc.position, [1, 0])"},
	{"length(v)", "the length of a vector", "length([3, 4])"},
	{"lerp(a, b, t)", "the number or vector that is a at t = 0 and b at t = 1", "lerp(@orc.position, @door.position, 0.25)"},
	{"normalize(v)", "the vector of length 1 in the same direction. A zero vector stays zero", "normalize({x: 3, y: 4})"},
}}, {"Numbers", []functionDoc{
	{"abs(x)", "the absolute value", "abs(-3)"},
	{"acos(x)", "the arccosine, in radians", "acos(1)"},
	{"asin(x)", "the arcsine, in radians", "asin(0)"},
	{"atan(x)", "the arctangent, in radians", "atan(1) == pi / 4"},
	{"atan2(y, x)", "the angle of the point x, y, in radians", "atan2(0, -1) == pi"},
	{"ceil(x)", "x rounded up", "ceil(1.2)"},
	{"clamp(x, low, high)", "x limited to a range", "clamp(12, 0, 10)"},
	{"cos(x)", "the cosine of an angle in radians", "cos(0)"},
	{"exp(x)", "e to the power x", "round(exp(1), 3)"},
	{"floor(x)", "x rounded down", "floor(-1.2)"},
	{"log(x)", "the natural logarithm", "round(log(10), 3)"},
	{"log2(x)", "the logarithm to base 2", "log2(8)"},
	{"rand()", "a random number from 0 up to 1, from the world's seed", "rand() < 1"},
	{"randInt(low, high)", "a random integer, with both ends included", "randInt(1, 6) in 1..6"},
	{"round(x [, digits])", "x rounded half away from zero, to a number of decimal places", "round(pi, 2)"},
	{"sign(x)", "-1 if x is negative, 1 if it is positive, and otherwise 0", "sign(-2.5)"},
	{"sin(x)", "the sine of an angle in radians", "sin(0)"},
	{"sqrt(x)", "the square root", "sqrt(16)"},
	{"tan(x)", "the tangent of an angle in radians", "round(tan(pi / 4), 6)"},
}}, {"Bits", []functionDoc{
	{"bitand(a, b)", "the bits set in both", "bitand(6, 3)"},
	{"bitnand(a, b)", "the bits of a that are not in b", "bitnand(6, 3)"},
	{"bitnot(a)", "a with every bit flipped", "bitnot(6)"},
	{"bitor(a, b)", "the bits set in either", "bitor(6, 3)"},
	{"bitshl(a, n)", "a shifted left by n bits", "bitshl(1, 4)"},
	{"bitshr(a, n)", "a shifted right by n bits, keeping its sign", "bitshr(-16, 2)"},
	{"bitushr(a, n)", "a shifted right by n bits, filling with zeros", "bitushr(16, 2)"},
	{"bitxor(a, b)", "the bits set in exactly one", "bitxor(6, 3)"},
}}, {"Lists", []functionDoc{
	{"all(list, COND)", "whether every item meets a condition. In COND, # is the item", "all([1, 2], # > 0)"},
	{"any(list, COND)", "whether some item meets a condition", "any([1, 2], # > 1)"},
	{"concat(list, …)", "lists joined together", "concat([1], [2, 3])"},
	{"filter(list, COND)", "the items that meet a condition", "filter(1..5, # % 2 == 1)"},
	{"find(list, COND)", "the first item that meets a condition", "find(1..5, # > 2)"},
	{"findIndex(list, COND)", "the index of the first item that meets a condition", "findIndex(1..5, # > 2)"},
	{"findLast(list, COND)", "the last item that meets a condition", "findLast(1..5, # < 3)"},
	{"findLastIndex(list, COND)", "the index of the last item that meets a condition", "findLastIndex(1..5, # < 3)"},
	{"first(list)", "the first item, or nil", "first([7, 8])"},
	{"flatten(list)", "the items of nested lists, in one flat list", "flatten([1, [2, [3]]])"},
	{"groupBy(list, E)", "a map from each value of E to the items that have that value", "groupBy(1..4, # % 2)"},
	{"last(list)", "the last item, or nil", "last([7, 8])"},
	{"len(v)", "the size of a list, map or string", `len("orc")`},
	{"map(list, E)", "a list with the value of E for each item. In E, # is the item", "map(entities(blocks), #.health.hp)"},
	{"none(list, COND)", "whether no item meets a condition", "none([1, 2], # > 2)"},
	{"one(list, COND)", "whether exactly one item meets a condition", "one([1, 2], # > 1)"},
	{"read(FILE)", "the rows of a CSV, TSV, JSON or JSON Lines file, relative to the script", `read("monsters.csv")`},
	{"reduce(list, E [, start])", "the items combined into one value. In E, #acc is the result so far, and # is the next item", "reduce(1..4, #acc * #)"},
	{"reverse(list)", "the items in reverse order", "reverse([1, 2])"},
	{`sort(list [, "desc"])`, "the items in order", "sort([3, 1, 2])"},
	{`sortBy(list, E [, "desc"])`, "the items, sorted by the value of E", "sortBy(entities(health), #.health.hp)"},
	{"take(list, n)", "the first n items", "take(1..9, 2)"},
	{"uniq(list)", "the items without repeats", "uniq([1, 1, 2])"},
}}, {"Maps", []functionDoc{
	{"fromPairs(list)", "a map made from a list of [key, value] pairs", `fromPairs([["a", 1]])`},
	{"get(v, key)", "a field, a map's value or a list's item, or nil if there is none", `get(@orc.health, "hp")`},
	{"keys(map)", "the keys of a map, or the fields of a struct", "keys(@orc.health)"},
	{"merge(map, …)", "the maps combined into one. If several have a key, the last one wins", "merge(@orc.health, {hp: 8})"},
	{"toPairs(map)", "a list of [key, value] pairs", "toPairs({a: 1})"},
	{"values(map)", "the values of a map or struct", "values(@orc.health)"},
}}, {"Text", []functionDoc{
	{"hasPrefix(text, prefix)", "whether text starts with a prefix", `hasPrefix("orc", "o")`},
	{"hasSuffix(text, suffix)", "whether text ends with a suffix", `hasSuffix("orc", "c")`},
	{"indexOf(text, part)", "where a part first occurs, or -1", `indexOf("door", "o")`},
	{"join(list [, separator])", "strings joined together", `join(["a", "b"], "-")`},
	{"lastIndexOf(text, part)", "where a part last occurs, or -1", `lastIndexOf("door", "o")`},
	{"lower(text)", "text in lower case", `lower("Orc")`},
	{"repeat(text, n)", "text repeated n times", `repeat("ab", 2)`},
	{"replace(text, old, new)", "text with every occurrence of old replaced by new", `replace("door", "o", "e")`},
	{"split(text, separator [, n])", "the parts between separators", `split("a,b", ",")`},
	{"splitAfter(text, separator [, n])", "the parts, each with its separator", `splitAfter("a,b", ",")`},
	{"trim(text [, characters])", "text without spaces, or other characters, at its ends", `trim(" orc ")`},
	{"trimPrefix(text, prefix)", "text without a prefix", `trimPrefix("bat1", "bat")`},
	{"trimSuffix(text, suffix)", "text without a suffix", `trimSuffix("bat1", "1")`},
	{"upper(text)", "text in upper case", `upper("orc")`},
}}, {"Conversions", []functionDoc{
	{"duration(text)", "a duration in nanoseconds, as a Go time.Duration holds it", `duration("1.5ms")`},
	{"float(v)", "a number or a string as a float", `float("2.5")`},
	{"fromBase64(text)", "the text that a Base64 string encodes", `fromBase64("b3Jj")`},
	{"fromJSON(text)", "the value that JSON describes", `fromJSON("[true]")`},
	{"int(v)", "a number or a string as an integer, rounded toward zero", "int(-2.7)"},
	{"string(v)", "a value as text", "string(12)"},
	{"toBase64(text)", "text encoded as Base64", `toBase64("orc")`},
	{"toJSON(v)", "a value as JSON", "toJSON([1, nil])"},
	{"type(v)", "the kind of a value", "type(@orc)"},
}}}
