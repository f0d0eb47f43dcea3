package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vennkit/venn/tagging/recommend"
)

// likedRating is the least MovieLens rating that counts as a like.
const likedRating = 4

// A pair is a user and an item, or a follower and the account followed.
type pair [2]string

// A dataset has each pair once.
type dataset struct {
	pairs   []pair
	isGraph bool
	items   []recommend.Item
}

// A layout is a kind of CSV file, known by its columns, with what to make of their cells in a row.
type layout struct {
	columns []string
	add     func(d *dataset, cells []string)
}

var layouts = []layout{
	{[]string{"user", "item"}, func(d *dataset, cells []string) { d.pairs = append(d.pairs, pair(cells)) }},
	{[]string{"follower", "followed"}, (*dataset).addFollow},
	{[]string{"item", "tags"}, func(d *dataset, cells []string) { d.addItem(cells, ",") }},
	{[]string{"movieId", "genres"}, func(d *dataset, cells []string) { d.addItem(cells, "|") }},
	{[]string{"userId", "movieId", "rating"}, func(d *dataset, cells []string) {
		if rating, _ := strconv.ParseFloat(cells[2], 64); rating >= likedRating {
			d.pairs = append(d.pairs, pair(cells))
		}
	}},
	{[]string{"CustomerID", "StockCode", "InvoiceNo"}, func(d *dataset, cells []string) {
		if cancelled := strings.HasPrefix(cells[2], "C"); cells[0] != "" && !cancelled {
			d.pairs = append(d.pairs, pair(cells))
		}
	}},
}

func (d *dataset) addFollow(cells []string) {
	if d.isGraph = true; cells[0] != cells[1] {
		d.pairs = append(d.pairs, pair(cells))
	}
}

func (d *dataset) addItem(cells []string, separator string) {
	tags := slices.DeleteFunc(strings.Split(cells[1], separator), func(tag string) bool { return tag == "" })
	d.items = append(d.items, recommend.Item{ID: cells[0], Tags: tags})
}

// openDataset generates the graph with the given name, or else reads that folder.
func openDataset(name string) (d *dataset, err error) {
	if shape, found := graphShapes[name]; found {
		d = shape.generate()
	} else if d, err = readDataset(name); err != nil {
		return nil, err
	}
	slices.SortFunc(d.pairs, func(a, b pair) int { return slices.Compare(a[:], b[:]) })
	d.pairs = slices.Compact(d.pairs)
	return d, nil
}

// readDataset reads the CSV files of a folder that have a known layout, and its
// .txt files that are edge lists. Ids stay as written, since the split depends on them.
func readDataset(folder string) (*dataset, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	d := &dataset{}
	for _, entry := range entries {
		read, known := map[string]func(string) error{".csv": d.readCSV, ".txt": d.readEdges}[filepath.Ext(entry.Name())]
		if !known {
			continue
		}
		text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err == nil {
			err = read(string(text))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
	}
	if len(d.pairs) == 0 {
		return nil, fmt.Errorf("%s has no edge list (.txt), and no CSV file with the columns user and item, follower and followed, or those of MovieLens or Online Retail", folder)
	}
	return d, nil
}

func (d *dataset) readCSV(text string) error {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(rows) == 0 {
		return err
	}
	for _, layout := range layouts {
		places := make([]int, len(layout.columns))
		for i, name := range layout.columns {
			places[i] = slices.Index(rows[0], name)
		}
		if slices.Contains(places, -1) {
			continue
		}
		cells := make([]string, len(places))
		for _, row := range rows[1:] {
			for i, place := range places {
				cells[i] = row[place]
			}
			layout.add(d, cells)
		}
	}
	return nil
}

// readEdges passes over a file, such as a README, in which any line is not an edge.
func (d *dataset) readEdges(text string) error {
	var edges [][]string
	for line := range strings.Lines(text) {
		if ends := strings.Fields(line); len(ends) == 2 && line[0] != '#' {
			edges = append(edges, ends)
		} else if len(ends) > 0 && line[0] != '#' {
			return nil
		}
	}
	for _, ends := range edges {
		d.addFollow(ends)
	}
	return nil
}
