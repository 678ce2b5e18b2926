package devices

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// productName is a name taken apart: "NVIDIA RTX 3060 Ti 8GB" has the series
// rtx, the words 3060 and ti, and the variant 8gb.
type productName struct {
	series   string
	words    []string
	variants []string
}

func nameWords(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// squash drops case and punctuation.
func squash(name string) string { return strings.Join(nameWords(name), "") }

func parseProductName(text string) productName {
	var name productName
	for _, word := range nameWords(text) {
		if len(name.words) == 0 {
			word = name.takeSeries(word)
		}
		switch {
		case word == "" || isFiller(word):
		case isVariant(word):
			name.variants = append(name.variants, word)
		case word == "mobile":
			name.words = append(name.words, "laptop")
		default:
			name.words = append(name.words, word)
		}
	}
	return name
}

// takeSeries moves a series from the start of word into the name.
func (n *productName) takeSeries(word string) string {
	for _, series := range []string{"quadro", "rtx", "gtx", "jetson"} {
		if rest, ok := strings.CutPrefix(word, series); ok {
			n.series += series
			word = rest
		}
	}
	return word
}

func (n productName) model() string { return strings.Join(n.words, "") }

func isFiller(word string) bool {
	return slices.Contains([]string{"nvidia", "geforce", "tesla", "gpu", "generation", "edition"}, word)
}

// isVariant reports whether word tells apart forms of one model.
func isVariant(word string) bool {
	if size, ok := strings.CutSuffix(word, "gb"); ok {
		return isDigits(size)
	}
	return slices.Contains([]string{"pcie", "sxm", "nvl", "hbm", "blackwell", "workstation"}, withoutGeneration(word)) &&
		word != "nvl72"
}

// withoutGeneration makes sxm of sxm4.
func withoutGeneration(word string) string { return strings.TrimRight(word, "0123456789") }

// matchProducts returns the ids of the products that text names, by the
// strictest reading that finds any.
func (db *Database) matchProducts(text string) []string {
	squashed, typed := squash(text), parseProductName(text)
	if squashed == "" {
		return nil
	}
	if _, ok := db.products[text]; ok {
		return []string{text}
	}
	readings := []func(id string, p product) bool{
		func(id string, _ product) bool { return squash(id) == squashed },
		func(_ string, p product) bool { return squash(p.name) == squashed },
		func(id string, p product) bool {
			return typed.equals(parseProductName(id)) || typed.equals(parseProductName(p.name))
		},
		typed.covers,
	}
	for _, matches := range readings {
		ids := slices.DeleteFunc(
			slices.Clone(db.productOrder),
			func(id string) bool { return !matches(id, db.products[id]) },
		)
		if len(ids) > 0 {
			return ids
		}
	}
	return nil
}

// sameModel lets the series be left out, unless the model is nothing without
// it: 6000 could be any of three generations.
func (n productName) sameModel(other productName) bool {
	seriesFits := n.series == other.series || n.series == "" && other.series != "quadrortx"
	return seriesFits && n.model() != "" && n.model() == other.model()
}

func (n productName) equals(other productName) bool {
	return n.sameModel(other) && slices.Equal(n.variants, other.variants)
}

// covers reports whether the product is of this model and has every variant
// that the name asks for.
func (n productName) covers(id string, p product) bool {
	other := parseProductName(id)
	if !n.sameModel(other) {
		return false
	}
	has := slices.Concat(other.variants, parseProductName(p.name).variants,
		[]string{strconv.FormatFloat(p.memoryGiB, 'f', -1, 64) + "gb"})
	for _, wanted := range n.variants {
		if !slices.ContainsFunc(has, func(variant string) bool {
			return variant == wanted || withoutGeneration(variant) == wanted || variant == withoutGeneration(wanted)
		}) {
			return false
		}
	}
	return true
}
