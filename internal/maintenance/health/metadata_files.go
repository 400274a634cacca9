package health

import (
	"cmp"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/text/phrase"
)

// manyMetadataFiles is as many as a table's log lists by default. With that many beyond it, half are of no use to an engine.
const manyMetadataFiles = 100

// metadataFiles judges whether anything deletes the metadata files that leave the table's log. The current
// file's number says how many were written, but not how many are left. So the advice is a property: after a
// single run of the job the finding would stand, and the files would pile up again.
func (s Subject) metadataFiles() Finding {
	_, badAge := property.OrphansMinAge.Duration(s.Policy)
	_, badInterval := property.OrphansInterval.Duration(s.Policy)
	f := s.finding("metadata-files", "orphans", cmp.Or(badAge, badInterval), s.WhyKeepFiles, policy.WhyNotWalk(s.Table), s.whyNotListed())
	number, logged := int64(metadata.FileNumber(s.MetadataLocation)), int64(len(s.Table.MetadataLog()))
	// A table that no job may touch gets its commits, and so these deletions, from another catalog.
	commitsCanDelete := s.WhyKeepFiles == "" || s.WhyNotRun != ""
	switch {
	case commitsCanDelete && property.DeleteAfterCommit.IsTrue(s.Table.Properties()):
		return f.says(OK, "Commits delete the metadata files that leave the table's log")
	case f.Enabled && f.Obstacle == "":
		return f.says(OK, "The job orphans deletes old metadata files that have left the table's log")
	case number < 0:
		return f.says(Unknown, "The current metadata file's name does not say how many came before it")
	case number <= logged:
		return f.says(OK, "%s, none beyond the table's log", phrase.Count(logged+1, "metadata file"))
	}
	beyond := "Up to " + phrase.Count(number-logged, "metadata file") + " beyond the table's log"
	if number-logged < manyMetadataFiles {
		return f.says(OK, "%s", beyond)
	}
	switch {
	case f.Obstacle == "":
		f.Advice = "Set " + property.Orphans.Name + "=true to delete them as they age, or " + property.DeleteAfterCommit.Name + "=true to add no more"
	case s.WhyKeepFiles == "" && s.WhyNotRun == "":
		f.Advice = "Set " + property.DeleteAfterCommit.Name + "=true to add no more"
	}
	return f.says(Attention, "%s, and each commit adds one", beyond)
}

// whyNotListed says why the search for orphans would not come across the table's metadata files, or "".
func (s Subject) whyNotListed() string {
	root, badRoot := objects.Parse(s.Table.Location())
	file, badFile := objects.Parse(s.MetadataLocation)
	if badRoot != nil || badFile != nil || root.Contains(file) {
		return ""
	}
	return "the table's metadata files lie outside its location"
}
