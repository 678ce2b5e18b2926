package project

import (
	"context"
	"hash/maphash"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// The marks that count as words of a file.
const (
	// Chevrons stands for <<<, however it is spaced.
	Chevrons = "<<<"
	// SubscriptCall stands for a[b](c) in Python.
	SubscriptCall = "]("
)

func (p *Project) hash(word string) uint32 { return uint32(maphash.String(p.seed, word)) }

func (p *Project) learnWords(e *entry) {
	const headBytes = 1024
	var text string
	if e.unread == nil {
		text, e.unread = e.read()
	}
	if e.unread != nil {
		return
	}
	head := strings.ToLower(text[:min(len(text), headBytes)])
	forbidsEdits := strings.Contains(head, "generated") && strings.Contains(head, "do not edit")
	e.isGenerated = !e.isNamed && (forbidsEdits || strings.Contains(head, "@generated"))
	seen := map[uint32]struct{}{}
	for start, i := 0, 0; i <= len(text); i++ {
		if i < len(text) && text[i] < 0x80 && syntax.IsLetter(text[i]) {
			continue
		}
		if i > start && !syntax.IsDigit(text[start]) {
			seen[p.hash(text[start:i])] = struct{}{}
		}
		start = i + 1
	}
	hasAny := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(text, mark) })
	}
	if e.isPython() && hasAny("](", "] (") {
		seen[p.hash(SubscriptCall)] = struct{}{}
	} else if !e.isPython() && hasAny("<<<", "<< <") {
		seen[p.hash(Chevrons)] = struct{}{}
	}
	e.words = make([]uint32, 0, len(seen))
	for word := range seen {
		e.words = append(e.words, word)
	}
	slices.Sort(e.words)
}

func (e *entry) has(word uint32) bool {
	_, found := slices.BinarySearch(e.words, word)
	return found
}

// having returns the files of one language that may have any of some words.
func (p *Project) having(isPython bool, words map[string]bool) []*entry {
	hashes := map[uint32]bool{}
	for word := range words {
		hashes[p.hash(word)] = true
	}
	return slices.DeleteFunc(append(p.wanted(), p.supporting...), func(e *entry) bool {
		return e.isPython() != isPython || !slices.ContainsFunc(e.words, func(word uint32) bool { return hashes[word] })
	})
}

// Mentioning parses and returns the files of one language that may have any of some words.
func (p *Project) Mentioning(ctx context.Context, isPython bool, words map[string]bool) (files []*syntax.File, err error) {
	found := slices.DeleteFunc(p.having(isPython, words), func(e *entry) bool { return e.isGenerated })
	err = each(ctx, found, func(e *entry) { _, _ = e.parsed() }) // Skipped has the faults.
	return filesOf(found), err
}

func filesOf(entries []*entry) (files []*syntax.File) {
	for _, e := range entries {
		if parsed, err := e.parsed(); err == nil {
			files = append(files, parsed.File)
		}
	}
	return files
}

// Mentions reports whether a file has a word, if only in a comment.
func (p *Project) Mentions(file *syntax.File, word string) bool {
	return p.entryOf(file).has(p.hash(word))
}

// MentionsAnywhere reports whether a file has a word, or any other of its language does.
func (p *Project) MentionsAnywhere(file *syntax.File, word string) bool {
	return p.Mentions(file, word) || len(p.allWith(file.IsPython, word)) > 0
}

type wordOfLanguage struct {
	word     string
	isPython bool
}

func (p *Project) allWith(isPython bool, word string) []*entry {
	all, _ := p.withWord.Get(wordOfLanguage{word, isPython}, func() ([]*entry, error) {
		hash := p.hash(word)
		lacks := func(e *entry) bool { return e.isPython() != isPython || !e.has(hash) }
		return slices.DeleteFunc(slices.Clone(p.entries), lacks), nil
	})
	return all
}

// lastWordOfStem returns a word that an #include of a file must have.
func lastWordOfStem(path string) string {
	name := filepath.Base(path)
	all := strings.FieldsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf || !syntax.IsLetter(byte(r)) })
	all = slices.DeleteFunc(all, func(word string) bool { return syntax.IsDigit(word[0]) })
	return all[max(0, len(all)-2)] // The last is the extension, which every source has.
}
