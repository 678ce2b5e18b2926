package source

import (
	"regexp"
	"strings"
)

// What the name of an input suggests. It decides only how loudly a true limit is told. The patterns are for names in
// lower case and without underscores.
var (
	// fixedWords are figures of the GPU, and knobWords choices of whoever tunes the code.
	fixedWords = regexp.MustCompile(`numsm|smcount|multiprocessor|persm|^(nsm|sms)$`)
	knobWords  = regexp.MustCompile(`thread|block|warp|grid|tile|smem|shmem|shared|split|tpb|ctas|lanes|blk|nthr|bpg|^(gr|bl|bs|nt)$`)
	// sizeWords are the extents and strides of data.
	sizeWords = regexp.MustCompile(`stride|size|shape|num|count|len|dim|rows|cols|width|height|total|nnz|^[mnk]\d?$`)
	// partWords count the parts of a model, or chunks of the data.
	partWords = regexp.MustCompile(`(head|expert|layer|beam(width)?|chunk|slice|dimension|group)s?(num)?$|^(h|nh|hq|hk|hv)$`)
	// batchWords count what stays far below 65,535 too: the items of a batch, and data that is already divided.
	batchWords = regexp.MustCompile(`(batch(e|size|count|dim)?|bsz|image|camera|filter|tile(height|width)?)s?(num)?$|^b$`)
	// designWords are numbers that a model or a structure is designed with, which fit even a block.
	designWords = regexp.MustCompile(`(head|expert|layer|type|specie)s$`)
	// ratios are settings too. The pattern is for a name as it is written.
	ratios = regexp.MustCompile(`[a-z]Per[A-Z]|_per_`)
)

// PlainName drops case and underscores, so that block_size and blockSize are one name.
func PlainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// KindOfName guesses whether a name is a size of the data or a tuning choice.
func KindOfName(name string) Kind {
	switch plain := PlainName(name); {
	case fixedWords.MatchString(plain):
		return Fixed
	case knobWords.MatchString(plain):
		return Knob
	}
	return Count
}

func (in *Input) lastName() string { return in.Name[strings.LastIndexByte(in.Name, '.')+1:] }

// IsFew reports whether the input's name suggests a small count, such as of attention heads.
func (in *Input) IsFew() bool {
	return partWords.MatchString(PlainName(in.lastName())) && in.lastName() != "h" // That is a height.
}

// IsOfDesign reports whether it suggests a number that the code's author has chosen, and not the size of a user's data.
func (in *Input) IsOfDesign() bool {
	name := in.lastName()
	return designWords.MatchString(PlainName(name)) || ratios.MatchString(name) || KindOfName(name) == Knob
}

// IsModest reports whether it suggests one that people do not take to the limit of a grid.
func (in *Input) IsModest() bool {
	return in.IsFew() || in.IsOfDesign() || in.IsBatch()
}

// IsBatch reports whether it suggests the items of a batch, which may pass a thousand but seldom ten thousand.
func (in *Input) IsBatch() bool {
	return batchWords.MatchString(PlainName(in.lastName()))
}

// MayBeSize is true of a count, and of what unknown code gives if that is named like one.
func (in *Input) MayBeSize() bool {
	isNamedSo := sizeWords.MatchString(PlainName(in.Name)) || sizeWords.MatchString(PlainName(in.Text))
	return in.Kind == Count || (in.Kind == Opaque && isNamedSo && KindOfName(in.Name) == Count)
}
