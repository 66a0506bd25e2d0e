package report

import (
	"encoding/xml"
	"slices"

	"github.com/stalemate/stalemate/explore"
	"github.com/stalemate/stalemate/report/internal/view"
)

type tally struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type suite struct {
	Name string `xml:"name,attr"`
	tally
	Cases  []testCase `xml:"testcase"`
	Output string     `xml:"system-out,omitempty"`
}

// A testCase that is inconclusive has an Error, so that CI never takes it for a pass.
type testCase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	File    string   `xml:"file,attr,omitempty"`
	Line    int      `xml:"line,attr,omitempty"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Body    string `xml:",cdata"`
}

func newProblem(message string, body *view.Document) (*problem, error) {
	text, err := Options{}.text(body)
	return &problem{view.Visible(message), text}, err
}

func (t *tally) count(c testCase) {
	t.Tests++
	if c.Failure != nil {
		t.Failures++
	}
	if c.Error != nil {
		t.Errors++
	}
}

func junit(suites []suite) (string, error) {
	root := struct {
		XMLName xml.Name `xml:"testsuites"`
		tally
		Suites []suite `xml:"testsuite"`
	}{Suites: suites}
	for i := range suites {
		for _, c := range suites[i].Cases {
			suites[i].count(c)
			root.count(c)
		}
	}
	data, err := xml.MarshalIndent(root, "", "  ")
	return xml.Header + string(data) + "\n", err
}

func checkSuites(r *explore.Result) ([]suite, error) {
	s, err := checkSuite(r.Strategy, r)
	return []suite{s}, err
}

func comparisonSuites(c *explore.Comparison) ([]suite, error) {
	var suites []suite
	for _, row := range c.Rows {
		for _, cell := range slices.Concat([]explore.Cell{{Result: row.Result}}, row.Matrix) {
			name := row.Result.Strategy
			if cell.Fault != "" {
				name += " with " + string(cell.Fault)
			}
			s, err := checkSuite(name, cell.Result)
			if err != nil {
				return nil, err
			}
			suites = append(suites, s)
		}
	}
	return suites, nil
}

func checkSuite(name string, r *explore.Result) (s suite, err error) {
	s.Name = view.Visible(name)
	for _, j := range r.Requirements {
		c, body := testCase{Name: view.Visible(j.Requirement), Class: s.Name}, headline(r)
		if r.Source != nil {
			c.File = view.Visible(r.Source.File)
		}
		switch j.Status {
		case explore.Violated:
			found := slices.DeleteFunc(slices.Clone(r.Counterexamples), func(c explore.Counterexample) bool { return c.Requirement != j.Requirement })
			if len(found) > 0 {
				c.Line = found[0].Line
			}
			addCounterexamples(body, r, found)
			c.Failure, err = newProblem(j.Detail, body)
		case explore.Unknown:
			addConclusion(body, r)
			c.Error, err = newProblem(j.Detail, body)
		}
		if err != nil {
			return s, err
		}
		s.Cases = append(s.Cases, c)
	}
	summary := headline(r)
	addConclusion(summary, r)
	summary.List(view.Caution, "Warnings:", warnings(r))
	s.Output, err = Options{}.text(summary)
	return s, err
}
