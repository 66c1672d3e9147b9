package backend

import (
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Scan selects entities by the components they have.
type Scan struct {
	All  []Table // an entity must have all of these
	Any  []Table // an entity must have one of these, unless the list is empty
	Read []Table // the tables whose pages each batch carries
	// From and Until are set by a [Splitter], and limit the scan to the page numbers from From up
	// to, but not including, Until. An Until of 0 means no limit.
	From, Until uint64
}

// Batch is the part of a scan that lies in one page.
type Batch struct {
	N     uint64         // the page number
	Rows  column.Mask    // the slots of the matching entities
	Pages []*column.Page // for each table of Scan.Read; nil where it has no rows
}

// ScanPages implements [Backend.Scan] in terms of Seek and Page. It visits the pages of driver,
// which must be a table that every matching entity has.
func ScanPages(driver Table, scan Scan, yield func(*Batch) error) error {
	batch := Batch{Pages: make([]*column.Page, len(scan.Read))}
	lastPage := scan.Until - 1 // An Until of 0 wraps around to the highest page number.
	for page := driver.Seek(scan.From); page != nil && page.N <= lastPage; page = driver.Seek(batch.N + 1) {
		batch.N = page.N
		batch.Rows = page.Present
		for _, t := range scan.All {
			if t != driver {
				batch.Rows.And(t.Page(page.N).Rows())
			}
		}
		if len(scan.Any) > 0 {
			var some column.Mask
			for _, t := range scan.Any {
				some.Or(t.Page(page.N).Rows())
			}
			batch.Rows.And(&some)
		}
		if batch.Rows.Empty() {
			continue
		}
		for i, t := range scan.Read {
			batch.Pages[i] = t.Page(page.N)
		}
		if err := yield(&batch); err != nil {
			return err
		}
	}
	return nil
}
