package inspector

import (
	"math"
	"strings"
)

// plot draws samples as a column chart, with the newest last, and returns its rows from the top. A
// column shows the mean of the samples that share it, and is blank if none of them is a number.
func plot(samples []any, width, height int) []string {
	if width < 1 {
		return nil
	}
	means, least, most := columnMeans(samples, min(len(samples), width))

	// Heights are measured in eighths of a row.
	blocks := []rune(" ▁▂▃▄▅▆▇█")
	fullHeight := float64(8 * height)
	heightOf := func(mean float64) int {
		switch {
		case math.IsNaN(mean):
			return 0
		case most == least:
			return int(fullHeight / 2)
		}
		fraction := (mean/2 - least/2) / (most/2 - least/2) // halved, so that the span cannot overflow
		return 1 + int(fraction*(fullHeight-1)+0.5)
	}

	rows := make([]string, height)
	for y := range rows {
		var row strings.Builder
		eighthsBelow := 8 * (height - 1 - y)
		for _, mean := range means {
			row.WriteRune(blocks[min(max(heightOf(mean)-eighthsBelow, 0), 8)])
		}
		rows[y] = row.String()
	}
	return rows
}

// columnMeans divides samples among columns. It returns the mean of each column, which is NaN if
// the column has no number, and the range of all the samples.
func columnMeans(samples []any, columns int) (means []float64, least, most float64) {
	least, most = math.Inf(1), math.Inf(-1)
	for x := range columns {
		mean := math.NaN()
		count := 0.0
		for _, sample := range samples[x*len(samples)/columns : (x+1)*len(samples)/columns] {
			f, ok := sampleValue(sample)
			if !ok {
				continue
			}
			count++
			if count == 1 {
				mean = f
			}
			mean += f/count - mean/count // a running mean, because a sum could overflow
			least, most = min(least, f), max(most, f)
		}
		means = append(means, mean)
	}
	return means, least, most
}

// sampleValue converts a sample to a number. A bool is plotted as 0 or 1.
func sampleValue(sample any) (f float64, ok bool) {
	switch sample {
	case true:
		return 1, true
	case false:
		return 0, true
	}
	return number(sample)
}
