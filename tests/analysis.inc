# Tests of the analyses and the reports.
