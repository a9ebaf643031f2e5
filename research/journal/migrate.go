package journal

import (
	"slices"

	"dossier/research"
	"dossier/research/check"
)

// migrations[i] takes a record from format i+1 to the next. It is also given the stored bytes, for the fields that Record
// no longer has. A record is migrated whenever it is read, and stored in the new form with its next change.
// Steps are never migrated: their keys no longer match, so an unfinished run pays for them again.
var migrations = [research.FormatVersion - 1]func(r *Record, data []byte) error{toFormat2}

func decodeRecord(id string, data []byte) (Record, error) {
	r := Record{Run: research.Run{ID: id}}
	if data == nil {
		r.Format = research.FormatVersion
		return r, nil
	}
	if err := Decode(data, &r); err != nil {
		return r, err
	}
	if r.Format > research.FormatVersion {
		return r, research.ErrNewerFormat
	}
	for _, migrate := range migrations[max(r.Format, 1)-1:] { // format 1 had no field for its number
		if err := migrate(&r, data); err != nil {
			return r, err
		}
	}
	r.Format = research.FormatVersion
	return r, nil
}

// DecodeEvent reads an entry of a run's inbox, in whichever format it was written.
func DecodeEvent(data []byte) (e research.Event, err error) {
	err = Decode(data, &e)
	if e.Request != nil && e.Request.Frontend == "" {
		e.Request.Frontend = format1Frontend(*e.Request)
	}
	return e, err
}

// format1Frontend tells the two frontends of format 1 apart: only Slack's runs had a channel.
func format1Frontend(r research.Request) string {
	if r.Place.Channel != "" {
		return "slack"
	}
	return "terminal"
}

// format1Report has the sections that format 1 kept in fields of their own.
type format1Report struct {
	AlsoFound  research.Section `json:"also_found"`
	Conclusion research.Section `json:"conclusion"`
}

// toFormat2 names the run's frontend, moves the last two sections in among the others, and gives every claim an ID and a kind.
func toFormat2(r *Record, data []byte) error {
	var old struct {
		Report format1Report `json:"report"`
		Shares []struct {
			Report format1Report `json:"report"`
		} `json:"shares"`
	}
	if err := Decode(data, &old); err != nil {
		return err
	}
	r.Request.Frontend = format1Frontend(r.Request)
	r.Report = old.Report.joinedTo(r.Report)
	r.SeenInPart = r.Report.Version > 0 // Format 1 noted only what searches returned, and never a whole source.
	for i, share := range old.Shares {
		r.Shares[i].Report = share.Report.joinedTo(r.Shares[i].Report)
	}
	identifyAnswer(r.Answer)
	for _, exchange := range r.Exchanges {
		identifyAnswer(exchange.Answer)
	}
	return nil
}

func (old format1Report) joinedTo(report research.Report) research.Report {
	for _, s := range slices.Concat(report.All(), []research.Section{old.AlsoFound, old.Conclusion}) {
		if len(s.Blocks) > 0 {
			s.Blocks = check.Identify(s.Blocks, s.ID)
			report = report.With(s, "")
		}
	}
	return report.Linked()
}

func identifyAnswer(a *research.Answer) {
	if a != nil {
		*a = a.Identified()
	}
}
