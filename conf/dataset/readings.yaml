# Your own readings: dataset.path=FILE.csv, with the columns label, group (optional) and one for each reading.
_target_: spc.readings.ReadingsFile
path: null
test_group: null  # the last group by default
