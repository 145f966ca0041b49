about: Your own table, with data.path=TABLE data.truth=GRAPH
_target_: dagbench.user.sources.File
revision: 2
path: null
truth: null
encoding: utf-8
sheet: null # of a spreadsheet that has several
header: null # true or false, where the first row is all whole numbers
decimal: null # point or comma, where the file leaves it in doubt
dayfirst: null # true or false, where the dates under `time` leave it in doubt
columns: null # all of them
exclude: null
missing: auto # keeps gaps if the method can use them; or refuse; or drop, to leave out incomplete rows
transpose: null # true, if the variables are in rows
skip: null # lines that are no samples
categorical: null # columns of codes
na: null # further marks for a missing value
repeats: refuse # or drop, to leave out rows that repeat others
accept: null # input checks to overrule: extremes, ids, rows, repeats, matrix
# What is known beforehand
tiers: null # [[a, b], [c]]: no edge from a later tier to an earlier one
forbid: null # [[a, b]]: no edge from a to b
require: null # [[a, b]]: an edge from a to b
knowledge: null # a knowledge file of Tetrad's
environment: null # the column that says under which condition each row was gathered
targets: null # {value: [a]}: what each condition acted on; or a file
group: null # the column that says which unit, such as a patient, each row comes from
time: null # the column that gives the rows' order in time
# How to read the truth, as for `dagbench score`
truth_encoding: null
truth_sheet: null
truth_header: null
truth_decimal: null
truth_transpose: null
truth_coding: null
truth_weight: null
truth_threshold: null
truth_below: null
truth_exclude: null
neutral:
  transpose: null
  skip: null
  categorical: null
  na: null
  repeats: refuse
  accept: null
  tiers: null
  forbid: null
  require: null
  knowledge: null
  environment: null
  targets: null
  group: null
  time: null
  dayfirst: null
  truth_encoding: null
  truth_sheet: null
  truth_header: null
  truth_decimal: null
  truth_transpose: null
  truth_coding: null
  truth_weight: null
  truth_threshold: null
  truth_below: null
  truth_exclude: null
