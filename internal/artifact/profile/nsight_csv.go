package profile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

var csvHeader = regexp.MustCompile(`^"?ID"?([,;\t])"?Process ID`)

// table is where the CSV starts, after what the profiler and the program printed.
type table struct {
	offset, linesBefore int
	separator           rune
}

func csvStart(text []byte) *table {
	var t table
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte("Process ID")) {
			if match := csvHeader.FindSubmatch(line); match != nil {
				t.separator = rune(match[1][0])
				return &t
			}
		}
		t.offset, t.linesBefore = t.offset+len(line), t.linesBefore+1
	}
	return nil
}

// sheet gathers records from the details page, with a row for each metric, or the raw page, with a column.
type sheet struct {
	header, units []string
	records       []*record
	byID          map[string]*record
}

func readCSV(text []byte) ([]*record, error) {
	start := csvStart(text)
	reader := csv.NewReader(bytes.NewReader(text[start.offset:]))
	reader.Comma, reader.FieldsPerRecord = start.separator, -1
	var s sheet
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return s.records, nil
		}
		if fault, is := errors.AsType[*csv.ParseError](err); is {
			return nil, fmt.Errorf(
				"line %d: the CSV is cut short or corrupt: %w",
				start.linesBefore+fault.StartLine,
				fault.Err,
			)
		}
		line, _ := reader.FieldPos(0)
		if err := s.add(row, start.linesBefore+line); err != nil {
			return nil, err
		}
	}
}

func (s *sheet) cell(row []string, column string) string {
	if at := slices.Index(s.header, column); at >= 0 && at < len(row) {
		return row[at]
	}
	return ""
}

func (s *sheet) add(row []string, line int) error {
	for i := range row {
		row[i] = strings.TrimSpace(row[i])
	}
	isRaw := !slices.Contains(s.header, "Metric Name")
	switch {
	case row[0] == "ID": // a second report may follow the first
		s.header, s.units, s.byID = row, nil, map[string]*record{}
		return nil
	case row[0] == "" && s.units == nil && slices.Max(row) != "":
		s.units = row
		return nil
	case row[0] == "" || row[0][0] < '0' || row[0][0] > '9' || len(row) == 1: // a message
		return nil
	case isRaw && len(row) < len(s.header) || len(row) <= slices.Index(s.header, "Metric Value"):
		return fmt.Errorf("line %d: the row is cut short", line)
	}
	r := s.recordOf(row, line)
	if !isRaw {
		r.set(s.cell(row, "Metric Name"), s.cell(row, "Metric Unit"), s.cell(row, "Metric Value"))
		return nil
	}
	for i, name := range s.header {
		if _, used := metricNames[name]; used && strings.Contains(name, "__") {
			r.set(name, s.cell(s.units, name), row[i])
		}
	}
	return nil
}

func (s *sheet) recordOf(row []string, line int) *record {
	id := row[0] + "/" + s.cell(row, "Process ID")
	if s.byID[id] == nil {
		s.byID[id] = &record{
			line: line, kernel: s.cell(row, "Kernel Name"), grid: s.cell(row, "Grid Size"), block: s.cell(row, "Block Size"),
			cc: s.cell(row, "CC"), metrics: map[string]metric{},
		}
		s.records = append(s.records, s.byID[id])
	}
	return s.byID[id]
}
