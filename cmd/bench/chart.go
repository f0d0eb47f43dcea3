package main

import (
	_ "embed"
	"errors"
	"html/template"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
)

//go:embed chart.svg
var chartSource string

// The chart's geometry, in pixels.
const (
	chartParity  = 340 // where a ratio of 1 is
	chartDecade  = 130
	chartRowStep = 26
	chartTop     = 56
)

// ratioRow matches a table row of work, Venn's figure, two peers' figures and a ratio in bold.
var ratioRow = regexp.MustCompile(`(?m)^\| ([^|]+) \|(?:[^|]+\|){3} \*\*([\d.,]+)×\*\* \|`)

// chartCmd draws from the docs' table, so that the two cannot disagree.
type chartCmd struct {
	Page string `arg:"" type:"existingfile" help:"The Markdown page with the table of ratios."`
}

type chartMark struct {
	Label, Ratio      string
	X, Y, Width, Text int
}

func (c *chartCmd) Run() error {
	page, err := os.ReadFile(c.Page)
	if err != nil {
		return err
	}
	var bars, ticks []chartMark
	for i, row := range ratioRow.FindAllStringSubmatch(string(page), -1) {
		ratio, err := strconv.ParseFloat(strings.ReplaceAll(row[2], ",", ""), 64)
		if err != nil {
			return err
		}
		end := chartX(ratio)
		bars = append(bars, chartMark{
			Label: strings.ReplaceAll(row[1], "`", ""), Ratio: row[2], Y: chartTop + i*chartRowStep,
			X: min(end, chartParity), Width: max(end-chartParity, chartParity-end), Text: max(end, chartParity) + 6,
		})
	}
	if len(bars) == 0 {
		return errors.New("the page has no table of ratios")
	}
	bottom := chartTop + len(bars)*chartRowStep
	for ratio := 1; ratio <= 1000; ratio *= 10 {
		ticks = append(ticks, chartMark{Ratio: strconv.Itoa(ratio), X: chartX(float64(ratio)), Y: bottom})
	}
	return template.Must(template.New("").Parse(chartSource)).Execute(os.Stdout, map[string]any{"Bars": bars, "Ticks": ticks, "Height": bottom + 28})
}

func chartX(ratio float64) int { return chartParity + int(math.Round(chartDecade*math.Log10(ratio))) }
